//! Windsurf's hook events and replies. Its only verdict is the exit code.

use chaperon_json::Value;
use chaperon_model::Action;

use super::HOST;
use crate::hooks::{Answer, Call, Decision, Event, Hooks, Input, NATIVE_SHELL, Reply, Stage, Subject, Wire};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: &[
        Wire::new("pre_user_prompt", Stage::Prompt),
        Wire::new("pre_run_command", Stage::BeforeTool),
        Wire::new("pre_read_code", Stage::BeforeTool),
        Wire::new("pre_write_code", Stage::BeforeTool),
        Wire::new("pre_mcp_tool_use", Stage::BeforeTool),
    ],
    needs_event_flag: false,
    recognises: |payload| payload.get("agent_action_name").exists(),
    read,
    action,
    reply: exit_code,
    agent_variable: None,
    samples: r#"{"agent_action_name":"pre_user_prompt","tool_info":{"user_prompt":"TEXT"}}
{"agent_action_name":"pre_run_command","tool_info":{"command_line":"TEXT"}}"#,
};

fn read<'a>(payload: Value<'a>, _: Option<&'a str>) -> Option<Event<'a>> {
    let name = payload.get("agent_action_name").text()?;
    let details = payload.get("tool_info");
    let subject = match &*name {
        "pre_user_prompt" => Subject::prompt(details.get("user_prompt"))?,
        name if name.starts_with("post_") => Subject::Nothing,
        name => Subject::Action(action(name.strip_prefix("pre_")?, Input(details))?),
    };
    Some(Event {
        session: payload.get("trajectory_id").text(),
        call: Call::in_turn(payload.get("execution_id")),
        cwd: details.get("cwd").text(),
        ..Event::new(&HOST, name, subject)
    })
}

/// There are no tool names; the event's name stands for one.
fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    match tool {
        "run_command" => input.command(NATIVE_SHELL, "command_line"),
        "read_code" => input.read("file_path"),
        "write_code" => input.edit("file_path", "old_string", "new_string"),
        "mcp_tool_use" => {
            let arguments = Input(input.0.get("mcp_tool_arguments"));
            Some(arguments.mcp(input.text("mcp_server_name"), input.text("mcp_tool_name")?))
        }
        _ => None,
    }
}

/// The reply of a host that can only go on or refuse.
pub(crate) fn exit_code(_: &Event<'_>, answer: Answer<'_>) -> Reply {
    match answer.decision {
        Decision::Pass | Decision::Replace { .. } => Reply::default(),
        Decision::Ask(reason) | Decision::Deny(reason) => Reply::refusal(reason),
    }
}
