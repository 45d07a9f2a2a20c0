//! Where VS Code stores its chat sessions, and how to read them.

use std::path::Path;

use chaperon_json::{Document, Value};
use chaperon_model::Route;

use crate::files::Machine;
use crate::hooks::member;
use crate::sessions::{Format, Layout, Project, Sessions, Shape, Sink, Store, Table, Tokens, path_of_url, word};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

static CHAT: Shape = Shape::new(read).marked(r#""toolInvocationSerialized" "toolCalls" "requestId""#).repeating();
static OLD_CHATS: Shape = Shape::new(read_old_chats);

fn stores(machine: &Machine) -> Vec<Store> {
    let (lines, document) = (Format::Lines(&CHAT), Format::Document(&CHAT));
    let events = Format::Lines(&crate::copilot::sessions::EVENTS);
    let layouts = [
        Layout::transcript("User/workspaceStorage/*/chatSessions/{session}.jsonl", lines),
        Layout::transcript("User/workspaceStorage/*/chatSessions/{session}.json", document),
        Layout::transcript("User/globalStorage/*ChatSessions/{session}.jsonl", lines),
        Layout::transcript("User/globalStorage/*ChatSessions/{session}.json", document),
        Layout::unknown("User/workspaceStorage/*/chatSessions/**"),
        Layout::backup("User/workspaceStorage/*/chatEditingSessions/{session}/**", Format::Text),
        Layout::side("User/workspaceStorage/*/GitHub.copilot-chat/transcripts/{session}.jsonl", events, Route::Stored),
        Layout::text("User/workspaceStorage/*/GitHub.copilot-chat/chat-session-resources/**", Route::ToolResult),
    ];
    let mut roots = ["Code", "Code - Insiders", "VSCodium"].map(|name| machine.application(name)).concat();
    roots.push(machine.home.join(".vscode-server/data"));
    vec![Store { roots, layouts: layouts.map(|layout| layout.in_project(workspace)).into() }]
}

/// The folder that a `workspaceStorage` entry belongs to, in VS Code and its forks.
pub(crate) fn workspace(root: &Path, path: &[&str]) -> Option<Project> {
    let ["User", "workspaceStorage", hash, ..] = path else { return None };
    let read = |text: &str| {
        let document = Document::parse(text.as_bytes());
        Vec::from_iter(document.root().get("folder").text().map(|url| (String::new(), path_of_url(&url).into())))
    };
    Some(Project::Listed { file: root.join("User/workspaceStorage").join(hash).join("workspace.json"), read })
}

/// The chats that early forks kept in `ItemTable`. Its other rows hold sign-in tokens.
pub(crate) fn old_chats() -> Table {
    let rows = "key IN ('workbench.panel.aichat.view.aichat.chatdata', 'aiChat.chatdata', 'aiService.prompts', \
        'aiService.generations')";
    Table { rows, record: Some(("value", &OLD_CHATS)), ..Table::named("ItemTable") }
}

fn read_old_chats(chats: Value<'_>, sink: &mut Sink<'_>) {
    for tab in chats.get("tabs").items() {
        sink.session(tab.get("tabId"));
        for bubble in tab.get("bubbles").items() {
            let text = member(bubble, "text rawText");
            if bubble.get("type").is("user") { sink.prompt(text) } else { sink.reply(text) }
        }
    }
}

/// A line sets or extends the value at a path. Each is read where it stands, so what a later one deletes is seen too.
fn read(record: Value<'_>, sink: &mut Sink<'_>) {
    let value = if record.get("kind").exists() { record.get("v") } else { record };
    let mut path = record.get("k").items();
    match [path.next(), path.next(), path.next()].map(|key| key.map(word)) {
        [None, ..] => {
            sink.session(value.get("sessionId"));
            sink.time(value.get("creationDate"));
            value.get("requests").items().for_each(|request| read_request(request, sink));
        }
        [Some(b"requests"), None, _] => value.items().for_each(|request| read_request(request, sink)),
        [Some(b"requests"), _, None] => read_request(value, sink),
        [Some(b"requests"), _, Some(b"response")] => read_response(value, sink),
        [Some(b"requests"), _, Some(b"result")] => read_result(value, sink),
        [Some(b"inputState"), ..] => sink.copies().prompt(value),
        _ => {}
    }
}

fn read_request(request: Value<'_>, sink: &mut Sink<'_>) {
    sink.time(request.get("timestamp"));
    sink.model(request.get("modelId"));
    sink.message(request.get("requestId"));
    sink.prompt(request.get("message").get("text"));
    sink.copy(|sink| sink.prompt(request.get("message").get("parts")));
    read_response(request.get("response"), sink);
    read_result(request.get("result"), sink);
}

/// Only a terminal command is shown here in full; the other calls are read from the result.
fn read_response(items: Value<'_>, sink: &mut Sink<'_>) {
    for item in items.items() {
        match word(item.get("kind")) {
            b"" => sink.reply(item.get("value")),
            b"thinking" => sink.thinking(item.get("value")),
            b"toolInvocationSerialized" => {
                let (id, data) = (item.get("toolCallId"), item.get("toolSpecificData"));
                let command = member(data.get("commandLine"), "userEdited original");
                sink.command(id, "run_in_terminal", if command.exists() { command } else { data.get("command") });
                sink.result(id, data.get("terminalCommandOutput"));
                sink.result(id, item.get("resultDetails").get("output"));
            }
            _ => {}
        }
    }
}

fn read_result(result: Value<'_>, sink: &mut Sink<'_>) {
    let metadata = result.get("metadata");
    sink.model(metadata.get("resolvedModel"));
    for call in metadata.get("toolCallRounds").items().flat_map(|round| round.get("toolCalls").items()) {
        let read = |sink: &mut Sink<'_>| sink.call(call.get("id"), call.get("name"), call.get("arguments"));
        if call.get("name").is("run_in_terminal") { sink.copy(read) } else { read(sink) }
    }
    metadata.get("toolCallResults").entries().for_each(|(id, tree)| sink.result(id, tree));
    sink.usage(metadata.get("responseId"), Tokens::read(metadata, ["promptTokens", "outputTokens", "", ""]));
}
