//! Where Antigravity stores its sessions, and how to read them.

use chaperon_json::Value;
use chaperon_model::Route;

use crate::files::Machine;
use crate::hooks::member;
use crate::sessions::{Format, Layout, Sessions, Shape, Sink, Store, Tokens, word};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

static TRANSCRIPT: Shape = Shape::new(read).marked(r#""tool_calls""#);
static PROMPTS: Shape = Shape::new(read_prompt);

fn stores(machine: &Machine) -> Vec<Store> {
    let lines = Format::Lines(&TRANSCRIPT);
    let layouts = vec![
        Layout::transcript("brain/{session}/.system_generated/logs/transcript_full.jsonl", lines),
        Layout::transcript("brain/{session}/.system_generated/logs/transcript.jsonl", lines)
            .superseded_by("transcript_full.jsonl"),
        Layout::text("brain/{session}/.system_generated/**", Route::ToolResult),
        Layout::text("brain/{session}/**/*.md", Route::Reply),
        Layout::side("history.jsonl", Format::Lines(&PROMPTS), Route::Prompt),
        Layout::unknown("conversations/{session}.db"),
        Layout::side("conversations/{session}.pb", Format::Encrypted, Route::Stored),
    ];
    let roots = [".gemini/antigravity-cli", ".gemini/antigravity"].map(|root| machine.home.join(root)).into();
    vec![Store { roots, layouts }]
}

/// Calls have no id: a result belongs to the call before it.
fn read(record: Value<'_>, sink: &mut Sink<'_>) {
    if !record.get("step_index").exists() {
        return;
    }
    sink.time(record.get("created_at"));
    let (content, no_id) = (record.get("content"), record.get(""));
    match word(record.get("type")) {
        b"USER_INPUT" => sink.prompt(content),
        b"PLANNER_RESPONSE" => {
            sink.thinking(record.get("thinking"));
            sink.reply(content);
            record.get("tool_calls").items().for_each(|call| sink.call(no_id, call.get("name"), call.get("args")));
            sink.usage(no_id, Tokens::read(record, ["input_tokens", "output_tokens", "cache_read_tokens", ""]));
        }
        _ if record.get("source").is("MODEL") => sink.result(no_id, content),
        _ => sink.context(content),
    }
}

fn read_prompt(record: Value<'_>, sink: &mut Sink<'_>) {
    sink.session(record.get("conversationId"));
    sink.directory(record.get("workspace"));
    sink.time(member(record, "timestamp created_at"));
}
