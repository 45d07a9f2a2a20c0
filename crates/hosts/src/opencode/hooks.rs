//! OpenCode's tools. Its events reach the guard through our plugin.

use chaperon_model::{Action, Dialect};

use super::HOST;
use crate::hooks::{Event, Hooks, Input, is_listed, shim};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: shim::WIRING,
    needs_event_flag: false,
    recognises: |payload| shim::is_from(&HOST, payload),
    read: |payload, _| Some(Event { mcp_separator: Some("_"), ..shim::read(&HOST, payload)? }),
    action,
    reply: shim::reply,
    agent_variable: None,
    samples: shim::SAMPLES,
};

const PATH: &str = "filePath path";

fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    match tool {
        "bash" | "shell" => input.shell(Dialect::Posix, "command", "workdir"),
        "write" => input.write(PATH, "content"),
        "edit" | "multiedit" => input.edit(PATH, "oldString", "newString"),
        "patch" | "apply_patch" => input.patch("patchText"),
        "read" => input.read(PATH),
        "grep" => input.search("path"),
        "webfetch" => input.fetch("url"),
        "websearch" | "codesearch" => input.web_search(),
        "task" | "subagent" => input.task("prompt"),
        _ if is_listed("plan_enter plan_exit", tool) => None,
        _ => input.joined_mcp(tool, "_"),
    }
}
