//! An action as text for people. Nothing here is masked yet.

use chaperon_model::{Action, Replacement};

/// The part that says most: the command, the path, the first URL, the arguments.
pub(crate) fn gist(action: &Action) -> &str {
    match action {
        Action::Shell { command, .. } => command,
        Action::Write { path, .. } | Action::Edit { path, .. } | Action::Delete { path } | Action::Read { path } => {
            path
        }
        Action::Fetch { urls, text } => urls.first().unwrap_or(text),
        Action::Mcp { arguments: text, .. }
        | Action::Other { input: text, .. }
        | Action::Patch { text }
        | Action::Task { prompt: text }
        | Action::Prompt { text } => text,
    }
}

/// All of the action but its directory. Two actions that read the same are the same for an approval.
pub(crate) fn whole(action: &Action) -> String {
    match action {
        Action::Shell { command, .. } => command.clone(),
        Action::Write { path, content } => format!("Write {path}:\n{content}"),
        Action::Edit { path, replacements } => {
            let marked =
                |mark: &str, text: &str| text.split('\n').flat_map(|line| ["\n", mark, line]).collect::<String>();
            let change =
                |Replacement { old, new }: &Replacement| format!("\n@@{}{}", marked("-", old), marked("+", new));
            format!("Edit {path}:{}", replacements.iter().map(change).collect::<String>())
        }
        Action::Patch { text } => format!("Apply the patch:\n{text}"),
        Action::Delete { path } => format!("Delete {path}"),
        Action::Read { path } => format!("Read {path}"),
        Action::Fetch { urls, text } => format!("Fetch {}\n{text}", urls.join(" ")),
        Action::Mcp { server, tool, arguments } => {
            format!("Call {tool} of the MCP server {}:\n{arguments}", server.as_deref().unwrap_or("(not named)"))
        }
        Action::Task { prompt } => format!("Start a subagent:\n{prompt}"),
        Action::Prompt { text } => format!("Send the prompt:\n{text}"),
        Action::Other { tool, input } => format!("Call {tool}:\n{input}"),
    }
}
