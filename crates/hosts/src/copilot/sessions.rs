//! Where Copilot CLI stores its sessions, and how to read them.

use chaperon_json::Value;
use chaperon_model::Route;

use crate::files::Machine;
use crate::hooks::member;
use crate::sessions::{ANY_JSON, Format, Layout, Sessions, Shape, Sink, Store, Table, Tokens, word};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

pub(crate) static EVENTS: Shape = Shape::new(read).marked(r#""tool.execution_start" "context""#);

fn stores(machine: &Machine) -> Vec<Store> {
    let json = Format::Document(&ANY_JSON);
    let layouts = vec![
        Layout::transcript("session-state/{session}/events.jsonl", Format::Lines(&EVENTS)),
        Layout::transcript("session-state/{session}.jsonl", Format::Lines(&EVENTS)),
        Layout::text("session-state/{session}/workspace.yaml", Route::Prompt),
        Layout::side("session-state/{session}/rewind-file-snapshots/index.json", json, Route::Prompt),
        Layout::backup("session-state/{session}/rewind-file-snapshots/**", Format::Text),
        Layout::backup("session-state/{session}/rewind-snapshots/**", Format::Text),
        Layout::text("session-state/{session}/files/paste-*", Route::Prompt),
        Layout::text("session-state/{session}/**/*.md", Route::Reply),
        Layout::unknown("session-state/{session}/**"),
        Layout::side("history-session-state/*.json", json, Route::Stored),
        Layout::side("command-history-state.json", json, Route::Prompt),
        Layout::side("session-store.db", Format::Database(tables), Route::Stored),
        Layout::text("logs/**", Route::Stored),
    ];
    vec![Store { roots: machine.moved("COPILOT_HOME", ".copilot"), layouts }]
}

fn tables() -> Vec<Table> {
    vec![
        Table { session: "id", project: "cwd", time: "created_at", ..Table::named("sessions") },
        Table { session: "session_id", time: "timestamp", ..Table::named("turns") },
        Table { session: "c1", ..Table::named("search_index_content") },
    ]
}

fn read(record: Value<'_>, sink: &mut Sink<'_>) {
    sink.time(record.get("timestamp"));
    let data = record.get("data");
    let id = data.get("toolCallId");
    match word(record.get("type")) {
        b"session.start" | b"session.resume" => {
            sink.session(data.get("sessionId"));
            sink.directory(data.get("context").get("cwd"));
            sink.model(data.get("selectedModel"));
        }
        b"user.message" if record.get("agentId").exists() => sink.context(data.get("content")),
        b"user.message" => {
            sink.prompt(data.get("content"));
            sink.copies().prompt(data.get("transformedContent"));
        }
        b"system.message" => sink.context(data.get("content")),
        b"assistant.reasoning" => sink.thinking(data.get("content")),
        b"assistant.message" => {
            sink.model(data.get("model"));
            sink.reply(data.get("content"));
            for request in data.get("toolRequests").items() {
                sink.copies().call(request.get("toolCallId"), request.get("name"), request.get("arguments"));
            }
        }
        b"tool.execution_start" if data.get("mcpServerName").exists() => {
            sink.mcp_call(id, data.get("mcpServerName"), data.get("mcpToolName"), data.get("arguments"));
        }
        b"tool.execution_start" => sink.call(id, data.get("toolName"), data.get("arguments")),
        b"tool.execution_complete" => {
            sink.result(id, member(member(data, "result error"), "content message"));
            sink.copies().result(id, data.get("result").get("detailedContent"));
        }
        b"session.usage_record" => {
            let usage = data.get("usage");
            sink.model(usage.get("model"));
            let tokens = Tokens::read(usage, ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"]);
            sink.usage(record.get("id"), tokens.without_cached_input());
        }
        b"hook.start" => {
            let input = data.get("input");
            sink.copies().prompt(member(input, "prompt initialPrompt"));
            sink.result(id, member(input, "toolResult tool_result"));
        }
        _ => {}
    }
}
