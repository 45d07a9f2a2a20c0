//! Ctrl-C and kill at each write of the commands that change settings.

#![cfg(target_os = "linux")]

use chaperon_testkit::run;

use crate::home::Home;

const FILES: [(&str, &str); 4] = [
    (".claude/settings.json", r#"{ "model": "opus" }"#),
    (".claude.json", r#"{ "mcpServers": { "notes": { "command": "notes" } } }"#),
    (".config/chaperon/policy.toml", "# Mine.\n"),
    (".config/chaperon/baseline.json", r#"{ "version": 1, "entries": [] }"#),
];

/// Each command, and text that one of the files holds once it has finished.
const COMMANDS: [(&str, &str); 4] = [
    ("setup --yes --agent claude --mode audit", "guard --agent claude"),
    ("protect", "\"run\""),
    ("policy init --force", "balanced"),
    ("guard accept 0123456789abcdef --reason test", "0123456789abcdef"),
];

#[test]
fn a_signal_at_any_write_leaves_each_file_old_or_new() {
    for (command, done) in COMMANDS {
        for (signal, calls) in [("INT", "write"), ("KILL", "write"), ("KILL", "/^rename")] {
            let stopped = (1..).take_while(|nth| stops(command, done, &format!("{calls}:signal={signal}:when={nth}")));
            assert!(stopped.count() > 0, "{signal} at {calls} never stopped `{command}`");
        }
    }
}

/// Whether strace's `injection` stopped the command before it had written all its files.
fn stops(command: &str, done: &str, injection: &str) -> bool {
    let home = Home::new();
    FILES.iter().for_each(|(path, text)| _ = home.write(path, text));
    let read = || FILES.map(|(path, _)| home.read(path));
    let mut strace = home.program("strace");
    strace.args(["--output=/dev/null", "--env", &format!("PATH={}", home.bin.display()), "--inject", injection]);
    let outcome = run(strace.arg(&home.binary).args(command.split(' ')), b"");
    let left = read();

    home.ok(command);
    let new = read();
    assert!(new.concat().contains(done), "`{command}` after {injection}");
    for ((left, new), (path, old)) in left.iter().zip(&new).zip(FILES) {
        // The baseline holds the time of each entry, so its new text differs from run to run.
        let is_new = left == new || left.contains(done) && serde_json::from_str::<serde_json::Value>(left).is_ok();
        assert!(left == old || is_new, "`{command}` and {injection} left {path} as {left:?}");
    }
    outcome.code != 0 && left.iter().zip(FILES).zip(&new).any(|((left, (_, old)), new)| left == old && new != old)
}
