//! Where Pi stores its sessions, and how to read them.

use chaperon_json::Value;

use crate::files::Machine;
use crate::sessions::{Format, Layout, Sessions, Shape, Sink, Store, Tokens, word};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

static SESSION: Shape = Shape::new(read).marked(r#""toolCall" "bashExecution" "cwd""#);

fn stores(machine: &Machine) -> Vec<Store> {
    let transcripts = Layout::transcript("**/*.jsonl", Format::Lines(&SESSION));
    let agents = machine.moved("PI_CODING_AGENT_DIR", ".pi/agent");
    let roots = agents.iter().map(|agent| agent.join("sessions")).collect();
    vec![
        Store { roots, layouts: vec![transcripts, Layout::unknown("**")] },
        Store { roots: Vec::from_iter(machine.variable("PI_CODING_AGENT_SESSION_DIR")), layouts: vec![transcripts] },
    ]
}

/// Entries form a tree. They are read in the order written, abandoned branches included.
fn read(record: Value<'_>, sink: &mut Sink<'_>) {
    sink.time(record.get("timestamp"));
    match word(record.get("type")) {
        b"session" => {
            sink.session(record.get("id"));
            sink.directory(record.get("cwd"));
        }
        b"message" => read_message(record.get("id"), record.get("message"), sink),
        b"compaction" | b"branch_summary" => sink.context(record.get("summary")),
        _ => {}
    }
}

fn read_message(id: Value<'_>, message: Value<'_>, sink: &mut Sink<'_>) {
    let content = message.get("content");
    match word(message.get("role")) {
        b"user" => sink.prompt(content),
        b"assistant" => {
            sink.model(message.get("model"));
            for block in content.items() {
                sink.thinking(block.get("thinking"));
                sink.reply(block.get("text"));
                sink.call(block.get("id"), block.get("name"), block.get("arguments"));
            }
            sink.usage(id, Tokens::read(message.get("usage"), ["input", "output", "cacheRead", "cacheWrite"]));
        }
        b"toolResult" => sink.result(message.get("toolCallId"), content),
        b"bashExecution" => {
            sink.command(id, "bash", message.get("command"));
            sink.result(id, message.get("output"));
        }
        _ => sink.context(content),
    }
}
