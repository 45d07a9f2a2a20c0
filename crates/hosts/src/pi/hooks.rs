//! Pi's tools. Its events reach the guard through our extension.

use chaperon_model::{Action, Dialect};

use super::HOST;
use crate::hooks::{Hooks, Input, shim};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: shim::WIRING,
    needs_event_flag: false,
    recognises: |payload| shim::is_from(&HOST, payload),
    read: |payload, _| shim::read(&HOST, payload),
    action,
    reply: shim::reply,
    agent_variable: None,
    samples: shim::SAMPLES,
};

fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    match tool {
        "bash" => input.command(Dialect::Posix, "command"),
        "powershell" => input.command(Dialect::PowerShell, "command"),
        "write" => input.write("path", "content"),
        "edit" => input.edit("path", "oldText", "newText"),
        "read" => input.read("path"),
        "grep" => input.search("path"),
        _ => None,
    }
}
