//! `explain` and `rules`.

use chaperon_testkit::sandbox;
use serde_json::{Value, json};

#[test]
fn a_command_is_unwrapped_step_by_step() {
    let sandbox = sandbox!();
    let text = sandbox.run(&["explain", "sudo bash -c 'cd ~ && rm -rf *'"]).stdout;
    let depth = |start: &str| text.lines().find_map(|line| line.find(start)).unwrap_or_else(|| panic!("{text}"));
    assert!(depth("runs sudo") < depth("runs bash") && depth("runs bash") < depth("runs rm"), "{text}");
    assert!(text.contains("deny delete-root-or-home") && text.ends_with("Verdict: deny\n"), "{text}");
}

#[test]
fn the_verdict_and_reason_are_the_hooks_own() {
    let sandbox = sandbox!();
    sandbox.write(".config/chaperon/policy.toml", "[verdicts]\ngit-force-push = 'deny'");
    for (command, verdict) in [("git push -f", "deny"), ("git reset --hard", "ask"), ("echo 'rm -rf /'", "allow")] {
        let explained = sandbox.run(&["explain", "--format", "json", command]).json();
        assert_eq!(explained["verdict"], verdict, "{explained}");
        let input = json!({ "command": command });
        let event = json!({ "hook_event_name": "PreToolUse", "cwd": sandbox.project, "tool_name": "Bash", "tool_input": input });
        let reply = sandbox.pipe(&["guard", "--agent", "claude"], event.to_string()).stdout;
        let reply = &serde_json::from_str::<Value>(&reply).unwrap_or_default()["hookSpecificOutput"];
        assert_eq!(reply["permissionDecision"].as_str().unwrap_or("allow"), verdict);
        let said = reply["permissionDecisionReason"].as_str().unwrap_or_default();
        assert!(said.starts_with(explained["reason"].as_str().unwrap()), "{said}");
    }
}

#[test]
fn a_command_comes_in_words_from_input_or_in_another_shell() {
    let sandbox = sandbox!();
    assert!(sandbox.run(&["explain", "--", "git", "reset", "--hard"]).stdout.ends_with("Verdict: ask\n"));
    assert!(sandbox.pipe(&["explain", "-"], "ls\ngit reset --hard\n").stdout.ends_with("Verdict: ask\n"));
    let powershell = sandbox.run(&["explain", "--shell", "powershell", r"Remove-Item -Recurse -Force C:\"]);
    assert!(powershell.stdout.ends_with("Verdict: deny\n"), "{powershell:?}");
}

#[test]
fn a_command_cannot_drive_the_terminal() {
    let outcome = sandbox!().run(&["explain", "git reset --hard '\x1b]0;title\x07\r'"]);
    assert!(outcome.stdout.contains("\\u{1b}") && !outcome.stdout.contains(['\x1b', '\x07', '\r']), "{outcome:?}");
}

#[test]
fn a_rule_is_explained_with_its_ids_and_the_policys_verdict() {
    let sandbox = sandbox!();
    sandbox.write(".config/chaperon/policy.toml", "[verdicts]\ngit-force-push = 'deny'");
    let text = sandbox.run(&["explain", "Git-Force-Push"]).stdout;
    assert!(
        ["deny by your policy", "OWASP LLM", "ATLAS AML.", "CWE-"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    assert!(sandbox.run(&["explain", "git-froce-push"]).stderr.contains("the nearest is `git-force-push`"));
}

#[test]
fn rules_are_listed_by_group() {
    let listed = sandbox!().run(&["rules", "secrets", "--format", "json"]).json();
    let rules = listed["rules"].as_array().unwrap();
    assert!(rules.len() >= 200 && rules.iter().all(|rule| rule["category"] == "secret"));
}
