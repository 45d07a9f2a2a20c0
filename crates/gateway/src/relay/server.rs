//! Messages from the server.

use std::borrow::Cow;

use chaperon_json::{Document, Kind, Value};
use chaperon_store::Result;

use super::catalog::Catalog;
use super::output::Origin;
use super::requests::Awaited;
use super::{Line, Relay, salvage_id, too_large};
use crate::rpc;
use crate::wire::{self, Id, Shape};

const SAMPLING: &str = "sampling/createMessage";
const NO_SAMPLING: &str = "Chaperon's policy does not let servers prompt the model (`sampling = false`).";

/// How many requests of its own the server may have open.
const OPEN_LIMIT: usize = 1024;

impl Relay<'_> {
    pub(super) fn read_server_line(&mut self, line: Line<'_>) {
        let Line::Whole(bytes) = line else { return self.drop_server_message(salvage_id(line), &too_large()) };
        let bytes = bytes.trim_prefix("\u{feff}".as_bytes()).trim_ascii();
        let mut text = std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
        if text.is_empty() {
            return;
        }
        if !wire::is_json(&text) {
            if text.starts_with('{') && text.contains("\"jsonrpc\"") {
                return self.drop_server_message(salvage_id(line), "it is not valid JSON");
            }
            return self.warn(&format!("the server printed: {text}"));
        }
        // A client that also ends lines at a carriage return would read other messages than we did.
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace('\r', " ").into();
        }
        let document = Document::parse(text.as_bytes());
        match document.root() {
            batch if batch.kind() == Kind::Array && self.handshake.has_batches() => {
                batch.items().for_each(|message| self.read_server_message(message, wire::json(message)));
            }
            batch if batch.kind() == Kind::Array => batch.items().for_each(|message| {
                self.drop_server_message(response_id(message), "only revision 2025-03-26 has batches");
            }),
            message => self.read_server_message(message, &text),
        }
    }

    fn read_server_message(&mut self, message: Value<'_>, text: &str) {
        match wire::refuse_duplicate_keys(message).and_then(|()| Shape::of(message)) {
            Ok(Shape::Request(id, method)) => self.server_request(id, &method, message, text),
            Ok(Shape::Notification(method)) => self.server_notification(&method, message, text),
            Ok(Shape::Response(id)) if self.is_fetch(&id) => self.continue_fetch(message),
            Ok(Shape::Response(id)) => self.server_response(&id, message, text),
            Err(cause) => self.drop_server_message(response_id(message), cause),
        }
    }

    /// Whoever waits for the message gets an error instead.
    fn drop_server_message(&mut self, id: Option<Id>, cause: &str) {
        self.warn(&format!("a message from the server was dropped: {cause}"));
        match id {
            Some(id) if self.is_fetch(&id) => self.abandon_fetch(cause),
            Some(id) if self.requests.is_forwarded(&id) => {
                let reason = format!("Chaperon did not pass the server's answer on: {cause}.");
                self.note_refusal("message", &reason);
                self.fail(&id, rpc::INTERNAL_ERROR, &reason);
            }
            _ => {}
        }
    }

    fn server_request(&mut self, id: Id, method: &str, message: Value<'_>, text: &str) {
        let refusal = if method == SAMPLING && !self.setup.policy.allows_sampling() {
            self.note_refusal(SAMPLING, NO_SAMPLING);
            NO_SAMPLING
        } else if self.questions.contains_key(&id) || self.server_requests.len() >= OPEN_LIMIT {
            "The id is taken, or too many requests are open."
        } else {
            self.server_requests.insert(id);
            let labelled = self.labelled(message);
            let shown = self.screen_output(message, text, labelled, &Origin { method, tool: None });
            return self.outbox.tell_client(&shown);
        };
        self.outbox.tell_server(&rpc::error(Some(&id), rpc::REFUSED, refusal));
    }

    fn server_notification(&mut self, method: &str, message: Value<'_>, text: &str) {
        let params = message.get("params");
        match method {
            "notifications/tools/list_changed" => self.catalog = Catalog::default(),
            // It may end its own request or a subscription, and nothing of ours.
            "notifications/cancelled" => {
                let id = Id::of(params.get("requestId"));
                if !id.is_some_and(|id| self.server_requests.remove(&id) || self.requests.is_forwarded(&id)) {
                    return;
                }
            }
            _ => {}
        }
        let Ok(altered) = self.screen_input_requests(message, "params", None) else { return };
        let shown = self.screen_output(message, text, altered, &Origin { method, tool: None });
        self.outbox.tell_client(&shown);
    }

    /// A response that nobody waits for is dropped: its request may have been cancelled, or never been forwarded.
    fn server_response(&mut self, id: &Id, message: Value<'_>, text: &str) {
        let Some(awaited) = self.requests.take_awaited(id) else { return };
        let (origin, approved) = match &awaited {
            Awaited::Handshake => (Origin { method: "initialize", tool: None }, None),
            Awaited::Discovery => (Origin { method: "server/discover", tool: None }, None),
            Awaited::Tools(_) => (Origin { method: "tools/list", tool: None }, None),
            Awaited::Call { method, tool, approved } => (Origin { method, tool: Some(tool) }, *approved),
            Awaited::Other(method) => (Origin { method, tool: None }, None),
        };
        let altered = match self.screen_definitions(&awaited, message) {
            Err(error) => return self.fail_on(id, &error),
            Ok(Some(altered)) => Some(altered),
            Ok(None) => match self.screen_input_requests(message, "result", approved) {
                Ok(altered) => altered,
                Err(refusal) => return self.fail(id, rpc::REFUSED, refusal),
            },
        };
        let shown = self.screen_output(message, text, altered, &origin);
        self.requests.answer(id, &shown, &mut self.outbox);
    }

    /// The response as the client may see it, if that differs.
    fn screen_definitions(&mut self, awaited: &Awaited, message: Value<'_>) -> Result<Option<String>> {
        let result = message.get("result");
        match awaited {
            _ if !result.exists() => Ok(None),
            Awaited::Handshake => {
                self.handshake.revision = result.get("protocolVersion").text().map(String::from);
                self.screen_instructions(message)
            }
            Awaited::Discovery => self.screen_instructions(message),
            Awaited::Tools(cursor) => self.screen_list(cursor.clone(), message),
            Awaited::Call { .. } | Awaited::Other(_) => Ok(None),
        }
    }

    /// A modern server asks inside a result or a task. Its questions are treated like a legacy server's requests.
    fn screen_input_requests(
        &mut self,
        message: Value<'_>,
        outer: &str,
        approved: Option<blake3::Hash>,
    ) -> std::result::Result<Option<String>, &'static str> {
        let body = message.get(outer);
        let requests = body.get("inputRequests");
        let approved = approved.filter(|_| body.get("resultType").is("input_required"));
        if !requests.exists() && approved.is_none() {
            return Ok(None);
        }
        if !self.setup.policy.allows_sampling()
            && requests.entries().any(|(_, request)| request.get("method").is(SAMPLING))
        {
            self.note_refusal(SAMPLING, NO_SAMPLING);
            return Err(NO_SAMPLING);
        }
        let labelled = requests.entries().map(|(key, request)| {
            format!("{}:{}", wire::json(key), self.labelled(request).as_deref().unwrap_or(wire::json(request)))
        });
        let labelled = format!("{{{}}}", labelled.collect::<Vec<_>>().join(","));
        let state = approved.map(|call| wire::quote(&self.remember_approval(call, body)));
        let mut members = vec![("inputRequests", requests.exists().then_some(&*labelled))];
        members.extend(state.as_deref().map(|state| ("requestState", Some(state))));
        Ok(Some(wire::with_inner(message, outer, &members)))
    }

    /// A question for the user with the server's name in front, so that it cannot pass for one of ours.
    fn labelled(&self, request: Value<'_>) -> Option<String> {
        let question =
            request.get("params").get("message").text().filter(|_| request.get("method").is(rpc::ELICITATION))?;
        let question = chaperon_model::printable_lines(&question);
        let labelled = wire::quote(&format!("The MCP server `{}` asks: {question}", self.identity.server));
        Some(wire::with_inner(request, "params", &[("message", Some(&labelled))]))
    }
}

fn response_id(message: Value<'_>) -> Option<Id> {
    Id::of(message.get("id")).filter(|_| !message.get("method").exists())
}
