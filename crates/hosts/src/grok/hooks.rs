//! Grok Build CLI's hook events and replies. Only a tool call can be stopped.

use chaperon_json::Value;
use chaperon_model::Action;

use super::HOST;
use crate::claude::hooks::permission;
use crate::hooks::{
    Answer, Asking, Call, Decision, Event, Hooks, Input, NATIVE_SHELL, Object, Reply, Stage, Subject, Wire, is_listed,
    member,
};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: &[Wire::new("PreToolUse", Stage::BeforeTool)],
    needs_event_flag: false,
    recognises: |payload| {
        payload.get("hookEventName").text().is_some_and(|name| !name.contains(char::is_uppercase))
            || payload.get("workspaceRoot").exists()
    },
    read,
    action,
    reply,
    agent_variable: None,
    samples: r#"{"hookEventName":"pre_tool_use","toolName":"run_terminal_command","toolInput":{"command":"TEXT"}}"#,
};

const IDLE_EVENTS: &str = "session_start session_end stop stop_failure notification permission_denied \
    post_tool_use_failure subagent_start subagent_stop subagent_end pre_compact post_compact";

const PATH: &str = "file_path target_file path filePath";

fn read<'a>(payload: Value<'a>, _: Option<&'a str>) -> Option<Event<'a>> {
    let name = payload.get("hookEventName").text()?;
    let tool = payload.get("toolName").text();
    let subject = match &*name {
        "user_prompt_submit" => Subject::prompt(payload.get("prompt"))?,
        "pre_tool_use" => Subject::Action(HOST.action(tool.as_ref()?, payload.get("toolInput"))),
        "post_tool_use" => Subject::Result(payload.get("toolResult")),
        name if is_listed(IDLE_EVENTS, name) => Subject::Nothing,
        _ => return None,
    };
    let answers_itself = payload.get("permissionMode").is("bypassPermissions");
    Some(Event {
        tool,
        session: payload.get("sessionId").text(),
        call: Call::exact(member(payload, "toolUseId timestamp")),
        cwd: member(payload, "cwd workspaceRoot").text(),
        root: payload.get("workspaceRoot").text().map(|root| root.as_ref().into()),
        // Builds before 1.0.62 take the ask for a denial.
        asking: if answers_itself { Asking::Impossible } else { Asking::DialogOrRefusal },
        can_intervene: name == "pre_tool_use",
        is_cut: payload.get("toolInputTruncated").scalar() == Some(true),
        ..Event::new(&HOST, name, subject)
    })
}

fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    match tool {
        "run_terminal_command" | "run_terminal_cmd" | "monitor" => input.command(NATIVE_SHELL, "command"),
        "search_replace" => input.edit(PATH, "old_string", "new_string"),
        "write" | "write_file" => input.write(PATH, "content"),
        "read_file" => input.read(PATH),
        "grep" => input.search(PATH),
        "web_fetch" => input.fetch("url"),
        "web_search" => input.web_search(),
        "spawn_subagent" => input.task("prompt"),
        _ => input.joined_mcp(tool, "__").or_else(|| crate::claude::hooks::action(tool, input)),
    }
}

fn reply(_: &Event<'_>, answer: Answer<'_>) -> Reply {
    let object = match answer.decision {
        Decision::Pass | Decision::Replace { .. } => Object::default(),
        // The nested decision wins where it is understood.
        Decision::Ask(reason) => permission(Object::decision("deny", reason), "ask", reason),
        Decision::Deny(reason) => Object::decision("deny", reason),
    };
    object.reply()
}
