//! `assess`, and the text that it shares with `check`, `vet` and `skills`.

use chaperon_testkit::sandbox;
use serde_json::json;

use crate::fixture::{Session, column, json, output, token};

#[test]
fn an_empty_home_is_pointed_to_the_demo() {
    let sandbox = sandbox!();
    let outcome = chaperon_testkit::run(sandbox.command(&["assess"]).env("PATH", ""), b"");
    assert!(outcome.code == 0 && outcome.stdout.contains("chaperon assess --demo"), "{outcome:?}");
    assert!(!outcome.stdout.contains("nothing found"), "nothing was read, so nothing is called clean");
}

#[test]
fn the_demo_finds_something_of_every_kind() {
    let report = json(&sandbox!(), &["assess", "--demo"]);
    for source in ["sessions", "configuration", "skills"] {
        assert!(column(&report["findings"], "source").contains(&&json!(source)), "{source}");
    }
    for category in ["secret", "injection", "exfiltration"] {
        assert!(column(&report["findings"], "category").contains(&&json!(category)), "{category}");
    }
    assert_eq!(column(&report["protection"], "agent"), ["claude", "codex", "gemini"]);
    assert_eq!(report["coverage"]["gaps"], json!([]));
}

#[test]
fn the_demo_reads_and_leaves_nothing_of_the_users() {
    let sandbox = sandbox!();
    Session::new("mine", "/w", "2026-12-01").prompt(&token(9)).save(&sandbox);
    sandbox.write(".claude/settings.json", "{damaged");
    sandbox.write("tmp/keep", "");
    let before = sandbox.files();
    let mut command = sandbox.command(&["assess", "--demo", "--format", "json"]);
    command.env("CLAUDE_CONFIG_DIR", sandbox.home.join(".claude")).env("TMPDIR", sandbox.home.join("tmp"));
    let outcome = chaperon_testkit::run(&mut command, b"");
    assert_eq!(outcome.code, 0, "{outcome:?}");
    assert!(!outcome.stdout.contains("home/.claude"), "{outcome:?}");
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_leak_fails_the_run_until_it_is_accepted() {
    let sandbox = sandbox!();
    Session::new("s", "/work/shop", "2026-12-01").prompt(&token(1)).save(&sandbox);
    let found = sandbox.run(&["assess"]);
    assert_eq!(found.code, 1);
    for words in ["GitHub token", "typed in a prompt", "/work/shop", "2026-12-01", "chaperon scrub", "chaperon setup"] {
        assert!(found.stdout.contains(words), "{words}: {}", found.stdout);
    }
    assert_eq!(sandbox.run(&["assess", "--fail-on", "never"]).code, 0);
    let narrowed = sandbox.run(&["assess", "--project", "infra"]);
    assert!(narrowed.code == 0 && narrowed.stdout.starts_with("Only sessions in infra."), "{narrowed:?}");

    let report = json(&sandbox, &["assess"]);
    let fingerprint = report["findings"][0]["fingerprint"].as_str().unwrap();
    output(&sandbox, &["baseline", "accept", fingerprint, "--reason", "revoked"]);
    let accepted = sandbox.run(&["assess"]);
    assert!(accepted.code == 0 && accepted.stdout.contains("1 accepted"), "{accepted:?}");
}

#[test]
fn what_was_not_read_is_not_called_clean() {
    let sandbox = sandbox!();
    sandbox.write(".codex/sessions/broken.jsonl.zst", b"\x28\xb5\x2f\xfd damaged");
    let outcome = sandbox.run(&["assess"]);
    assert_eq!(outcome.code, 2);
    assert!(outcome.stdout.contains("incomplete") && outcome.stdout.contains("broken.jsonl.zst"), "{outcome:?}");
}

#[test]
fn protection_follows_setup_and_names_an_outdated_hook() {
    let sandbox = sandbox!();
    sandbox.write(".claude/settings.json", "{}");
    let assess = || chaperon_testkit::run(sandbox.command(&["assess"]).env("PATH", ""), b"").stdout;
    assert!(assess().contains("guard off in Claude Code"));
    output(&sandbox, &["setup", "--agent", "claude", "--yes"]);
    assert!(assess().contains("guard on in Claude Code") && !assess().contains("next  chaperon setup"), "{}", assess());

    let mut settings: serde_json::Value = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    settings["hooks"].as_object_mut().unwrap().remove("PostToolUse").unwrap();
    sandbox.write(".claude/settings.json", settings.to_string());
    assert!(assess().contains("outdated") && assess().contains("chaperon doctor"), "{}", assess());
}

#[cfg(unix)]
#[test]
fn one_screen_holds_it_worst_first_and_in_colour() {
    let sandbox = sandbox!();
    sandbox.plant_captures();
    crate::fixture::hostile_history(&sandbox);
    sandbox.write("project/.claude/settings.json", r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#);
    let commands: [&[&str]; 5] = [&["assess"], &["assess", "--demo"], &["check"], &["vet"], &["sessions"]];
    for (args, size @ (columns, rows)) in commands.into_iter().flat_map(|args| [(args, (80, 24)), (args, (120, 40))]) {
        let styled = crate::fixture::on_terminal(&sandbox, size, args);
        let text = anstream::adapter::strip_str(&styled).to_string();
        assert_ne!(styled, text);
        assert!(text.lines().count() < rows, "{args:?}\n{text}");
        assert!(text.lines().all(|line| line.chars().count() <= columns), "{args:?}\n{text}");
        let rank = |line: &str| ["critical  ", "    high  ", "  medium  "].iter().position(|it| line.starts_with(it));
        assert!(text.lines().filter_map(rank).is_sorted(), "{text}");
    }
}
