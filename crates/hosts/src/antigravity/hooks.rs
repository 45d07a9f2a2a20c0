//! Antigravity CLI's hook events and replies. It blocks on anything but an explicit decision, `{}` included.

use chaperon_json::{Document, Value};
use chaperon_model::Action;

use super::HOST;
use crate::hooks::{
    Answer, Asking, Call, Decision, Event, Hooks, Input, NATIVE_SHELL, Object, Reply, Stage, Subject, Wire, is_listed,
    member,
};

pub(crate) static HOOKS: Hooks = Hooks {
    // Were the binary removed, every matched tool would be blocked, so only those that we judge are matched.
    wiring: &[Wire::new("PreToolUse", Stage::BeforeTool).matching(
        "^(run_command|send_command_input|manage_task|write_to_file|write_file|replace_file_content|\
         multi_replace_file_content|file_change|code_action|notebook_edit|edit_notebook|view_file|read_file|\
         grep_search|read_url_content|open_browser_url|search_web|browser_.*|execute_browser_javascript|\
         call_mcp_tool|mcp_tool|agency_tool_call|invoke_subagent)$",
    )],
    needs_event_flag: true,
    recognises: |payload| {
        payload.get("toolCall").exists()
            || payload.get("conversationId").exists() && payload.get("workspacePaths").exists()
    },
    read,
    action,
    reply,
    agent_variable: None,
    samples: r#"{"toolCall":{"name":"run_command","args":{"CommandLine":"TEXT"}}}"#,
};

const IDLE_EVENTS: &str = "PostToolUse PreInvocation PostInvocation Stop SessionStart";

const PATH: &str = "TargetFile AbsolutePath Path";

fn read<'a>(payload: Value<'a>, flag: Option<&'a str>) -> Option<Event<'a>> {
    let call = payload.get("toolCall");
    let tool = call.get("name").text();
    let name = flag.unwrap_or("PreToolUse");
    let subject = match name {
        "PreToolUse" => Subject::Action(HOST.action(tool.as_ref()?, call.get("args"))),
        name if is_listed(IDLE_EVENTS, name) => Subject::Nothing,
        _ => return None,
    };
    Some(Event {
        tool,
        session: payload.get("conversationId").text(),
        call: Call::exact(payload.get("stepIdx")),
        // The hook itself runs in the folder of the hooks file.
        cwd: payload.get("workspacePaths").items().next().and_then(Value::text),
        asking: Asking::DialogOrRefusal,
        ..Event::new(&HOST, name.into(), subject)
    })
}

/// Transcripts may hold every argument as JSON inside a string.
fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    let mut object = Object::default();
    for (key, value) in input.0.entries() {
        let Some(json) = value.text().filter(|text| is_encoded(text)) else { return plain_action(tool, input) };
        object = object.json(&String::from_utf8_lossy(key.escaped()?), &json);
    }
    let decoded = object.finish();
    plain_action(tool, Input(Document::parse(decoded.as_bytes()).root())).or_else(|| plain_action(tool, input))
}

fn is_encoded(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

fn plain_action(tool: &str, input: Input<'_>) -> Option<Action> {
    let edit = || input.edit(PATH, "TargetContent", "ReplacementContent");
    match tool {
        "run_command" => input.shell(NATIVE_SHELL, "CommandLine", "Cwd"),
        "send_command_input" | "manage_task" => input.command(NATIVE_SHELL, "Input"),
        "write_to_file" | "write_file" => input.write(PATH, "CodeContent Content").or_else(edit),
        "replace_file_content" | "multi_replace_file_content" => edit(),
        "view_file" | "read_file" => input.read(PATH),
        "grep_search" => input.search("SearchPath"),
        "read_url_content" | "open_browser_url" => input.fetch("Url"),
        "search_web" => input.web_search(),
        "invoke_subagent" => input.task("Prompt Task"),
        "call_mcp_tool" | "mcp_tool" => {
            let arguments = Some(member(input.0, "Arguments Args")).filter(|value| value.exists());
            Some(arguments.map_or(input, Input).mcp(input.text("ServerName Server"), input.text("ToolName Tool")?))
        }
        _ if tool.starts_with("browser_") => input.fetch_mentioned(),
        _ => None,
    }
}

fn reply(event: &Event<'_>, answer: Answer<'_>) -> Reply {
    if is_listed(IDLE_EVENTS, &event.name) {
        return Reply { stdout: "{}\n".to_owned(), ..Reply::default() };
    }
    let object = match answer.decision {
        // Here `allow` hands over to the host's own policy; the grant is called `auto_approve`.
        Decision::Pass | Decision::Replace { .. } => Object::default().text("decision", "allow"),
        // A plain `ask` is skipped once the user has chosen "always allow".
        Decision::Ask(reason) => Object::decision("force_ask", reason),
        Decision::Deny(reason) => Object::decision("deny", reason),
    };
    object.reply()
}
