//! The guard's command line in a hook: how it is written, and read back.

use std::path::{Path, PathBuf};

use chaperon_guard::Options;
use chaperon_hosts::files::install::{Fallback, Shell};
use chaperon_hosts::files::is_chaperon;

/// The binary's name, for files that other machines read too.
pub(crate) const PORTABLE: &str = "chaperon";

/// What the hooks of a file are to be. What is none stays as it is in hooks that are already there.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    /// The binary.
    pub program: Option<&'a str>,
    /// Whether to fail closed.
    pub strict: Option<bool>,
    /// A policy file to use in place of the user's.
    pub policy: Option<&'a str>,
}

/// A hook command that calls the guard and does nothing else.
pub(crate) struct Invocation {
    pub program: String,
    pub options: Options,
    /// The program as it is spelt.
    spelling: String,
    /// The options that are the user's own, as they are spelt.
    extra: String,
}

impl Invocation {
    /// None for anyone else's command, and for one of the user's making that does more than call the guard.
    pub(crate) fn parse(command: &str) -> Option<Self> {
        let command = Fallback::ALL.iter().find_map(|fallback| command.trim().strip_suffix(fallback.text()))?;
        command.match_indices(" guard").take(4).find_map(|(position, word)| {
            let (spelling, rest) = (command[..position].trim_end(), &command[position + word.len()..]);
            let program = unquote(spelling).filter(|program| is_chaperon(program))?;
            let arguments = shlex::split(rest).filter(|_| rest.is_empty() || rest.starts_with(' '))?;
            let options = Options::parse(arguments.into_iter().map(Into::into))?;
            let invocation = Self { program, options, spelling: spelling.to_owned(), extra: users_options(rest) };
            invocation.options.mistakes.is_empty().then_some(invocation)
        })
    }

    /// The same, from the words of a command that no shell reads.
    pub(crate) fn from_words(words: &[String]) -> Option<Self> {
        Self::parse(&shlex::try_join(words.iter().map(String::as_str)).ok()?)
    }

    /// The file that the program stands for, unless it is looked up on the `PATH`.
    pub(crate) fn path(&self, home: &Path) -> Option<PathBuf> {
        let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|start| self.program.strip_prefix(start));
        self.program
            .contains(['/', '\\'])
            .then(|| in_home.map_or_else(|| (&self.program).into(), |rest| home.join(rest)))
    }
}

impl Wanted<'_> {
    pub(crate) fn is_strict(&self, old: Option<&Invocation>) -> bool {
        self.strict.unwrap_or_else(|| old.is_some_and(|old| old.options.strict))
    }

    /// The command with the host's `arguments`, in place of `old`.
    pub(crate) fn command(
        &self,
        old: Option<&Invocation>,
        arguments: &[&str],
        shell: Shell,
        fallback: Fallback,
    ) -> String {
        let program = match (self.program, old) {
            (None, Some(old)) if shell == Shell::Posix => old.spelling.clone(),
            (program, _) => quote_program(program.or(old.map(|old| &*old.program)).unwrap_or(PORTABLE), shell),
        };
        let mut command = format!("{program} {}{}", arguments.join(" "), old.map_or("", |old| &old.extra));
        let old_policy = old.and_then(|old| old.options.policy.as_deref()?.to_str());
        if let Some(policy) = self.policy.filter(|&policy| Some(policy) != old_policy) {
            // Of two, the guard takes the last.
            command.extend([" --policy ", &quote(policy, shell)]);
        }
        command + if self.is_strict(old) { " --strict" } else { fallback.text() }
    }
}

/// `arguments` without those that `setup` decides about. Splitting at each space keeps the spelling of the rest.
fn users_options(arguments: &str) -> String {
    let mut kept = String::new();
    let mut words = arguments.split(' ').skip(1);
    while let Some(word) = words.next() {
        match word {
            "--agent" | "--event" => drop(words.find(|value| !value.is_empty())),
            _ if word == "--strict" || word.starts_with("--agent=") || word.starts_with("--event=") => {}
            _ => kept.extend([" ", word]),
        }
    }
    kept
}

fn quote(word: &str, shell: Shell) -> String {
    if word.chars().all(|character| character.is_ascii_alphanumeric() || "/._-:+".contains(character)) {
        return word.to_owned();
    }
    match shell {
        Shell::Posix => format!("'{}'", word.replace('\'', r"'\''")),
        Shell::PowerShell => format!("'{}'", word.replace('\'', "''")),
        Shell::Cmd => format!("\"{word}\""),
    }
}

fn quote_program(program: &str, shell: Shell) -> String {
    let quoted = quote(program, shell);
    // PowerShell takes a quoted word for a string.
    if shell == Shell::PowerShell && quoted != program { format!("& {quoted}") } else { quoted }
}

/// The one word that `spelling` stands for in any of the shells.
fn unquote(spelling: &str) -> Option<String> {
    if let Some(quoted) = spelling.strip_prefix("& '") {
        return Some(quoted.strip_suffix('\'')?.replace("''", "'"));
    }
    let spelling = spelling.trim_start_matches("& ");
    // A bare path of Windows, whose backslashes escape nothing.
    if spelling.get(1..3) == Some(r":\") && !spelling.contains(' ') {
        return Some(spelling.to_owned());
    }
    let [word] = shlex::split(spelling)?.try_into().ok()?;
    Some(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_back_what_it_writes_for_every_shell() {
        for program in ["chaperon", "C:/Users/Zoë O'Neil/chaperon.exe", "/opt/night guard/chaperon"] {
            for shell in [Shell::Posix, Shell::PowerShell, Shell::Cmd] {
                for fallback in Fallback::ALL {
                    let wanted = Wanted { program: Some(program), ..Wanted::default() };
                    let write = |old| wanted.command(old, &["guard", "--agent", "codex"], shell, fallback);
                    let read = Invocation::parse(&write(None)).unwrap();
                    assert_eq!((&*read.program, write(Some(&read))), (program, write(None)));
                }
            }
        }
    }

    #[test]
    fn a_command_that_does_more_is_not_ours() {
        for command in [
            "chaperon guard --agent claude && notify",
            "chaperon guard --agent claude; notify",
            "chaperon guard report",
            "chaperon guardian",
            "time chaperon guard",
            "/opt/not-chaperon guard",
        ] {
            assert!(Invocation::parse(command).is_none(), "{command}");
        }
    }
}
