//! The messages that the gateway makes up itself.

use chaperon_json::{Kind, Value};
use serde_json::json;

use crate::wire::Id;

pub(crate) const PARSE_ERROR: i32 = -32700;
pub(crate) const INVALID_REQUEST: i32 = -32600;
pub(crate) const INVALID_PARAMS: i32 = -32602;
pub(crate) const INTERNAL_ERROR: i32 = -32603;
/// Ours, and so outside the reserved range: a refusal where the client expects no tool result.
pub(crate) const REFUSED: i32 = 403;

pub(crate) const ELICITATION: &str = "elicitation/create";

/// The key of our question among a result's `inputRequests`.
pub(crate) const QUESTION_KEY: &str = "chaperon_confirm";

/// The prefix of the `_meta` keys that the protocol itself defines.
pub(crate) const META_PREFIX: &str = "io.modelcontextprotocol/";

/// How a connection is opened, and with that, how the user can be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Era {
    /// The four revisions that open with `initialize`.
    Legacy,
    /// From 2026-07-28: each request carries the version and the client's capabilities.
    Modern,
}

impl Era {
    pub(crate) fn of(params: Value<'_>) -> Self {
        let version = params.get("_meta").get("io.modelcontextprotocol/protocolVersion");
        if version.exists() { Self::Modern } else { Self::Legacy }
    }
}

/// Whether a client with these capabilities can show a form. `{}` says so too; `url` alone does not.
pub(crate) fn shows_forms(capabilities: Value<'_>) -> bool {
    let elicitation = capabilities.get("elicitation");
    elicitation.kind() == Kind::Object && (elicitation.get("form").exists() || !elicitation.get("url").exists())
}

/// Only this exact answer approves.
pub(crate) fn approves(answer: Value<'_>) -> bool {
    answer.get("action").is("accept") && answer.get("content").get("approve").raw() == b"true"
}

pub(crate) fn error(id: Option<&Id>, code: i32, message: &str) -> String {
    let id = id.map_or_else(|| "null".to_owned(), Id::to_string);
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{}}}"#, json!({ "code": code, "message": message }))
}

/// A refusal that the model can read.
pub(crate) fn tool_error(id: &Id, era: Era, text: &str) -> String {
    let mut body = json!({ "content": [text_content(text)], "isError": true });
    if era == Era::Modern {
        body["resultType"] = "complete".into();
    }
    result(id, &body)
}

pub(crate) fn text_content(text: &str) -> serde_json::Value {
    json!({ "type": "text", "text": text })
}

/// The legacy way to ask. It leaves `mode` out, which 2025-06-18 does not have.
pub(crate) fn elicitation(id: &Id, question: &str) -> String {
    request(id, ELICITATION, &form(question))
}

/// The modern way to ask: the client calls again with the answer and `state`.
pub(crate) fn input_required(id: &Id, question: &str, state: &str) -> String {
    let mut params = form(question);
    params["mode"] = "form".into();
    let requests = json!({ QUESTION_KEY: { "method": ELICITATION, "params": params } });
    result(id, &json!({ "resultType": "input_required", "inputRequests": requests, "requestState": state }))
}

pub(crate) fn request(id: &Id, method: &str, params: &serde_json::Value) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#)
}

pub(crate) fn cancellation(id: &Id) -> String {
    format!(r#"{{"jsonrpc":"2.0","method":"notifications/cancelled","params":{{"requestId":{id}}}}}"#)
}

pub(crate) const TOOLS_CHANGED: &str = r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#;

fn result(id: &Id, result: &serde_json::Value) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#)
}

fn form(question: &str) -> serde_json::Value {
    let approve = json!({ "type": "boolean", "title": "Run this call", "default": false });
    let schema = json!({ "type": "object", "properties": { "approve": approve }, "required": ["approve"] });
    json!({ "message": question, "requestedSchema": schema })
}
