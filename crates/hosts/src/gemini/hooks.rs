//! Gemini CLI's hook events and replies. A headless run hangs on an ask, and no event says whether it is headless.

use chaperon_json::Value;
use chaperon_model::Action;

use super::HOST;
use crate::claude::hooks::project_variable;
use crate::hooks::{
    Answer, Call, Decision, Event, Hooks, Input, NATIVE_SHELL, Object, Reply, Stage, Subject, Wire, is_listed,
};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: &[
        Wire::new("BeforeAgent", Stage::Prompt),
        Wire::new("BeforeTool", Stage::BeforeTool),
        Wire::new("AfterTool", Stage::AfterTool),
    ],
    needs_event_flag: false,
    recognises: |payload| {
        let name = payload.get("hook_event_name").text();
        name.is_some_and(|name| name.starts_with("Before") || name.starts_with("After"))
    },
    read,
    action,
    reply,
    agent_variable: Some("GEMINI_CLI"),
    samples: r#"{"hook_event_name":"BeforeAgent","prompt":"TEXT"}
{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":"TEXT"}}
{"hook_event_name":"AfterTool","tool_name":"run_shell_command","tool_response":{"llmContent":"TEXT"}}"#,
};

const IDLE_EVENTS: &str =
    "SessionStart SessionEnd AfterAgent BeforeModel AfterModel BeforeToolSelection Notification PreCompress";

fn read<'a>(payload: Value<'a>, _: Option<&'a str>) -> Option<Event<'a>> {
    let name = payload.get("hook_event_name").text()?;
    let tool = payload.get("tool_name").text();
    let (input, mcp) = (payload.get("tool_input"), Input(payload.get("mcp_context")));
    let subject = match &*name {
        "BeforeAgent" => Subject::prompt(payload.get("prompt"))?,
        "BeforeTool" => Subject::Action(match mcp.text("tool_name") {
            Some(tool) => Input(input).mcp(mcp.text("server_name"), tool),
            None => HOST.action(tool.as_ref()?, input),
        }),
        "AfterTool" => Subject::Result(payload.get("tool_response").get("llmContent")),
        name if is_listed(IDLE_EVENTS, name) => Subject::Nothing,
        _ => return None,
    };
    Some(Event {
        tool,
        session: payload.get("session_id").text(),
        call: Call::exact(payload.get("timestamp")),
        cwd: payload.get("cwd").text(),
        root: project_variable(),
        ..Event::new(&HOST, name, subject)
    })
}

fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    match tool {
        "run_shell_command" => input.shell(NATIVE_SHELL, "command", "dir_path directory"),
        "write_file" => input.write("file_path", "content"),
        "replace" => input.edit("file_path", "old_string", "new_string"),
        "read_file" => input.read("file_path absolute_path"),
        "read_many_files" => input.search("include paths"),
        "grep_search" | "search_file_content" => input.search("dir_path path"),
        "web_fetch" => input.fetch_mentioned(),
        "google_web_search" => input.web_search(),
        "invoke_agent" => input.task("prompt"),
        _ => input.joined_mcp(tool.strip_prefix("mcp_")?, "_"),
    }
}

fn reply(_: &Event<'_>, answer: Answer<'_>) -> Reply {
    let object = match answer.decision {
        Decision::Pass => Object::default(),
        Decision::Ask(reason) | Decision::Deny(reason) => Object::decision("deny", reason),
        Decision::Replace { json, note } => Object::block_with_result(json, note),
    };
    object.text("systemMessage", answer.notice).reply()
}
