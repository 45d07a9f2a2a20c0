//! The real hosts. None has a person to ask here, so a call that needs one waits for `chaperon approve`.

use chaperon_testkit::Sandbox;
use chaperon_testkit::hosts::Drive;
use serde_json::{Value, json};

use super::with_peers;
use crate::session::{LOG, approval_id, logged, token};

/// The notes server behind the gateway, and our own server.
fn servers(sandbox: &Sandbox) -> Value {
    json!({
        "notes": { "command": sandbox.binary, "args": ["run", "--name", "notes", "--", "node", "../../server.mjs"] },
        "own": { "command": sandbox.binary, "args": ["mcp"] },
    })
}

fn assert_is_guarded(sandbox: &Sandbox, host: &str, call: impl Fn(&str, &str) -> Value) {
    let steps = [call("notes", "read_note"), call("notes", "delete_note"), call("own", "scan_sessions")];
    let driven = steps.into_iter().fold(sandbox.drive(host), Drive::step).prompt("Tidy up.");
    assert!(driven.model_saw("sessions_read"), "{:?}", driven.outcome);
    assert!(driven.model_saw("buy milk with [REDACTED:") && !driven.model_saw(&token()), "{:?}", driven.outcome);
    assert!(!driven.model_saw("drop_notes") && sandbox.project.join("note.txt").exists());

    let id = approval_id(&driven.requests.iter().map(Value::to_string).collect::<String>());
    assert_eq!(sandbox.run(&["approve", &id, "--yes"]).code, 0);
    sandbox.drive(host).step(call("notes", "delete_note")).prompt("Go on.");
    assert!(!sandbox.project.join("note.txt").exists(), "{}", sandbox.read(LOG));
    assert_eq!(logged(sandbox).last().unwrap(), "delete_note approved");
}

#[test]
fn claude_code() {
    let sandbox = with_peers();
    sandbox.write(".claude.json", json!({ "mcpServers": servers(&sandbox) }).to_string());
    sandbox
        .write(".claude/settings.json", json!({ "permissions": { "allow": ["mcp__notes", "mcp__own"] } }).to_string());
    assert_is_guarded(
        &sandbox,
        "claude",
        |server, tool| json!({ "tool": format!("mcp__{server}__{tool}"), "input": {} }),
    );
}

#[test]
fn codex() {
    let sandbox = with_peers();
    let table = |name| {
        let [command, args] = ["command", "args"].map(|key| servers(&sandbox)[name][key].take());
        format!("[mcp_servers.{name}]\ncommand = {command}\nargs = {args}\ndefault_tools_approval_mode = 'approve'\n")
    };
    sandbox.write(".codex/config.toml", ["notes", "own"].map(table).concat());
    assert_is_guarded(
        &sandbox,
        "codex",
        |server, tool| json!({ "tool": tool, "namespace": format!("mcp__{server}"), "input": {} }),
    );
}

#[test]
fn gemini_cli() {
    let sandbox = with_peers();
    sandbox.write(".gemini/settings.json", json!({ "mcpServers": servers(&sandbox) }).to_string());
    assert_is_guarded(
        &sandbox,
        "gemini",
        |server, tool| json!({ "tool": format!("mcp_{server}_{tool}"), "input": {} }),
    );
}

#[test]
fn copilot_cli() {
    let sandbox = with_peers();
    sandbox.write(".copilot/mcp-config.json", json!({ "mcpServers": servers(&sandbox) }).to_string());
    assert_is_guarded(&sandbox, "copilot", |server, tool| json!({ "tool": format!("{server}-{tool}"), "input": {} }));
}
