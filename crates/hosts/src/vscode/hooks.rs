//! The hook events and replies of Copilot in VS Code, which have Claude Code's shape.

use chaperon_json::Value;
use chaperon_model::{Action, Replacement};

use super::HOST;
use crate::claude::hooks::{envelope, permission};
use crate::hooks::{
    Answer, Asking, Decision, Event, Hooks, Input, NATIVE_SHELL, Object, Reply, Stage, Wire, is_listed, member,
};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: &[
        Wire::new("UserPromptSubmit", Stage::Prompt),
        Wire::new("PreToolUse", Stage::BeforeTool),
        Wire::new("PostToolUse", Stage::AfterTool),
    ],
    needs_event_flag: false,
    recognises,
    read,
    action,
    reply,
    agent_variable: None,
    samples: r#"{"hook_event_name":"UserPromptSubmit","prompt":"TEXT"}
{"hook_event_name":"PreToolUse","tool_name":"run_in_terminal","tool_input":{"command":"TEXT"}}"#,
};

/// The tools that no other host with this envelope has.
const OWN_TOOLS: &str = "run_in_terminal create_and_run_task create_file replace_string_in_file \
    multi_replace_string_in_file insert_edit_into_file read_file fetch_webpage";

fn recognises(payload: Value<'_>) -> bool {
    let name = member(payload, "hook_event_name hookEventName").text();
    let has_own_tool = || payload.get("tool_name").text().is_some_and(|tool| is_listed(OWN_TOOLS, &tool));
    let has_own_fields =
        || payload.get("timestamp").exists() && member(payload, "transcript_path tool_use_id hookEventName").exists();
    name.is_some_and(|name| is_listed("UserPromptSubmit PreToolUse PostToolUse", &name))
        && !member(payload, "prompt_id turn_id").exists()
        && (has_own_fields() || has_own_tool())
}

fn read<'a>(payload: Value<'a>, _: Option<&'a str>) -> Option<Event<'a>> {
    let event = envelope(&HOST, payload)?;
    let can_intervene = event.stage() != Stage::AfterTool;
    Some(Event { asking: Asking::Dialog, can_intervene, mcp_separator: Some("_"), ..event })
}

fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    match tool {
        "run_in_terminal" | "send_to_terminal" => input.command(NATIVE_SHELL, "command"),
        "create_and_run_task" => task_command(Input(input.0.get("task"))),
        "create_file" => input.write("filePath", "content"),
        "replace_string_in_file" | "insert_edit_into_file" => input.edit("filePath", "oldString", "newString code"),
        "edit_notebook_file" => input.edit("filePath", "oldCode", "newCode"),
        "multi_replace_string_in_file" => Some(replacements_as_patch(input)),
        "apply_patch" => input.patch("input"),
        "read_file" => input.read("filePath"),
        "grep_search" => input.search("includePattern"),
        "fetch_webpage" => input.fetch("urls"),
        "runSubagent" => input.task("prompt"),
        _ => match tool.strip_prefix("mcp_") {
            Some(name) => input.joined_mcp(name, "_"),
            // An agent of VS Code's may be Claude Code itself.
            None => crate::claude::hooks::action(tool, input),
        },
    }
}

/// A task's `command` is shell text, and its `args` are words.
fn task_command(task: Input<'_>) -> Option<Action> {
    let arguments = match task.shell(NATIVE_SHELL, "args", "cwd") {
        Some(Action::Shell { command, .. }) => command,
        _ => String::new(),
    };
    let command = format!("{} {arguments}", task.text("command")?);
    Some(Action::Shell { command, dialect: NATIVE_SHELL, directory: None })
}

/// One call may change several files, which only a patch can express.
fn replacements_as_patch(input: Input<'_>) -> Action {
    let mut text = "*** Begin Patch\n".to_owned();
    for change in input.0.get("replacements").items() {
        let Some(Action::Edit { path, replacements }) = Input(change).edit("filePath", "oldString", "newString") else {
            continue;
        };
        text.extend(["*** Update File: ", &path, "\n@@\n"]);
        for Replacement { old, new } in &replacements {
            text.extend(old.lines().flat_map(|line| ["-", line, "\n"]));
            text.extend(new.lines().flat_map(|line| ["+", line, "\n"]));
        }
    }
    Action::Patch { text: text + "*** End Patch\n" }
}

fn reply(event: &Event<'_>, answer: Answer<'_>) -> Reply {
    let object = match answer.decision {
        Decision::Pass | Decision::Replace { .. } => Object::default(),
        Decision::Ask(reason) | Decision::Deny(reason) if event.stage() == Stage::Prompt => {
            Object::decision("block", reason).json("continue", "false").text("stopReason", reason)
        }
        Decision::Ask(reason) => permission(Object::default(), "ask", reason),
        Decision::Deny(reason) => permission(Object::default(), "deny", reason),
    };
    object.text("systemMessage", answer.notice).reply()
}
