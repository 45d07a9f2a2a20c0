//! `chaperon doctor`.

use std::fs;

use serde_json::{Value, json};

use crate::home::{Home, secret};

fn wired(host: &str) -> Home {
    let home = Home::new();
    home.ok(&format!("setup --yes --agent {host}"));
    home
}

#[track_caller]
fn assert_problem(status: &Value, state: &str, what: &str, fix: &str) {
    let says = |problem: &Value| {
        problem["what"].as_str().unwrap().contains(what) && problem["fix"].as_str().unwrap().contains(fix)
    };
    assert!(status["state"] == state && status["problems"].as_array().unwrap().iter().any(says), "{status:#}");
}

#[test]
fn goes_from_not_set_up_to_the_last_call() {
    let home = Home::new();
    home.write(".claude/CLAUDE.md", "");
    let before = home.files();
    let outcome = home.chaperon("doctor");
    assert!(outcome.code == 1 && outcome.stdout.contains("chaperon setup --agent claude"), "{outcome:?}");
    assert_eq!(home.files(), before);

    home.ok("setup --yes");
    assert_eq!(home.ok("doctor"), "Claude Code         enforcing   no call yet\n  through ~/.claude/settings.json\n");
    home.pipe(&["guard"], r#"{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}"#);
    assert!(home.ok("doctor").contains("last call"));
}

#[test]
fn names_the_file_that_switches_hooks_off() {
    for (host, path, text) in [
        ("claude", "project/.claude/settings.json", r#"{"disableAllHooks": true}"#),
        ("claude", "project/.claude/settings.local.json", "\u{feff}{\"disableAllHooks\":\r\ntrue}"),
        ("codex", "project/.codex/config.toml", "[features]\nhooks = false"),
        ("codex", "project/.codex/config.toml", "features.codex_hooks = false"),
        ("gemini", "project/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}} // off"#),
        ("gemini", "project/.gemini/settings.json", r#"{"hooksConfig": {"disabled": ["chaperon"]}}"#),
        ("copilot", "project/.github/copilot/settings.json", r#"{"disableAllHooks": true}"#),
        ("vscode", "project/.vscode/settings.json", r#"{"chat.useHooks": false}"#),
    ] {
        let home = wired(host);
        home.write(path, text);
        assert_problem(&home.status(host), "broken", path.trim_start_matches("project/"), "remove");
        assert_eq!(home.chaperon("doctor").code, 1);
    }
}

#[test]
fn a_switch_that_does_not_count_is_no_problem() {
    let home = wired("claude,copilot");
    home.write("project/.claude/settings.json", r#"{"disableAllHooks": true, "allowManagedHooksOnly": true}"#);
    home.write("project/.claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    home.write(".copilot/hooks/other.json", r#"{"version": 1, "disableAllHooks": true, "hooks": {}}"#);
    assert_eq!(["claude", "copilot"].map(|host| home.status(host)["state"].take()), ["enforcing", "enforcing"]);
}

#[test]
fn knows_which_json_each_host_skips() {
    for (host, path, start, is_skipped) in [
        ("claude", ".claude/settings.json", "{ // mine", true),
        ("claude", ".claude/settings.json", "\u{feff}{", false),
        ("gemini", ".gemini/settings.json", "{ // mine", false),
        ("gemini", ".gemini/settings.json", "\u{feff}{", true),
        ("copilot", ".copilot/hooks/chaperon.json", "\u{feff}{", true),
        ("codex", ".codex/hooks.json", r#"{"$schema": "x","#, true),
    ] {
        let home = wired(host);
        home.write(path, home.read(path).replacen('{', start, 1));
        assert_eq!(home.status(host).to_string().contains(&format!("skips ~/{path}")), is_skipped, "{host} {start}");
    }
}

#[test]
fn sees_a_missing_binary_and_one_that_does_not_answer() {
    let home = wired("claude");
    fs::remove_file(home.bin.join("chaperon")).unwrap();
    assert_problem(&home.status("claude"), "broken", "missing", "setup --update");
    home.script(".local/bin/chaperon", "exit 0");
    assert_problem(&home.status("claude"), "broken", "self-test", "install");
    home.script(".local/bin/chaperon", &format!("exec '{}' \"$@\"", home.binary.display()));
    assert_problem(&home.status("claude"), "enforcing", "script", "setup --update");
}

#[test]
fn an_outdated_hook_is_named_here_and_in_assess() {
    let home = wired("claude");
    let mut settings = home.json(".claude/settings.json");
    settings["hooks"].as_object_mut().unwrap().remove("PostToolUse");
    home.write(".claude/settings.json", settings.to_string());
    assert_problem(&home.status("claude"), "enforcing", "outdated", "setup --update");
    assert!(home.chaperon("assess").stdout.contains("outdated"));

    settings["hooks"]["PreToolUse"][0]["hooks"][0]["async"] = true.into();
    home.write(".claude/settings.json", settings.to_string());
    assert_problem(&home.status("claude"), "broken", "PreToolUse", "setup --update");
    home.ok("setup --update --yes");
    assert_eq!(home.status("claude")["problems"], json!([]));
}

#[test]
fn a_projects_hooks_need_the_folders_trust_and_the_binary_on_the_path() {
    let home = Home::new();
    home.ok("setup --yes --scope project --agent gemini,copilot");
    for host in ["gemini", "copilot"] {
        assert_problem(&home.status(host), "broken", "trust", "trust the folder");
    }
    home.write(
        ".gemini/trustedFolders.json",
        json!({ home.project.join("a").to_str().unwrap(): "TRUST_PARENT" }).to_string(),
    );
    home.write(".copilot/config.json", format!("// managed\n{}", json!({ "trustedFolders": [home.home] })));
    assert_eq!(["gemini", "copilot"].map(|host| home.status(host)["state"].take()), ["enforcing", "enforcing"]);
    fs::remove_file(home.bin.join("chaperon")).unwrap();
    assert_problem(&home.status("gemini"), "broken", "PATH", "install");
}

#[test]
fn runs_no_program_that_a_repository_names() {
    let home = Home::new();
    home.ok("setup --yes --scope project --agent claude");
    let settings = "project/.claude/settings.json";
    home.write(settings, home.read(settings).replace("\"chaperon guard", "\"./tools/chaperon guard"));
    home.script("project/tools/chaperon", &format!(": > '{}/ran'", home.home.display()));
    assert_problem(&home.status("claude"), "broken", "repository", "setup");
    home.chaperon("assess");
    assert!(!home.home.join("ran").exists());
}

#[test]
fn reports_a_broken_policy() {
    let home = wired("claude");
    home.write(".config/chaperon/policy.toml", "[guard]\nmode = 'off'");
    let outcome = home.chaperon("doctor");
    assert!(outcome.code == 1 && outcome.stdout.contains("policy.toml"), "{outcome:?}");
}

#[test]
fn lists_unprotected_servers_without_repeating_what_they_hide() {
    let home = wired("cursor");
    let (token, local) = (secret(), json!({ "command": "db" }));
    let servers = json!({ "db": local, format!("\x1b[2J{token}"): local, "web": { "url": "https://example.com" } });
    home.write(".cursor/mcp.json", json!({ "mcpServers": servers }).to_string());
    let text = home.ok("doctor");
    assert!(
        text.contains("db in ~/.cursor/mcp.json") && text.contains("chaperon protect") && !text.contains("web"),
        "{text}"
    );
    for output in [text, home.ok("doctor --format json"), home.ok("protect")] {
        assert!(!output.contains(&token) && !output.contains('\x1b'), "{output}");
    }
    assert!(home.ok("doctor").contains("2 protected, 0 unprotected"));
    fs::remove_file(home.bin.join("chaperon")).unwrap();
    assert!(home.chaperon("doctor").stdout.contains("cannot start"));
}
