//! Where Claude Code stores its sessions, and how to read them.

use std::path::PathBuf;

use chaperon_json::{Kind, Value};
use chaperon_model::Route;

use crate::files::Machine;
use crate::hooks::member;
use crate::sessions::{ANY_JSON, Format, Layout, Sessions, Shape, Sink, Store, Tokens, word};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

pub(crate) static TRANSCRIPT: Shape = Shape::new(read).marked(r#""tool_use""#);
static PROMPTS: Shape = Shape::new(read_prompt);

pub(crate) fn roots(machine: &Machine) -> Vec<PathBuf> {
    [machine.moved("CLAUDE_CONFIG_DIR", ".claude"), vec![machine.home.join(".config/claude")]].concat()
}

/// `backups/` is left out: it holds copies of `.claude.json`, which can hold the key that the host signs in with.
fn stores(machine: &Machine) -> Vec<Store> {
    let layouts = vec![
        Layout::subagent("projects/*/agent-*.jsonl", Format::Lines(&TRANSCRIPT)),
        Layout::transcript("projects/*/{session}.jsonl", Format::Lines(&TRANSCRIPT)),
        Layout::text("projects/*/memory/**", Route::FileWrite),
        Layout::subagent("projects/*/{session}/subagents/**/*.jsonl", Format::Lines(&TRANSCRIPT)),
        Layout::text("projects/*/{session}/tool-results/**", Route::ToolResult),
        Layout::side("projects/*/{session}/**/*.json", Format::Document(&ANY_JSON), Route::Stored),
        Layout::side("projects/*/*.json", Format::Document(&ANY_JSON), Route::Stored),
        Layout::unknown("projects/**"),
        Layout::side("history.jsonl", Format::Lines(&PROMPTS), Route::Prompt),
        Layout::text("paste-cache/**", Route::Prompt),
        Layout::backup("file-history/{session}/**", Format::Text),
        Layout::text("shell-snapshots/**", Route::Environment),
        Layout::text("session-env/{session}/**", Route::Environment),
        Layout::text("debug/{session}.txt", Route::Stored),
        Layout::text("plans/**", Route::Reply),
        Layout::side("todos/*.json", Format::Document(&ANY_JSON), Route::Reply),
        Layout::side("tasks/*/*.json", Format::Document(&ANY_JSON), Route::Reply),
    ];
    vec![Store { roots: roots(machine), layouts }]
}

fn read(record: Value<'_>, sink: &mut Sink<'_>) {
    sink.session(record.get("sessionId"));
    sink.directory(record.get("cwd"));
    sink.time(record.get("timestamp"));
    let message = record.get("message");
    match word(record.get("type")) {
        b"user" => {
            let is_hosts = ["isMeta", "isCompactSummary"].iter().any(|key| record.get(key).scalar() == Some(true));
            if is_hosts {
                sink.context(message.get("content"))
            } else {
                read_content(message.get("content"), true, sink)
            }
            let call = message.get("content").items().next().unwrap_or(message).get("tool_use_id");
            sink.copies().result(call, record.get("toolUseResult"));
        }
        b"assistant" => {
            sink.model(message.get("model"));
            read_content(message.get("content"), false, sink);
            let keys = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
            sink.usage(message.get("id"), Tokens::read(message.get("usage"), keys));
        }
        b"attachment" => {
            let attachment = record.get("attachment");
            match word(attachment.get("type")) {
                b"queued_command" => sink.prompt(attachment.get("prompt")),
                b"file" | b"edited_text_file" | b"nested_memory" => {
                    sink.attached_file(member(attachment, "content snippet"));
                    sink.copies().attached_file(record.get("rendered"));
                }
                _ => {}
            }
        }
        b"api-request-blob" => read_content(message.get("content"), message.get("role").is("user"), sink.copies()),
        b"call-started" => sink.copies().call(record.get("toolUseId"), record.get("name"), record.get("input")),
        b"queue-operation" => sink.copies().prompt(record.get("content")),
        b"last-prompt" => sink.copies().prompt(record.get("lastPrompt")),
        _ => {}
    }
}

/// Reads the content of a message in the shape of Anthropic's Messages API.
pub(crate) fn read_content(content: Value<'_>, is_users: bool, sink: &mut Sink<'_>) {
    const HOST_TAGS: [&str; 3] = ["<system-reminder>", "<local-command-", "<task-notification>"];
    let text = |text, sink: &mut Sink<'_>| if is_users { sink.user_text(text, &HOST_TAGS) } else { sink.reply(text) };
    if content.kind() != Kind::Array {
        return text(content, sink);
    }
    for block in content.items() {
        match word(block.get("type")) {
            b"text" => text(block.get("text"), sink),
            b"thinking" => sink.thinking(block.get("thinking")),
            b"tool_use" => sink.call(block.get("id"), block.get("name"), block.get("input")),
            b"tool_result" => sink.result(block.get("tool_use_id"), block.get("content")),
            _ => {}
        }
    }
}

fn read_prompt(record: Value<'_>, sink: &mut Sink<'_>) {
    sink.session(record.get("sessionId"));
    sink.directory(record.get("project"));
    sink.time(record.get("timestamp"));
}
