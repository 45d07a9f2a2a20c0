//! Where Kimi Code stores its sessions, and how to read them.

use std::path::Path;

use chaperon_json::{Document, Value};
use chaperon_model::Route;

use crate::files::Machine;
use crate::sessions::{ANY_JSON, Format, Layout, Project, Sessions, Shape, Sink, Store, Tokens, word};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

static WIRE: Shape = Shape::new(read).marked(r#""tool.call" "ToolCall""#);

fn stores(machine: &Machine) -> Vec<Store> {
    let layouts = [
        Layout::transcript("sessions/*/{session}/agents/main/wire.jsonl", Format::Lines(&WIRE)),
        Layout::subagent("sessions/*/{session}/agents/*/wire.jsonl", Format::Lines(&WIRE)),
        Layout::transcript("sessions/*/{session}/wire.jsonl", Format::Lines(&WIRE)),
        Layout::text("sessions/*/{session}/**/output.log", Route::CommandOutput),
        Layout::side("sessions/*/{session}/**/*.json", Format::Document(&ANY_JSON), Route::Stored),
        Layout::unknown("sessions/*/{session}/**"),
        Layout::side("user-history/*.jsonl", Format::Lines(&ANY_JSON), Route::Prompt),
    ];
    let mut roots = machine.moved("KIMI_CODE_HOME", ".kimi-code");
    roots.push(machine.home.join(".kimi"));
    vec![Store { roots, layouts: layouts.map(|layout| layout.in_project(project)).into() }]
}

fn project(root: &Path, _: &[&str]) -> Option<Project> {
    let read = |text: &str| {
        let pair = |line: &str| {
            let document = Document::parse(line.as_bytes());
            let [session, directory] = ["sessionId", "workDir"].map(|key| document.root().get(key).text());
            Some((session?.into_owned(), directory?.into_owned()))
        };
        text.lines().filter_map(pair).collect()
    };
    Some(Project::Listed { file: root.join("session_index.jsonl"), read })
}

fn read(record: Value<'_>, sink: &mut Sink<'_>) {
    sink.time(record.get("time"));
    let event = record.get("event");
    match (word(record.get("type")), word(event.get("type"))) {
        (b"turn.prompt", _) => sink.prompt(record.get("input")),
        (b"context.append_message", _) => sink.copies().prompt(record.get("message")),
        (_, b"content.part") => read_part(event.get("part"), sink),
        (_, b"tool.call") => sink.call(event.get("toolCallId"), event.get("name"), event.get("args")),
        (_, b"tool.result") => sink.result(event.get("toolCallId"), event.get("result").get("output")),
        (b"usage.record", _) => {
            sink.model(record.get("model"));
            let keys = ["inputOther", "output", "inputCacheRead", "inputCacheCreation"];
            sink.usage(record.get(""), Tokens::read(record.get("usage"), keys));
        }
        _ => read_python_cli(record, sink),
    }
}

/// The records of the earlier CLI, in `~/.kimi`.
fn read_python_cli(record: Value<'_>, sink: &mut Sink<'_>) {
    let payload = record.get("message").get("payload");
    if payload.exists() {
        sink.time(record.get("timestamp"));
    }
    match word(record.get("message").get("type")) {
        b"TurnBegin" => sink.prompt(payload.get("user_input")),
        b"ContentPart" => read_part(payload, sink),
        b"ToolCall" => {
            let function = payload.get("function");
            sink.call(payload.get("id"), function.get("name"), function.get("arguments"));
        }
        b"ToolResult" => sink.result(payload.get("tool_call_id"), payload.get("return_value").get("output")),
        b"StatusUpdate" => {
            let keys = ["input_other", "output", "input_cache_read", "input_cache_creation"];
            sink.usage(payload.get("message_id"), Tokens::read(payload.get("token_usage"), keys));
        }
        _ => {}
    }
}

fn read_part(part: Value<'_>, sink: &mut Sink<'_>) {
    sink.thinking(part.get("think"));
    sink.reply(part.get("text"));
}
