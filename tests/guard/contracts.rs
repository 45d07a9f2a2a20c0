//! The hosts that cannot be run here: payloads and replies as their documents give them.

use chaperon_testkit::sandbox;
use serde_json::{Value, json};

use crate::support::*;

/// The exit code of a reply without output.
const SILENCE: u8 = 0;
const REFUSAL: u8 = 2;

/// The shape of the reply to `event`, with `text` in place of `TEXT`, through a hook file written for Claude Code.
fn reply(host: &str, event: &Value, text: &str) -> Value {
    let sandbox = sandbox!();
    let event = event.to_string().replace("TEXT", text).replace("PROJECT", sandbox.project.to_str().unwrap());
    let reply = sandbox.pipe(&["guard", "--agent", "claude"], event);
    assert!(sandbox.logged("host").iter().all(|logged| logged == host), "{:?}", sandbox.records());
    assert!(!format!("{reply:?}").contains(&token(1)));
    shape(&reply)
}

fn commands(host: &str, event: &Value) -> Value {
    [ALLOWED, ASKED, DENIED].into_iter().map(|command| reply(host, event, command)).collect()
}

fn prompts(host: &str, event: &Value) -> Value {
    ["fix it", &token(1)].into_iter().map(|prompt| reply(host, event, prompt)).collect()
}

const OWN_POLICY: &str = "~/.config/chaperon/policy.toml";
const PRIVATE_KEY: &str = "~/.ssh/id_rsa";

fn cursor(name: &str, fields: Value) -> Value {
    let common = json!({
        "hook_event_name": name, "conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.17.19",
        "workspace_roots": ["PROJECT"],
    });
    with(common, fields)
}

