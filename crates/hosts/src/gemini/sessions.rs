//! Where Gemini CLI stores its sessions, and how to read them.

use std::path::Path;

use chaperon_json::{Kind, Value};
use chaperon_model::Route;

use crate::files::Machine;
use crate::sessions::{ANY_JSON, Format, Layout, Project, Sessions, Shape, Sink, Store, Tokens, word};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

static CHAT: Shape = Shape::new(read).marked(r#""toolCalls" "sessionId""#).repeating();
static PROMPTS: Shape = Shape::new(read_prompts);

fn stores(machine: &Machine) -> Vec<Store> {
    let layouts = [
        Layout::transcript("tmp/*/chats/*.jsonl", Format::Lines(&CHAT)),
        Layout::transcript("tmp/*/chats/*.json", Format::Document(&CHAT)),
        Layout::subagent("tmp/*/chats/{session}/**/*.jsonl", Format::Lines(&CHAT)),
        Layout::unknown("tmp/*/chats/**"),
        Layout::text("tmp/*/tool-outputs/session-{session}/**", Route::ToolResult),
        Layout::text("tmp/*/tool-outputs/**", Route::ToolResult),
        Layout::side("tmp/*/logs.json", Format::Document(&PROMPTS), Route::Prompt),
        Layout::text("tmp/*/shell_history", Route::Command),
        Layout::backup("tmp/*/checkpoints/**", Format::Document(&ANY_JSON)),
        Layout::side("tmp/*/*.json", Format::Document(&ANY_JSON), Route::Stored),
    ];
    let roots = machine.moved("GEMINI_CLI_HOME", "").iter().map(|home| home.join(".gemini")).collect();
    vec![Store { roots, layouts: layouts.map(|layout| layout.in_project(project)).into() }]
}

fn project(root: &Path, path: &[&str]) -> Option<Project> {
    let file = root.join("tmp").join(path.get(1)?).join(".project_root");
    Some(Project::Listed { file, read: |text| vec![(String::new(), text.trim().to_owned())] })
}

fn read(record: Value<'_>, sink: &mut Sink<'_>) {
    sink.session(record.get("sessionId"));
    sink.time(record.get("startTime"));
    read_message(record, sink);
    // The older format is one document.
    record.get("messages").items().for_each(|message| read_message(message, sink));
    for message in record.get("$set").get("messages").items() {
        read_message(message, sink.copies());
    }
    for update in record.get("$patch").get("updates").items() {
        read_parts(update.get("content"), Sink::context, sink.copies());
    }
}

fn read_message<'a>(message: Value<'_>, sink: &mut Sink<'a>) {
    sink.time(message.get("timestamp"));
    sink.message(message.get("id"));
    match word(message.get("type")) {
        b"user" => {
            let user = |sink: &mut Sink<'a>, text: Value<'_>| sink.user_text(text, &["<session_context>"]);
            read_parts(message.get("content"), user, sink);
        }
        b"gemini" => {
            sink.model(message.get("model"));
            sink.thinking(message.get("thoughts"));
            read_parts(message.get("content"), Sink::reply, sink);
            for call in message.get("toolCalls").items() {
                sink.call(call.get("id"), call.get("name"), call.get("args"));
                read_parts(call.get("result"), Sink::context, sink);
                sink.copy(|sink| sink.result(call.get("id"), call.get("resultDisplay")));
            }
            let mut tokens = Tokens::read(message.get("tokens"), ["input", "output", "cached", ""]);
            tokens.output = tokens.output.saturating_add(message.get("tokens").get("thoughts").scalar().unwrap_or(0));
            sink.usage(message.get("id"), tokens.without_cached_input());
        }
        _ => {}
    }
}

fn read_parts<'a>(content: Value<'_>, text: fn(&mut Sink<'a>, Value<'_>), sink: &mut Sink<'a>) {
    if content.kind() != Kind::Array {
        return text(sink, content);
    }
    for part in content.items() {
        text(sink, part.get("text"));
        let (call, response) = (part.get("functionCall"), part.get("functionResponse"));
        sink.copy(|sink| sink.call(call.get("id"), call.get("name"), call.get("args")));
        sink.result(response.get("id"), response.get("response"));
    }
}

fn read_prompts(list: Value<'_>, sink: &mut Sink<'_>) {
    for prompt in list.items() {
        sink.session(prompt.get("sessionId"));
        sink.time(prompt.get("timestamp"));
        sink.prompt(prompt.get("message"));
    }
}
