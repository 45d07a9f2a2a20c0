//! The protocol between the guard and our own shims, for hosts that load plugins and have no command hooks.
//!
//! A shim runs `chaperon guard --agent ID` with one object on its input:
//!
//! | Key | Value |
//! |---|---|
//! | `chaperon_shim` | the host's id |
//! | `event` | `prompt`, `tool_call` or `tool_result` |
//! | `session_id`, `call_id`, `cwd` | strings, where known |
//! | `prompt` | the text |
//! | `tool`, `input` | the host's own tool name and arguments |
//! | `result` | any JSON |
//! | `can_ask` | true if the shim can show a dialog |
//!
//! The guard exits 0 and prints nothing, or one object with any of: `decision` (`ask` or `deny`) and `reason`; `result`
//! (the replacement, of the same shape) and `note` (to add to it for the model); `notice` (a warning for the user).

use chaperon_json::Value;

use super::{Answer, Asking, Call, Decision, Event, Object, Reply, Stage, Subject, WITHHELD, Wire};
use crate::Host;

pub(crate) static WIRING: &[Wire] = &[
    Wire::new("prompt", Stage::Prompt),
    Wire::new("tool_call", Stage::BeforeTool),
    Wire::new("tool_result", Stage::AfterTool),
];

pub(crate) const SAMPLES: &str = r#"{"event":"prompt","prompt":"TEXT"}
{"event":"tool_call","tool":"bash","input":{"command":"TEXT"}}
{"event":"tool_result","tool":"bash","result":"TEXT"}"#;

pub(crate) fn is_from(host: &Host, payload: Value<'_>) -> bool {
    payload.get("chaperon_shim").is(host.id)
}

pub(crate) fn read<'a>(host: &'static Host, payload: Value<'a>) -> Option<Event<'a>> {
    let name = payload.get("event").text()?;
    let tool = payload.get("tool").text();
    let subject = match &*name {
        "prompt" => Subject::prompt(payload.get("prompt"))?,
        "tool_call" => Subject::Action(host.action(tool.as_ref()?, payload.get("input"))),
        "tool_result" => Subject::Result(payload.get("result")),
        _ => return None,
    };
    Some(Event {
        tool,
        session: payload.get("session_id").text(),
        call: Call::exact(payload.get("call_id")),
        cwd: payload.get("cwd").text(),
        asking: if payload.get("can_ask").scalar() == Some(true) { Asking::Dialog } else { Asking::Impossible },
        ..Event::new(host, name, subject)
    })
}

pub(crate) fn reply(_: &Event<'_>, answer: Answer<'_>) -> Reply {
    let object = match answer.decision {
        Decision::Pass => Object::default(),
        Decision::Ask(reason) => Object::decision("ask", reason),
        // A shim puts a replacement's members in place, and a withheld result has none.
        Decision::Deny(reason) | Decision::Replace { json: WITHHELD, note: reason } => Object::decision("deny", reason),
        Decision::Replace { json, note } => Object::default().json("result", json).text("note", note),
    };
    object.text("notice", answer.notice).reply()
}
