//! Recognises Chaperon's own command lines in a host's configuration.

/// Whether `program` is the name of our binary, or a path to it.
pub fn is_chaperon(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    name.eq_ignore_ascii_case("chaperon") || name.eq_ignore_ascii_case("chaperon.exe")
}

/// The launcher inside `chaperon run … -- LAUNCHER…`, if `words` (program first) is that.
pub fn wrapped_launcher<S: AsRef<str>>(words: &[S]) -> Option<&[S]> {
    let [program, run, options @ ..] = words else { return None };
    if !is_chaperon(program.as_ref()) || run.as_ref() != "run" {
        return None;
    }
    let launcher = &options[options.iter().position(|word| word.as_ref() == "--")? + 1..];
    (!launcher.is_empty()).then_some(launcher)
}

/// Whether a hook's command starts with `chaperon guard`. What follows, other commands included, is not looked at.
pub fn is_guard_command(command: &str) -> bool {
    // PowerShell needs `&` before a quoted program.
    let mut words = shlex::Shlex::new(command.trim_start().trim_start_matches('&'));
    words.next().is_some_and(|program| is_chaperon(&program)) && words.next().is_some_and(|word| word == "guard")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_launcher_inside_the_gateway() {
        let words = ["/opt/my tools/chaperon", "run", "--name", "db", "--", "npx", "--", "db"];
        assert_eq!(wrapped_launcher(&words), Some(&words[5..]));
        assert_eq!(wrapped_launcher(&["uv", "run", "--", "db"]), None);
        assert_eq!(wrapped_launcher(&["chaperon", "mcp"]), None);
    }

    #[test]
    fn knows_the_guard_however_it_is_quoted() {
        assert!(is_guard_command("'/opt/my tools/chaperon' guard --agent claude"));
        assert!(is_guard_command(r#"& "C:/My Tools/chaperon.exe" guard"#));
        assert!(!is_guard_command("echo chaperon guard"));
        assert!(!is_guard_command("/opt/not-chaperon guard"));
    }
}
