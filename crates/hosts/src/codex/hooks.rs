//! Codex CLI's hook events and replies. It ignores a reply that has one key too many, and runs the tool on an ask.

use chaperon_model::Action;

use super::HOST;
use crate::claude::hooks::{envelope, permission};
use crate::hooks::{Answer, Decision, Event, Hooks, Input, NATIVE_SHELL, Object, Reply, Stage, Subject, Wire};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: &[
        Wire::new("UserPromptSubmit", Stage::Prompt),
        Wire::new("PreToolUse", Stage::BeforeTool),
        Wire::new("PostToolUse", Stage::AfterTool),
    ],
    needs_event_flag: false,
    recognises: |payload| payload.get("turn_id").exists(),
    // `cwd` is wherever the model chose to run the command, but the hook itself runs in the session's folder.
    read: |payload, _| Some(Event { root: std::env::current_dir().ok(), ..envelope(&HOST, payload)? }),
    action,
    reply,
    agent_variable: Some("CODEX_THREAD_ID"),
    samples: r#"{"hook_event_name":"UserPromptSubmit","prompt":"TEXT"}
{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"TEXT"}}
{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":"TEXT"}"#,
};

/// Hooks call the shell `Bash`; transcripts have the names that the model used.
fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    match tool {
        "Bash" | "shell" | "shell_command" | "local_shell" | "container.exec" => {
            input.shell(NATIVE_SHELL, "command", "workdir working_directory cwd")
        }
        "exec_command" => input.shell(NATIVE_SHELL, "cmd command", "workdir cwd"),
        "apply_patch" => input.patch("command input"),
        "view_image" => input.read("path"),
        "web_search" => input.web_search(),
        _ if tool.ends_with("spawn_agent") => input.task("message"),
        _ => None,
    }
}

fn reply(event: &Event<'_>, answer: Answer<'_>) -> Reply {
    let object = match answer.decision {
        Decision::Pass => Object::default(),
        Decision::Ask(reason) | Decision::Deny(reason) => match event.subject {
            Subject::Unknown | Subject::Action(Action::Prompt { .. }) => Object::decision("block", reason),
            _ => permission(Object::default(), "deny", reason),
        },
        Decision::Replace { json, note } => Object::block_with_result(json, note),
    };
    object.text("systemMessage", answer.notice).reply()
}
