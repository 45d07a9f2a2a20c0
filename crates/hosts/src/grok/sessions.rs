//! Where Grok Build CLI stores its sessions, and how to read them.

use std::path::Path;

use chaperon_json::Value;
use chaperon_model::Route;

use crate::files::Machine;
use crate::hooks::member;
use crate::sessions::{ANY_JSON, Format, Layout, Project, Sessions, Shape, Sink, Store, Tokens, word};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

static UPDATES: Shape = Shape::new(read_update).marked(r#""tool_call""#).repeating();
static CHAT: Shape = Shape::new(read_chat).marked(r#""tool_calls""#).repeating();

fn stores(machine: &Machine) -> Vec<Store> {
    let sessions = [
        Layout::transcript("sessions/*/{session}/updates.jsonl", Format::Lines(&UPDATES)),
        // Compaction rewrites this one.
        Layout::transcript("sessions/*/{session}/chat_history.jsonl", Format::Lines(&CHAT))
            .superseded_by("updates.jsonl"),
        Layout::side("sessions/*/prompt_history.jsonl", Format::Lines(&ANY_JSON), Route::Prompt),
        Layout::backup("sessions/*/{session}/rewind_points.jsonl", Format::Lines(&ANY_JSON)),
        Layout::side("sessions/*/{session}/*.json", Format::Document(&ANY_JSON), Route::Stored),
        Layout::unknown("sessions/*/{session}/**"),
    ];
    // The format of version 2 is not published.
    let daemon = ["agent-host/**/*.jsonl", "agent-host/**/*.db", "agent-host/**/*.sqlite"].map(Layout::unknown);
    let layouts = sessions.map(|layout| layout.in_project(project)).into_iter().chain(daemon).collect();
    vec![Store { roots: machine.moved("GROK_HOME", ".grok"), layouts }]
}

/// The folder's name is the directory, percent-encoded, unless that would be too long.
fn project(root: &Path, path: &[&str]) -> Option<Project> {
    let folder = path.get(1)?;
    let directory = percent_encoding::percent_decode_str(folder).decode_utf8_lossy();
    if directory.contains(['/', '\\']) {
        return Some(Project::Named(directory.into()));
    }
    let file = root.join("sessions").join(folder).join(".cwd");
    Some(Project::Listed { file, read: |text| vec![(String::new(), text.trim().to_owned())] })
}

fn read_update(record: Value<'_>, sink: &mut Sink<'_>) {
    sink.time(record.get("timestamp"));
    sink.session(record.get("params").get("sessionId"));
    let update = record.get("params").get("update");
    let (id, content) = (update.get("toolCallId"), update.get("content"));
    match word(update.get("sessionUpdate")) {
        b"user_message_chunk" => sink.prompt(content),
        b"agent_message_chunk" => sink.reply(content),
        b"agent_thought_chunk" => sink.thinking(content),
        b"tool_call" if update.get("rawInput").get("command").exists() => {
            sink.call_named(id, "run_terminal_command", update.get("rawInput"));
        }
        b"tool_call" => sink.call(id, member(update, "toolName title"), update.get("rawInput")),
        b"tool_call_update" => {
            sink.result(id, member(update, "content rawOutput"));
            sink.copies().result(id, update.get("rawOutput"));
        }
        b"turn_completed" => {
            for (model, usage) in update.get("usage").get("modelUsage").entries() {
                sink.model(model);
                let tokens = Tokens::read(usage, ["inputTokens", "outputTokens", "cachedReadTokens", ""]);
                sink.usage(update.get("prompt_id"), tokens.without_cached_input());
            }
        }
        _ => {}
    }
}

fn read_chat(record: Value<'_>, sink: &mut Sink<'_>) {
    let content = record.get("content");
    match word(record.get("type")) {
        b"user" if !record.get("synthetic_reason").exists() => sink.prompt(content),
        b"user" | b"system" => sink.context(content),
        b"assistant" => {
            sink.model(record.get("model_id"));
            sink.reply(content);
            for call in record.get("tool_calls").items() {
                sink.call(call.get("id"), call.get("name"), call.get("arguments"));
            }
        }
        b"tool_result" => sink.result(record.get("tool_call_id"), content),
        _ => {}
    }
}