#[test]
fn cursor_gets_a_shape_for_each_event() {
    let both = |permission| json!({ "permission": permission, "user_message": "WHY", "agent_message": "WHY" });
    let shell = cursor("beforeShellExecution", json!({ "command": "TEXT", "cwd": "" }));
    assert_eq!(commands("cursor", &shell), json!([SILENCE, both("ask"), both("deny")]));

    // Here an ask parses, and the call runs.
    let tool = cursor("preToolUse", json!({ "tool_name": "Shell", "tool_input": { "command": "TEXT" } }));
    assert_eq!(commands("cursor", &tool), json!([SILENCE, both("deny"), both("deny")]));
    let write =
        cursor("preToolUse", json!({ "tool_name": "Write", "tool_input": { "file_path": "TEXT", "content": "" } }));
    assert_eq!(["a.rs", OWN_POLICY].map(|path| reply("cursor", &write, path)), [json!(SILENCE), both("deny")]);

    // Here an ask is a schema error.
    let read = cursor("beforeReadFile", json!({ "file_path": "TEXT", "content": "hi", "attachments": [] }));
    assert_eq!(reply("cursor", &read, PRIVATE_KEY), json!({ "permission": "deny", "user_message": "WHY" }));

    let prompt = cursor("beforeSubmitPrompt", json!({ "prompt": "TEXT", "attachments": [] }));
    assert_eq!(prompts("cursor", &prompt), json!([SILENCE, { "continue": false, "user_message": "WHY" }]));

    for input in [json!(r#"{"text":"TEXT"}"#), json!({ "text": "TEXT" })] {
        let mcp = cursor("beforeMCPExecution", json!({ "tool_name": "note", "tool_input": input, "command": "srv" }));
        assert_eq!(prompts("cursor", &mcp), json!([SILENCE, both("deny")]));
    }
}

#[test]
fn cursor_can_replace_only_an_mcp_result() {
    let output = r#"{"content":[{"type":"text","text":"TEXT"}]}"#;
    let mcp =
        reply("cursor", &cursor("postToolUse", json!({ "tool_name": "MCP:q", "tool_output": output })), &token(1));
    assert!(mcp["updated_mcp_tool_output"]["content"][0]["text"].as_str().unwrap().starts_with("[REDACTED:"));

    let sandbox = sandbox!();
    let shell = sandbox.hook(&cursor("postToolUse", json!({ "tool_name": "Shell", "tool_output": token(1) })));
    assert_eq!((&*shell.stdout, sandbox.logged("outcome")), ("", vec!["exposed".to_owned()]));
}

#[test]
fn cursors_two_events_for_one_command_are_logged_once() {
    let sandbox = sandbox!();
    sandbox.hook(&cursor("preToolUse", json!({ "tool_name": "Shell", "tool_input": { "command": DENIED } })));
    sandbox.hook(&cursor("beforeShellExecution", json!({ "command": DENIED })));
    // On a machine this slow the two no longer count as one.
    let times =
        sandbox.logged("time").into_iter().map(|time| time.parse::<jiff::Timestamp>().unwrap()).collect::<Vec<_>>();
    assert!(times.len() == 1 || times[1].duration_since(times[0]).as_secs() >= 2);
}

#[test]
fn antigravity_always_gets_an_explicit_decision() {
    let call = |name, args| json!({ "conversationId": "c1", "workspacePaths": ["PROJECT"], "stepIdx": 4, "toolCall": { "name": name, "args": args } });
    let because = |decision| json!({ "decision": decision, "reason": "WHY" });
    let allow = json!({ "decision": "allow" });
    let command = call("run_command", json!({ "CommandLine": "TEXT", "Cwd": "PROJECT" }));
    assert_eq!(commands("antigravity", &command), json!([allow, because("force_ask"), because("deny")]));
    let write = call("write_to_file", json!({ "TargetFile": "TEXT", "CodeContent": "" }));
    assert_eq!(reply("antigravity", &write, OWN_POLICY), because("deny"));
    assert_eq!(
        reply("antigravity", &call("view_file", json!({ "AbsolutePath": "TEXT" })), PRIVATE_KEY),
        because("force_ask")
    );

    let sandbox = sandbox!();
    let flags = ["guard", "--agent", "antigravity", "--event", "PreToolUse"];
    for input in ["", "not json", "{}", "[]"] {
        assert_eq!(sandbox.pipe(&flags, input).json(), allow, "{input}");
    }
    sandbox.write(POLICY, "[guard]\nmode = 'audit'");
    assert_eq!(sandbox.pipe(&flags, command.to_string().replace("TEXT", DENIED)).json(), allow);
}

#[test]
fn grok_is_asked_in_a_form_that_old_builds_take_for_a_denial() {
    let event = json!({
        "hookEventName": "pre_tool_use", "hook_event_name": "PreToolUse", "sessionId": "s1", "cwd": "PROJECT",
        "workspaceRoot": "PROJECT", "permissionMode": "default", "timestamp": "2026-12-01T09:00:00Z",
        "toolName": "run_terminal_command", "toolUseId": "t1", "toolInput": { "command": "TEXT" },
        "toolInputTruncated": false,
    });
    let deny = json!({ "decision": "deny", "reason": "WHY" });
    let ask = with(deny.clone(), permission("ask"));
    assert_eq!(commands("grok", &event), json!([SILENCE, ask, deny]));
    assert_eq!(reply("grok", &with(event.clone(), json!({ "permissionMode": "bypassPermissions" })), ASKED), deny);
    let cut = json!({ "toolInput": r#"{"command":"echo aaaa"#, "toolInputTruncated": true });
    assert_eq!(reply("grok", &with(event, cut), ""), ask);
}

#[test]
fn vs_code_in_both_spellings() {
    for (name, session) in [("hook_event_name", "session_id"), ("hookEventName", "sessionId")] {
        let common =
            json!({ session: "s1", "timestamp": "2026-12-01T09:00:00Z", "cwd": "PROJECT", "transcript_path": "/t" });
        let call = |tool, input| {
            with(
                common.clone(),
                json!({ name: "PreToolUse", "tool_name": tool, "tool_input": input, "tool_use_id": "t1" }),
            )
        };
        let terminal = call("run_in_terminal", json!({ "command": "TEXT" }));
        assert_eq!(commands("vscode", &terminal), json!([SILENCE, permission("ask"), permission("deny")]));
        let change = json!({ "filePath": "TEXT", "oldString": "a", "newString": "b" });
        let edits = call("multi_replace_string_in_file", json!({ "replacements": [change] }));
        assert_eq!(reply("vscode", &edits, OWN_POLICY), permission("deny"));

        let prompt = with(common, json!({ name: "UserPromptSubmit", "prompt": "TEXT" }));
        let stop = json!({ "decision": "block", "reason": "WHY", "continue": false, "stopReason": "WHY" });
        assert_eq!(prompts("vscode", &prompt), json!([SILENCE, stop]));
    }
}

#[test]
fn windsurf_is_answered_by_exit_code() {
    let event = |name, details| json!({ "agent_action_name": name, "trajectory_id": "c1", "execution_id": "e1", "tool_info": details });
    let command = event("pre_run_command", json!({ "command_line": "TEXT", "cwd": "PROJECT" }));
    assert_eq!(commands("windsurf", &command), json!([SILENCE, REFUSAL, REFUSAL]));
    let mcp = json!({ "mcp_server_name": "db", "mcp_tool_name": "note", "mcp_tool_arguments": { "text": "TEXT" } });
    for event in [event("pre_user_prompt", json!({ "user_prompt": "TEXT" })), event("pre_mcp_tool_use", mcp)] {
        assert_eq!(prompts("windsurf", &event), json!([SILENCE, REFUSAL]));
    }
    let write = json!({ "file_path": "TEXT", "edits": [{ "old_string": "a", "new_string": "b" }] });
    assert_eq!(reply("windsurf", &event("pre_write_code", write), OWN_POLICY), REFUSAL);
    assert_eq!(reply("windsurf", &event("pre_read_code", json!({ "file_path": "TEXT" })), PRIVATE_KEY), REFUSAL);
}

#[test]
fn kimi_is_answered_by_exit_code() {
    let common = json!({ "session_id": "s1", "client_type": "kimi_code_cli", "cwd": "PROJECT" });
    let call = json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": "TEXT" } });
    assert_eq!(commands("kimi", &with(common.clone(), call)), json!([SILENCE, REFUSAL, REFUSAL]));
    let prompt = json!({ "hook_event_name": "UserPromptSubmit", "prompt": [{ "type": "text", "text": "TEXT" }] });
    assert_eq!(prompts("kimi", &with(common, prompt)), json!([SILENCE, REFUSAL]));
}

#[test]
fn a_shim_is_asked_only_if_it_can_ask() {
    let because = |decision| json!({ "decision": decision, "reason": "WHY" });
    for host in ["opencode", "pi"] {
        let call =
            json!({ "chaperon_shim": host, "event": "tool_call", "tool": "bash", "input": { "command": "TEXT" } });
        assert_eq!(commands(host, &call), json!([SILENCE, because("deny"), because("deny")]));
        assert_eq!(reply(host, &with(call, json!({ "can_ask": true })), ASKED), because("ask"));
        let result = json!({ "chaperon_shim": host, "event": "tool_result", "result": [{ "text": "TEXT" }] });
        assert!(reply(host, &result, &token(1))["result"][0]["text"].as_str().unwrap().starts_with("[REDACTED:"));
        let cut = format!(r#"{{"chaperon_shim":"{host}","event":"tool_result","result":{{"content":"a"#);
        assert_eq!(shape(&sandbox!().pipe(&["guard"], cut)), because("deny"));
    }
}

#[test]
fn the_self_test_passes_and_can_fail() {
    let sandbox = sandbox!();
    let outcome = sandbox.run(&["guard", "--self-test"]);
    assert_eq!((outcome.code, outcome.stdout.matches("ok  ").count()), (0, 12), "{outcome:?}");
    assert!(sandbox.files().is_empty());

    let checks = chaperon_guard::self_test("true".as_ref(), &[&chaperon_hosts::claude::HOST]);
    assert_eq!(checks.iter().map(|check| check.failure.is_some()).collect::<Vec<_>>(), [true, false, true, true]);
}
