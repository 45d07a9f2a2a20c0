//! Cursor's hook events and replies. Each event has its own shape of reply, and a wrong one blocks.

use std::borrow::Cow;

use chaperon_json::{Document, Value};
use chaperon_model::Action;

use super::HOST;
use crate::hooks::{
    Answer, Asking, Call, Decision, Event, Hooks, Input, NATIVE_SHELL, Object, Reply, Stage, Subject, Wire, is_listed,
    member,
};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: &[
        Wire::new("beforeSubmitPrompt", Stage::Prompt),
        Wire::new("beforeShellExecution", Stage::BeforeTool),
        Wire::new("beforeMCPExecution", Stage::BeforeTool),
        Wire::new("beforeReadFile", Stage::BeforeTool),
        // The only gate before a write. It cannot ask, so commands and MCP calls are left to their own events.
        Wire::new("preToolUse", Stage::BeforeTool).matching(
            "^(Write|Edit|MultiEdit|StrReplace|ApplyPatch|EditNotebook|Delete|Grep|Task|WebFetch|WebSearch)$",
        ),
        Wire::new("postToolUse", Stage::AfterTool),
    ],
    needs_event_flag: false,
    recognises: |payload| {
        payload.get("cursor_version").exists()
            || payload.get("conversation_id").exists() && payload.get("workspace_roots").exists()
    },
    read,
    action,
    reply,
    agent_variable: None,
    samples: r#"{"hook_event_name":"beforeSubmitPrompt","prompt":"TEXT"}
{"hook_event_name":"beforeShellExecution","command":"TEXT"}
{"hook_event_name":"postToolUse","tool_name":"MCP:query","tool_output":{"content":[{"text":"TEXT"}]}}"#,
};

const IDLE_EVENTS: &str = "sessionStart sessionEnd stop preCompact subagentStart subagentStop postToolUseFailure \
    afterShellExecution afterMCPExecution afterFileEdit afterTabFileEdit afterAgentResponse afterAgentThought";

const PATH: &str = "file_path path target_file target_notebook";

fn read<'a>(payload: Value<'a>, _: Option<&'a str>) -> Option<Event<'a>> {
    let name = payload.get("hook_event_name").text()?;
    let tool = payload.get("tool_name").text();
    let (fields, input) = (Input(payload), payload.get("tool_input"));
    let subject = match &*name {
        "beforeSubmitPrompt" | "UserPromptSubmit" => Subject::prompt(payload.get("prompt"))?,
        "beforeShellExecution" => Subject::Action(fields.command(NATIVE_SHELL, "command")?),
        "beforeMCPExecution" => {
            Subject::Action(Input(input).mcp(fields.text("mcp_server_name"), fields.text("tool_name")?))
        }
        "beforeReadFile" | "beforeTabFileRead" => Subject::Action(fields.read("file_path")?),
        "preToolUse" | "PreToolUse" => Subject::Action(HOST.action(tool.as_ref()?, input)),
        "postToolUse" | "PostToolUse" => Subject::Result(payload.get("tool_output")),
        name if is_listed(IDLE_EVENTS, name) => Subject::Nothing,
        _ => return None,
    };
    let roots = payload.get("workspace_roots").items();
    let cwd = std::iter::once(payload.get("cwd")).chain(roots).filter_map(Value::text).find(|path| !path.is_empty());
    let can_ask = is_listed("beforeShellExecution beforeMCPExecution", &name);
    let is_mcp = tool.as_ref().is_some_and(|tool| tool.starts_with("MCP:"));
    Some(Event {
        tool,
        session: member(payload, "conversation_id session_id").text(),
        // Two events may announce one command, and only the turn's id is in both.
        call: Call::in_turn(payload.get("generation_id")),
        cwd,
        root: payload.get("workspace_roots").items().find_map(Value::text).map(|root| root.as_ref().into()),
        asking: if can_ask { Asking::Dialog } else { Asking::Impossible },
        can_intervene: is_mcp || !matches!(subject, Subject::Result(_)),
        ..Event::new(&HOST, name, subject)
    })
}

fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    let edit = || input.edit(PATH, "old_string", "new_string code_edit streamingContent");
    match tool {
        "Shell" | "Bash" | "run_terminal_cmd" | "run_terminal_command" | "run_terminal_command_v2" => {
            input.shell(NATIVE_SHELL, "command", "working_directory cwd")
        }
        // Hooks call every change of a file `Write`.
        "Write" | "write" => input.write(PATH, "content contents").or_else(edit),
        "Edit" | "MultiEdit" | "StrReplace" | "EditNotebook" | "search_replace" | "edit_file" | "edit_file_v2" => {
            edit()
        }
        "ApplyPatch" | "apply_patch" => input.patch("patch input"),
        "Delete" | "delete_file" => input.delete(PATH),
        "Read" | "ReadFile" | "read_file" | "read_file_v2" => input.read(PATH).or_else(|| input.read("targetFile")),
        "Grep" | "grep" => input.search(PATH),
        "WebFetch" | "web_fetch" => input.fetch("url"),
        "WebSearch" | "web_search" => input.web_search(),
        "Task" => input.task("prompt"),
        _ => Some(input.mcp(None, tool.strip_prefix("MCP:")?.to_owned())),
    }
}

fn reply(event: &Event<'_>, answer: Answer<'_>) -> Reply {
    let permission = |decision, reason| {
        let object = Object::default().text("permission", decision);
        match &*event.name {
            "beforeTabFileRead" => object,
            "beforeReadFile" => object.text("user_message", reason),
            _ => object.text("user_message", reason).text("agent_message", reason),
        }
    };
    let object = match answer.decision {
        Decision::Pass => Object::default(),
        Decision::Deny(reason) if matches!(event.subject, Subject::Unknown) => return Reply::refusal(reason),
        Decision::Ask(reason) | Decision::Deny(reason) if event.stage() == Stage::Prompt => {
            Object::default().json("continue", "false").text("user_message", reason)
        }
        Decision::Ask(reason) => permission("ask", reason),
        Decision::Deny(reason) => permission("deny", reason),
        Decision::Replace { json, note } => {
            Object::default().json("updated_mcp_tool_output", &decoded(json)).text("additional_context", note)
        }
    };
    object.reply()
}

/// A result may arrive as a string of JSON, and goes back as an object.
fn decoded(json: &str) -> Cow<'_, str> {
    let inner = Document::parse(json.as_bytes()).root().text().map(Cow::into_owned);
    let is_object =
        |text: &String| text.starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    inner.filter(is_object).map_or(json.into(), Cow::Owned)
}
