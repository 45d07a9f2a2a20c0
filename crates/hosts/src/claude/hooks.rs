//! Claude Code's hook events and replies. Several other hosts imitate them.

use std::path::PathBuf;

use chaperon_json::Value;
use chaperon_model::{Action, Dialect};

use super::HOST;
use crate::Host;
use crate::hooks::{
    Answer, Asking, Call, Decision, Event, Exchange, Hooks, Input, Object, Reply, Stage, Subject, Wire, is_listed,
    member,
};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: &[
        Wire::new("UserPromptSubmit", Stage::Prompt),
        Wire::new("PreToolUse", Stage::BeforeTool),
        Wire::new("PostToolUse", Stage::AfterTool),
        // The output of a tool that failed cannot be replaced, and only this event can keep it from the model.
        Wire::new("PostToolBatch", Stage::AfterTool),
    ],
    needs_event_flag: false,
    recognises: |payload| payload.get("prompt_id").exists(),
    read,
    action,
    reply,
    agent_variable: Some("CLAUDE_CODE_CHILD_SESSION"),
    samples: r#"{"hook_event_name":"UserPromptSubmit","prompt":"TEXT"}
{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"TEXT"}}
{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":{"stdout":"TEXT","stderr":""}}"#,
};

/// The events of Claude Code and its imitators that hold nothing to check.
const IDLE_EVENTS: &str = "SessionStart SessionEnd Setup Stop StopFailure SubagentStart SubagentStop Notification \
    PermissionRequest PermissionDenied PreCompact PostCompact Elicitation ElicitationResult Interrupt ConfigChange \
    CwdChanged FileChanged InstructionsLoaded TaskCreated TaskCompleted TeammateIdle ErrorOccurred";

fn read<'a>(payload: Value<'a>, _: Option<&'a str>) -> Option<Event<'a>> {
    // `claude -p`, and any program that embeds Claude Code, refuses an ask unless it has a dialog of its own.
    let is_embedded = std::env::var_os("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry != "cli");
    let may_refuse = is_embedded || std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|flag| flag == "0");
    let asking = if may_refuse { Asking::DialogOrRefusal } else { Asking::Dialog };
    Some(Event { asking, root: project_variable(), attaches_mentions: true, ..envelope(&HOST, payload)? })
}

/// The session's folder, from a variable that Claude Code's imitators set too.
pub(crate) fn project_variable() -> Option<PathBuf> {
    std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from)
}

/// Reads an event of Claude Code's shape, with `host`'s tools.
pub(crate) fn envelope<'a>(host: &'static Host, payload: Value<'a>) -> Option<Event<'a>> {
    let name = member(payload, "hook_event_name hookEventName").text()?;
    let tool = payload.get("tool_name").text();
    let subject = match &*name {
        "UserPromptSubmit" => Subject::prompt(payload.get("prompt"))?,
        "PreToolUse" => Subject::Action(host.action(tool.as_ref()?, payload.get("tool_input"))),
        "PostToolUse" => Subject::Result(payload.get("tool_response")),
        "PostToolUseFailure" => Subject::Result(payload.get("error")),
        "PostToolBatch" => {
            let exchange =
                |call: Value<'a>| Exchange { input: call.get("tool_input"), output: call.get("tool_response") };
            Subject::Batch(payload.get("tool_calls").items().map(exchange).collect())
        }
        name if is_listed(IDLE_EVENTS, name) => Subject::Nothing,
        _ => return None,
    };
    let call = member(payload, if tool.is_some() { "tool_use_id tool_call_id" } else { "prompt_id turn_id timestamp" });
    Some(Event {
        tool,
        session: member(payload, "session_id sessionId").text(),
        call: Call::exact(call),
        cwd: payload.get("cwd").text(),
        can_intervene: name != "PostToolUseFailure",
        ..Event::new(host, name, subject)
    })
}

pub(crate) fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    match tool {
        "Bash" | "Monitor" => input.command(Dialect::Posix, "command"),
        "PowerShell" => input.command(Dialect::PowerShell, "command"),
        "Write" => input.write("file_path", "content"),
        "Edit" | "MultiEdit" => input.edit("file_path", "old_string", "new_string"),
        "NotebookEdit" => input.edit("notebook_path", "old_source", "new_source"),
        "Read" => input.read("file_path"),
        "Grep" => input.search("path"),
        "WebFetch" => input.fetch("url"),
        "WebSearch" => input.web_search(),
        "Agent" | "Task" => input.task("prompt"),
        _ => None,
    }
}

fn reply(event: &Event<'_>, answer: Answer<'_>) -> Reply {
    let object = match answer.decision {
        Decision::Pass => Object::default(),
        Decision::Deny(reason) if event.name == "PostToolBatch" => {
            Object::default().json("continue", "false").text("stopReason", reason)
        }
        Decision::Deny(reason) if matches!(event.subject, Subject::Unknown) => Object::decision("block", reason),
        Decision::Ask(reason) | Decision::Deny(reason) if event.stage() == Stage::Prompt => {
            // Or else the host repeats the prompt, secret and all, below the reason.
            let output = specific("UserPromptSubmit").json("suppressOriginalPrompt", "true");
            Object::decision("block", reason).object("hookSpecificOutput", output)
        }
        Decision::Ask(reason) => permission(Object::default(), "ask", reason),
        Decision::Deny(reason) => permission(Object::default(), "deny", reason),
        Decision::Replace { json, note } => {
            let output = specific("PostToolUse").json("updatedToolOutput", json).text("additionalContext", note);
            Object::default().object("hookSpecificOutput", output)
        }
    };
    object.text("systemMessage", answer.notice).reply()
}

/// Adds a decision about a tool call to `object`.
pub(crate) fn permission(object: Object, decision: &str, reason: &str) -> Object {
    let output = specific("PreToolUse").text("permissionDecision", decision).text("permissionDecisionReason", reason);
    object.object("hookSpecificOutput", output)
}

fn specific(event: &str) -> Object {
    Object::default().text("hookEventName", event)
}
