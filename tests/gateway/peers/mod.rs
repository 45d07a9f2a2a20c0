//! The official TypeScript SDK, the reference filesystem server and `mcp-remote`.

#[cfg(target_os = "linux")]
mod hosts;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use chaperon_testkit::hosts::npm_prefix;
use chaperon_testkit::{Sandbox, run, sandbox};
use serde_json::{Value, json};

use crate::session::{LEGACY, MODERN, POLICY, token};

/// A sandbox that holds the two scripts, a note with a secret in it, and a policy that denies `drop_notes`.
pub fn with_peers() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.write("../client.mjs", include_str!("client.mjs"));
    sandbox.write("../server.mjs", include_str!("server.mjs"));
    std::os::unix::fs::symlink(npm_prefix().join("node_modules"), sandbox.home.join("../node_modules")).unwrap();
    sandbox.write("project/note.txt", format!("buy milk with {}", token()));
    sandbox.write(POLICY, "[[rules]]\nmatch = 'drop_*'\naction = 'deny'");
    sandbox
}

/// What the official client saw of `chaperon ARGS` when it made `calls`.
pub fn official_client(sandbox: &Sandbox, revision: &str, args: &[&str], calls: Value) -> Value {
    let mode = if revision == MODERN { json!({ "pin": MODERN }) } else { json!("legacy") };
    let command = [&[sandbox.binary.to_str().unwrap()], args].concat();
    let plan = json!({ "command": command, "mode": mode, "calls": calls });
    let seen = run(sandbox.program("node").arg("../../client.mjs").arg(plan.to_string()), b"").json();
    assert_eq!(seen["revision"], revision);
    seen
}

fn assert_guards_the_note(sandbox: &Sandbox, revision: &str, server: &[&str]) {
    let calls = json!([
        { "name": "delete_note", "arguments": {}, "approve": false },
        { "name": "read_note", "arguments": {} },
        { "name": "delete_note", "arguments": {}, "approve": true },
    ]);
    let seen = official_client(sandbox, revision, &[&["run", "--"], server].concat(), calls);
    let text = |call: usize| seen["results"][call]["content"][0]["text"].as_str().unwrap();
    assert_eq!(seen["tools"], json!(["read_note", "delete_note"]));
    assert_eq!(seen["questions"].as_array().unwrap().len(), 2);
    assert!(text(0).contains("declined") && text(1).starts_with("buy milk with [REDACTED:"), "{seen}");
    assert!(text(2) == "gone" && !sandbox.project.join("note.txt").exists(), "{seen}");
}

#[test]
fn the_official_client_and_server_in_both_eras() {
    for revision in [LEGACY, MODERN] {
        assert_guards_the_note(&with_peers(), revision, &["node", "../../server.mjs"]);
    }
}

#[test]
fn a_remote_server_behind_mcp_remote() {
    let sandbox = with_peers();
    let mut command = sandbox.program("node");
    let mut remote =
        command.args(["../../server.mjs", "--http"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let address = BufReader::new(remote.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_guards_the_note(&sandbox, LEGACY, &["../../node_modules/.bin/mcp-remote", &address, "--no-oauth"]);
    remote.wait().unwrap();
}

#[test]
fn the_reference_filesystem_server() {
    let sandbox = with_peers();
    let server = ["run", "--", "../../node_modules/.bin/mcp-server-filesystem", sandbox.project.to_str().unwrap()];
    let path = |name: &str| sandbox.project.join(name);
    let calls = json!([
        { "name": "read_text_file", "arguments": { "path": path("note.txt") } },
        { "name": "write_file", "arguments": { "path": path("new.txt"), "content": "new" } },
        { "name": "move_file", "arguments": { "source": path("new.txt"), "destination": path("moved.txt") } },
    ]);
    let seen = official_client(&sandbox, LEGACY, &server, calls);
    assert_eq!(seen["tools"].as_array().unwrap().len(), 14, "none is taken for poisoned");
    assert!(!seen.to_string().contains(&token()) && path("new.txt").exists() && !path("moved.txt").exists(), "{seen}");

    let content = &seen["results"][0]["structuredContent"]["content"];
    let write_back = json!([{ "name": "write_file", "arguments": { "path": path("note.txt"), "content": content } }]);
    assert_eq!(official_client(&sandbox, LEGACY, &server, write_back)["results"][0]["isError"], true);
    assert!(sandbox.read("project/note.txt").contains(&token()));
}
