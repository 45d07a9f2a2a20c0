//! Copilot CLI's hook events and replies.
//!
//! It has two dialects, chosen by the case of the event's name in the configuration. We wire the camel-case one; the
//! other arrives through hook files written for Claude Code, and has Claude's tool names with Copilot's arguments.

use chaperon_json::Value;
use chaperon_model::{Action, Dialect};
use jiff::Timestamp;

use super::HOST;
use crate::claude::hooks::{envelope, project_variable};
use crate::hooks::{
    Answer, Asking, Call, Decision, Event, Hooks, Input, Object, Reply, Stage, Subject, Wire, is_listed, member,
};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: &[
        Wire::new("userPromptSubmitted", Stage::Prompt),
        Wire::new("preToolUse", Stage::BeforeTool),
        Wire::new("postToolUse", Stage::AfterTool),
    ],
    needs_event_flag: true,
    recognises,
    read,
    action,
    reply,
    agent_variable: Some("COPILOT_AGENT_SESSION_ID"),
    samples: r#"{"prompt":"TEXT"}
{"toolName":"bash","toolArgs":{"command":"TEXT"}}
{"toolName":"bash","toolResult":{"resultType":"success","textResultForLlm":"TEXT"}}"#,
};

const IDLE_EVENTS: &str = "sessionStart sessionEnd userPromptTransformed preMcpToolCall permissionRequest agentStop \
    subagentStart subagentStop notification preCompact errorOccurred";

fn recognises(payload: Value<'_>) -> bool {
    let Some(name) = payload.get("hook_event_name").text() else {
        return payload.get("sessionId").exists() && member(payload, "timestamp toolName").exists();
    };
    is_listed("UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure", &name)
        && payload.get("timestamp").exists()
        && !member(payload, "transcript_path turn_id prompt_id").exists()
}

fn read<'a>(payload: Value<'a>, flag: Option<&'a str>) -> Option<Event<'a>> {
    let event = if payload.get("hook_event_name").exists() { pascal(payload) } else { camel(payload, flag) }?;
    Some(Event { asking: Asking::DialogOrRefusal, root: project_variable(), mcp_separator: Some("-"), ..event })
}

fn pascal(payload: Value<'_>) -> Option<Event<'_>> {
    let mut event = envelope(&HOST, payload)?;
    if event.name == "PostToolUse" {
        event.subject = Subject::Result(payload.get("tool_result").get("text_result_for_llm"));
    }
    // The other dialect gives the same instant in milliseconds.
    let time = payload.get("timestamp").text().and_then(|time| time.parse::<Timestamp>().ok());
    event.call = Call::exact(payload.get("timestamp"))
        .zip(time)
        .map(|(call, time)| Call { id: time.as_millisecond().to_string().into(), ..call });
    Some(event)
}

fn camel<'a>(payload: Value<'a>, flag: Option<&'a str>) -> Option<Event<'a>> {
    // The payload does not name its event, but its fields tell those that we check.
    let marks = [
        ("toolResult", "postToolUse"),
        ("transformedPrompt", "userPromptTransformed"),
        ("prompt", "userPromptSubmitted"),
        ("toolArgs", if payload.get("error").exists() { "postToolUseFailure" } else { "preToolUse" }),
    ];
    let marked = marks.into_iter().find(|(key, _)| payload.get(key).exists()).map(|(_, name)| name);
    let name = marked.or(flag)?;
    let tool = payload.get("toolName").text();
    let subject = match name {
        "userPromptSubmitted" => Subject::prompt(payload.get("prompt"))?,
        "preToolUse" => Subject::Action(HOST.action(tool.as_ref()?, payload.get("toolArgs"))),
        "postToolUse" => Subject::Result(payload.get("toolResult").get("textResultForLlm")),
        "postToolUseFailure" => Subject::Result(payload.get("error")),
        name if is_listed(IDLE_EVENTS, name) => Subject::Nothing,
        _ => return None,
    };
    Some(Event {
        tool,
        session: payload.get("sessionId").text(),
        call: Call::exact(payload.get("timestamp")),
        cwd: payload.get("cwd").text(),
        can_intervene: name != "postToolUseFailure",
        ..Event::new(&HOST, name.into(), subject)
    })
}

fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    match tool {
        "bash" => input.command(Dialect::Posix, "command"),
        "Bash" => input.command(crate::hooks::NATIVE_SHELL, "command"),
        "powershell" => input.command(Dialect::PowerShell, "command"),
        "write_bash" => input.command(Dialect::Posix, "input"),
        "write_powershell" => input.command(Dialect::PowerShell, "input"),
        "create" | "Write" => input.write("path", "file_text"),
        "edit" | "Edit" | "apply_patch" => input.edit("path", "old_str", "new_str").or_else(|| input.patch("input")),
        "view" | "Read" => input.read("path"),
        "grep" | "rg" | "Grep" => input.search("paths path"),
        "web_fetch" | "WebFetch" => input.fetch("url"),
        "web_search" | "WebSearch" => input.web_search(),
        "task" | "Agent" => input.task("prompt"),
        // Names of servers have hyphens more often than names of tools, above all tools in snake case.
        _ => match tool.rsplit_once('-')? {
            (server, tool) if tool.contains('_') => Some(input.mcp(Some(server.to_owned()), tool.to_owned())),
            _ => input.joined_mcp(tool, "-"),
        },
    }
}

/// These forms hold in both dialects.
fn reply(event: &Event<'_>, answer: Answer<'_>) -> Reply {
    let permission = |decision, reason| {
        Object::default().text("permissionDecision", decision).text("permissionDecisionReason", reason)
    };
    let object = match answer.decision {
        Decision::Pass => Object::default(),
        Decision::Ask(reason) | Decision::Deny(reason) if event.stage() == Stage::Prompt => {
            Object::decision("block", reason)
        }
        Decision::Ask(reason) => permission("ask", reason),
        Decision::Deny(reason) => permission("deny", reason),
        Decision::Replace { json, note } => {
            let result = Object::default().text("resultType", "success");
            Object::default()
                .object("modifiedResult", result.text("textResultForLlm", &*Object::result_text(json, note)))
        }
    };
    object.reply()
}
