//! The real hosts. None has a person to ask here, so a call that needs one waits for `chaperon approve`.

use chaperon_testkit::Sandbox;
use serde_json::{Value, json};

use super::with_peers;
use crate::session::{LOG, approval_id, logged, token};

/// A host's entry for the notes server behind the gateway.
fn entry(sandbox: &Sandbox) -> Value {
    json!({ "command": sandbox.binary, "args": ["run", "--name", "notes", "--", "node", "../../server.mjs"] })
}

fn assert_is_guarded(sandbox: &Sandbox, host: &str, call: impl Fn(&str) -> Value) {
    let driven = sandbox.drive(host).step(call("read_note")).step(call("delete_note")).prompt("Tidy up.");
    assert!(driven.model_saw("buy milk with [REDACTED:") && !driven.model_saw(&token()), "{:?}", driven.outcome);
    assert!(!driven.model_saw("drop_notes") && sandbox.project.join("note.txt").exists());

    let id = approval_id(&driven.requests.iter().map(Value::to_string).collect::<String>());
    assert_eq!(sandbox.run(&["approve", &id, "--yes"]).code, 0);
    sandbox.drive(host).step(call("delete_note")).prompt("Go on.");
    assert!(!sandbox.project.join("note.txt").exists(), "{}", sandbox.read(LOG));
    assert_eq!(logged(sandbox).last().unwrap(), "delete_note approved");
}

#[test]
fn claude_code() {
    let sandbox = with_peers();
    sandbox.write(".claude.json", json!({ "mcpServers": { "notes": entry(&sandbox) } }).to_string());
    sandbox.write(".claude/settings.json", json!({ "permissions": { "allow": ["mcp__notes"] } }).to_string());
    assert_is_guarded(&sandbox, "claude", |tool| json!({ "tool": format!("mcp__notes__{tool}"), "input": {} }));
}

#[test]
fn codex() {
    let sandbox = with_peers();
    let [command, args] = ["command", "args"].map(|key| entry(&sandbox)[key].take());
    let table =
        format!("[mcp_servers.notes]\ncommand = {command}\nargs = {args}\ndefault_tools_approval_mode = 'approve'");
    sandbox.write(".codex/config.toml", table);
    assert_is_guarded(&sandbox, "codex", |tool| json!({ "tool": tool, "namespace": "mcp__notes", "input": {} }));
}

#[test]
fn gemini_cli() {
    let sandbox = with_peers();
    sandbox.write(".gemini/settings.json", json!({ "mcpServers": { "notes": entry(&sandbox) } }).to_string());
    assert_is_guarded(&sandbox, "gemini", |tool| json!({ "tool": format!("mcp_notes_{tool}"), "input": {} }));
}

#[test]
fn copilot_cli() {
    let sandbox = with_peers();
    sandbox.write(".copilot/mcp-config.json", json!({ "mcpServers": { "notes": entry(&sandbox) } }).to_string());
    assert_is_guarded(&sandbox, "copilot", |tool| json!({ "tool": format!("notes-{tool}"), "input": {} }));
}
