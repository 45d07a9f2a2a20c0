//! The hook's command line. Starting clap costs more than a whole call, and its exit code for a typo blocks the agent.

use std::ffi::OsString;
use std::path::PathBuf;

use chaperon_hosts::Host;
use chaperon_policy::Mode;

/// What the hook's command line says.
#[derive(Debug, Default, PartialEq)]
pub struct Options {
    /// The host to assume where the payload does not tell.
    pub agent: Option<&'static Host>,
    /// The event, for a host whose payload does not name it.
    pub event: Option<String>,
    /// Whether to fail closed.
    pub strict: bool,
    /// Overrides the policy's mode.
    pub mode: Option<Mode>,
    /// Moves the log.
    pub log: Option<PathBuf>,
    /// Replaces the user's policy file.
    pub policy: Option<PathBuf>,
    /// What was not understood, and so is ignored.
    pub mistakes: Vec<String>,
}

impl Options {
    /// Reads what follows `guard`. None if it asks for something other than the hook, such as help or a subcommand.
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Option<Self> {
        let mut options = Self::default();
        let mut arguments = arguments.into_iter().enumerate().peekable();
        while let Some((position, argument)) = arguments.next() {
            let argument = argument.to_string_lossy();
            let (flag, attached) =
                argument.split_once('=').map_or((&*argument, None), |(flag, value)| (flag, Some(value)));
            match flag {
                "-h" | "--help" | "--self-test" | "help" | "report" | "accept" | "backtest" => return None,
                _ if position == 0 && !flag.starts_with('-') => return None,
                "--strict" if attached.is_none() => options.strict = true,
                "--agent" | "--event" | "--guard-mode" | "--log" | "--policy" => {
                    let mut next = || arguments.next_if(|(_, next)| !next.as_encoded_bytes().starts_with(b"--"));
                    let value = attached.map(OsString::from).or_else(|| Some(next()?.1));
                    if value.and_then(|value| options.set(flag, value)).is_none() {
                        options.mistakes.push(format!("`{flag}` has no valid value"));
                    }
                }
                _ => options.mistakes.push(format!("`{argument}` is not an option")),
            }
        }
        Some(options)
    }

    fn set(&mut self, flag: &str, value: OsString) -> Option<()> {
        match flag {
            "--agent" => self.agent = Some(Host::by_id(value.to_str()?)?),
            "--event" => self.event = Some(value.into_string().ok()?),
            "--guard-mode" => self.mode = Some(value.to_str()?.to_lowercase().parse().ok()?),
            "--log" => self.log = Some(value.into()),
            _ => self.policy = Some(value.into()),
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Options> {
        Options::parse(line.split_whitespace().map(OsString::from))
    }

    #[test]
    fn reads_values_in_both_spellings() {
        let expected = Options {
            agent: Host::by_id("copilot"),
            event: Some("preToolUse".to_owned()),
            strict: true,
            mode: Some(Mode::Audit),
            log: Some("report".into()),
            policy: Some("a=b.toml".into()),
            mistakes: Vec::new(),
        };
        let line = "--agent copilot --event=preToolUse --strict --guard-mode Audit --log report --policy=a=b.toml";
        assert_eq!(parse(line), Some(expected));
    }

    #[test]
    fn a_mistake_loses_nothing_else() {
        let options = parse("--agent --strict --guard-mode off --fast --log x").unwrap();
        assert_eq!((options.strict, options.mode, options.log), (true, None, Some("x".into())));
        assert_eq!(options.mistakes.len(), 3);
    }

    #[test]
    fn leaves_everything_but_the_hook_to_the_full_parser() {
        for line in ["report", "reprot", "--policy p.toml backtest", "--agent claude --self-test", "-h"] {
            assert_eq!(parse(line), None, "{line}");
        }
    }
}
