//! Where OpenCode stores its sessions, and how to read them.

use chaperon_json::Value;
use chaperon_model::Route;

use crate::files::Machine;
use crate::hooks::member;
use crate::sessions::{ANY_JSON, Format, Layout, Sessions, Shape, Sink, Store, Table, Tokens, word};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

static MESSAGE: Shape = Shape::new(read_message).marked(r#""tool" "command" "cwd""#);
static PART: Shape = Shape::new(read_part).marked(r#""tool""#);

fn stores(machine: &Machine) -> Vec<Store> {
    let layouts = vec![
        Layout::transcript("opencode*.db", Format::Database(tables)),
        // Before version 1.2, each message and part was a file.
        Layout::side("storage/message/{session}/*.json", Format::Document(&MESSAGE), Route::Stored),
        Layout::side("storage/part/**/*.json", Format::Document(&PART), Route::Stored),
        Layout::side("storage/session/**/{session}.json", Format::Document(&ANY_JSON), Route::Stored),
        Layout::backup("storage/session_diff/{session}.json", Format::Document(&ANY_JSON)),
        Layout::text("tool-output/**", Route::ToolResult),
    ];
    let roots = machine.moved("XDG_DATA_HOME", ".local/share").iter().map(|data| data.join("opencode")).collect();
    vec![Store { roots, layouts }]
}

/// Version 2 is listed first: a migrated session is in both generations, with the same call ids.
fn tables() -> Vec<Table> {
    let rows = |name, project, tag, shape| Table {
        session: "session_id",
        project,
        time: "time_created",
        tag,
        record: Some(("data", shape)),
        ..Table::named(name)
    };
    let sessions = |name| Table { session: "id", project: "directory", time: "time_created", ..Table::named(name) };
    let v1 = "(SELECT directory FROM session WHERE session.id = session_id)";
    let v2 = "(SELECT directory FROM session_v2 WHERE session_v2.id = session_id)";
    let role = "(SELECT CASE WHEN json_valid(message.data) THEN json_extract(message.data, '$.role') END \
        FROM message WHERE message.id = message_id)";
    vec![
        sessions("session_v2"),
        rows("session_message", v2, "type", &MESSAGE),
        Table { time: "NULL", ..rows("session_part", v2, "NULL", &PART) },
        sessions("session"),
        rows("message", v1, "NULL", &MESSAGE),
        rows("part", v1, role, &PART),
    ]
}

fn read_message(message: Value<'_>, sink: &mut Sink<'_>) {
    sink.time(message.get("time").get("created"));
    sink.directory(message.get("path").get("cwd"));
    sink.model(message.get("modelID"));
    sink.model(message.get("model").get("id"));
    match sink.tag {
        "user" => sink.prompt(message.get("text")),
        "shell" => {
            sink.command(message.get("callID"), "shell", message.get("command"));
            sink.result(message.get("callID"), message.get("output"));
        }
        _ => sink.context(member(message, "text summary")),
    }
    message.get("content").items().for_each(|part| read_part(part, sink));
    let counts = message.get("tokens");
    let Tokens { input, output, .. } = Tokens::read(counts, ["input", "output", "", ""]);
    sink.usage(
        message.get("id"),
        Tokens { input, output, ..Tokens::read(counts.get("cache"), ["", "", "read", "write"]) },
    );
}

fn read_part(part: Value<'_>, sink: &mut Sink<'_>) {
    sink.session(part.get("sessionID"));
    match word(part.get("type")) {
        b"text" if part.get("synthetic").scalar() == Some(true) => sink.context(part.get("text")),
        b"text" if sink.tag == "user" => sink.prompt(part.get("text")),
        b"text" => sink.reply(part.get("text")),
        b"reasoning" => sink.thinking(part.get("text")),
        b"tool" => {
            let (id, state) = (member(part, "callID id"), part.get("state"));
            sink.call(id, member(part, "tool name"), state.get("input"));
            sink.result(id, member(state, "output content error"));
            sink.copy(|sink| sink.result(id, state.get("metadata")));
        }
        _ => {}
    }
}
