//! Kimi Code's hook events and replies. It takes an ask for an allow, and may show the model whatever a hook prints.

use chaperon_json::Value;
use chaperon_model::{Action, Dialect};

use super::HOST;
use crate::claude::hooks::envelope;
use crate::hooks::{Event, Hooks, Input, Stage, Wire};

pub(crate) static HOOKS: Hooks = Hooks {
    wiring: &[Wire::new("UserPromptSubmit", Stage::Prompt), Wire::new("PreToolUse", Stage::BeforeTool)],
    needs_event_flag: false,
    recognises: |payload| payload.get("client_type").is("kimi_code_cli"),
    read,
    action,
    reply: crate::windsurf::hooks::exit_code,
    agent_variable: None,
    samples: r#"{"hook_event_name":"UserPromptSubmit","prompt":[{"type":"text","text":"TEXT"}]}
{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"TEXT"}}"#,
};

const PATH: &str = "path file_path";

fn read<'a>(payload: Value<'a>, _: Option<&'a str>) -> Option<Event<'a>> {
    let event = envelope(&HOST, payload)?;
    Some(Event { can_intervene: event.stage() != Stage::AfterTool, ..event })
}

/// The second names are those of the older CLI, which its transcripts keep.
fn action(tool: &str, input: Input<'_>) -> Option<Action> {
    match tool {
        "Bash" | "Shell" => input.shell(Dialect::Posix, "command", "cwd"),
        "Write" | "WriteFile" => input.write(PATH, "content"),
        "Edit" | "StrReplaceFile" => input.edit(PATH, "old_string old", "new_string new"),
        "Read" | "ReadFile" | "ReadMediaFile" => input.read(PATH),
        "FetchURL" => input.fetch("url"),
        "SearchWeb" => input.web_search(),
        _ => crate::claude::hooks::action(tool, input),
    }
}
