//! Where Cursor stores its sessions, and how to read them.

use chaperon_json::{Kind, Value};
use chaperon_model::Route;

use crate::claude::sessions::read_content;
use crate::files::Machine;
use crate::hooks::member;
use crate::sessions::{Format, Layout, Sessions, Shape, Sink, Store, Table, Tokens, word};
use crate::vscode::sessions::{old_chats, workspace};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

static TRANSCRIPT: Shape = Shape::new(read).marked(r#""tool_use""#);
static BUBBLE: Shape = Shape::new(read_bubble).marked(r#""toolFormerData""#);
static COMPOSER: Shape = Shape::new(read_composer).marked(r#""toolFormerData""#);
static MESSAGE: Shape = Shape::new(read_message).marked(r#""tool-call""#);
static MESSAGE_COPY: Shape = Shape::new(|message, sink| read_message(message, sink.copies()));

const NEW_STORE: &str = "since version 3.33 Cursor also keeps sessions in an undocumented store, which is not read";

fn stores(machine: &Machine) -> Vec<Store> {
    let agent = vec![
        Layout::subagent("projects/*/agent-transcripts/{session}/subagents/**/*.jsonl", Format::Lines(&TRANSCRIPT)),
        Layout::transcript("projects/*/agent-transcripts/**/{session}.jsonl", Format::Lines(&TRANSCRIPT)),
        Layout::text("projects/*/agent-transcripts/**/{session}.txt", Route::Stored),
        Layout::unknown("projects/*/agent-transcripts/**"),
        Layout::text("projects/*/agent-tools/**", Route::ToolResult),
        Layout::text("projects/*/terminals/**", Route::CommandOutput),
        Layout::transcript("chats/*/{session}/store.db", Format::Database(cli_tables)),
        Layout::transcript("acp-sessions/{session}/store.db", Format::Database(cli_tables)),
        Layout::unknown("chats/*/{session}/**"),
        Layout::unknown("acp-sessions/{session}/**"),
        Layout::text("prompt_history.json", Route::Prompt),
    ];
    let desktop = vec![
        Layout::transcript("User/globalStorage/state.vscdb", Format::Database(desktop_tables)).with_caveat(NEW_STORE),
        Layout::side("User/globalStorage/state.vscdb.backup", Format::Database(desktop_tables), Route::Stored),
        Layout::transcript("User/workspaceStorage/*/state.vscdb", Format::Database(desktop_tables))
            .in_project(workspace),
    ];
    vec![
        Store { roots: vec![machine.home.join(".cursor")], layouts: agent },
        Store { roots: ["Cursor", "Grok Build"].map(|name| machine.application(name)).concat(), layouts: desktop },
    ]
}

fn desktop_tables() -> Vec<Table> {
    // Keys read `kind:chat` or `kind:chat:item`.
    let session = "substr(key, instr(key, ':') + 1, instr(substr(key, instr(key, ':') + 1) || ':', ':') - 1)";
    let rows = |rows| Table { rows, session, ..Table::named("cursorDiskKV") };
    let rest = "NOT (key GLOB 'composerData:*' OR key GLOB 'bubbleId:*' OR key GLOB 'agentKv:*' \
        OR key GLOB 'checkpointId:*' OR key GLOB 'codeBlockDiff:*' OR key GLOB 'composer.content.*')";
    let backups = "key GLOB 'checkpointId:*' OR key GLOB 'codeBlockDiff:*' OR key GLOB 'composer.content.*'";
    vec![
        Table { record: Some(("value", &COMPOSER)), ..rows("key GLOB 'composerData:*'") },
        Table { record: Some(("value", &BUBBLE)), ..rows("key GLOB 'bubbleId:*'") },
        Table { record: Some(("value", &MESSAGE_COPY)), session: "NULL", ..rows("key GLOB 'agentKv:*'") },
        Table { restored: true, route: Route::FileWrite, ..rows(backups) },
        Table { session: "NULL", ..rows(rest) },
        old_chats(),
    ]
}

fn cli_tables() -> Vec<Table> {
    vec![Table { record: Some(("data", &MESSAGE)), ..Table::named("blobs") }]
}

fn read(record: Value<'_>, sink: &mut Sink<'_>) {
    if record.get("role").exists() {
        read_content(record.get("message").get("content"), record.get("role").is("user"), sink);
    }
}

fn read_composer(chat: Value<'_>, sink: &mut Sink<'_>) {
    sink.time(chat.get("createdAt"));
    chat.get("conversation").items().for_each(|bubble| read_bubble(bubble, sink));
}

fn read_bubble(bubble: Value<'_>, sink: &mut Sink<'_>) {
    sink.time(bubble.get("createdAt"));
    sink.model(bubble.get("modelInfo").get("modelName"));
    if let Some(folder) = bubble.get("workspaceUris").items().next() {
        sink.directory(folder);
    }
    sink.thinking(bubble.get("thinking").get("text"));
    if bubble.get("type").scalar() == Some(1) {
        sink.prompt(bubble.get("text"))
    } else {
        sink.reply(bubble.get("text"))
    }
    let tool = bubble.get("toolFormerData");
    let (arguments, parameters) = (tool.get("rawArgs"), tool.get("params"));
    let input = if word(arguments).len() > "{}".len() { arguments } else { parameters };
    sink.call(tool.get("toolCallId"), tool.get("name"), input);
    sink.result(tool.get("toolCallId"), tool.get("result"));
    let tokens = Tokens::read(bubble.get("tokenCount"), ["inputTokens", "outputTokens", "", ""]);
    sink.usage(bubble.get("bubbleId"), tokens);
    sink.copies().prompt(bubble.get("richText"));
}

fn read_message<'a>(message: Value<'_>, sink: &mut Sink<'a>) {
    let text: fn(&mut Sink<'a>, Value<'_>) = match word(message.get("role")) {
        b"user" => Sink::prompt,
        b"assistant" => Sink::reply,
        _ => Sink::context,
    };
    let content = message.get("content");
    if content.kind() != Kind::Array {
        return text(sink, content);
    }
    for part in content.items() {
        match word(part.get("type")) {
            b"text" => text(sink, part.get("text")),
            b"reasoning" => sink.thinking(part.get("text")),
            b"tool-call" => sink.call(part.get("toolCallId"), part.get("toolName"), member(part, "args input")),
            b"tool-result" => sink.result(part.get("toolCallId"), member(part, "result output")),
            _ => {}
        }
    }
}
