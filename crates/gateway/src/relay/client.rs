//! Messages from the client.

use chaperon_json::{Document, Kind, Value};

use super::calls::{self, Call};
use super::requests::{Awaited, Stage};
use super::{Line, Relay, salvage_id, too_large};
use crate::rpc;
use crate::wire::{self, Id, Shape};

impl Relay<'_> {
    pub(super) fn read_client_line(&mut self, line: Line<'_>) {
        let Line::Whole(bytes) = line else {
            return self.reject(salvage_id(line), rpc::INVALID_REQUEST, &too_large());
        };
        let bytes = bytes.trim_prefix("\u{feff}".as_bytes()).trim_ascii();
        if bytes.is_empty() {
            return;
        }
        if !std::str::from_utf8(bytes).is_ok_and(wire::is_json) {
            return self.reject(None, rpc::PARSE_ERROR, "it is not JSON in UTF-8");
        }
        let document = Document::parse(bytes);
        let root = document.root();
        if root.kind() != Kind::Array {
            self.read_client_message(root);
        } else if !self.handshake.has_batches() {
            self.reject(None, rpc::INVALID_REQUEST, "only revision 2025-03-26 has batches");
        } else if root.items().next().is_none() {
            self.reject(None, rpc::INVALID_REQUEST, "it is an empty batch");
        } else {
            self.requests.begin_batch();
            root.items().for_each(|message| self.read_client_message(message));
            self.requests.end_batch(&mut self.outbox);
        }
    }

    fn read_client_message(&mut self, message: Value<'_>) {
        let checked = wire::refuse_deep_nesting(message).and_then(|()| wire::refuse_duplicate_keys(message));
        match checked.and_then(|()| Shape::of(message)) {
            Ok(Shape::Request(id, method)) => self.client_request(id, &method, message),
            Ok(Shape::Notification(method)) => self.client_notification(&method, message),
            Ok(Shape::Response(id)) => self.client_response(&id, message),
            Err(cause) => self.reject(Id::of(message.get("id")), rpc::INVALID_REQUEST, cause),
        }
    }

    /// An error under the id of an open request, in either direction, would pass for that request's answer.
    fn reject(&mut self, id: Option<Id>, code: i32, cause: &str) {
        let is_taken =
            |id: &Id| self.requests.is_open(id) || self.server_requests.contains(id) || self.questions.contains_key(id);
        let id = id.filter(|id| !is_taken(id));
        self.note_refusal("message", &format!("a message from the client was refused: {cause}"));
        let error = rpc::error(id.as_ref(), code, &format!("Chaperon did not pass this message on: {cause}."));
        self.requests.reject(&error, &mut self.outbox);
    }

    fn client_request(&mut self, id: Id, method: &str, message: Value<'_>) {
        if self.requests.is_open(&id) {
            return self.reject(None, rpc::INVALID_REQUEST, "its id belongs to a request that is still open");
        }
        self.requests.admit(id.clone());
        if let Some(cause) = self.gone.clone() {
            return self.fail(&id, rpc::INTERNAL_ERROR, &cause);
        }
        if let Some(judged) = calls::judged_method(method) {
            return match Call::new(id.clone(), judged, message, self.handshake.can_ask()) {
                Ok(call) => self.receive_call(call),
                Err(cause) => {
                    self.note_refusal(judged, cause);
                    self.fail(&id, rpc::INVALID_PARAMS, &format!("Chaperon did not pass this call on: {cause}."));
                }
            };
        }
        let params = message.get("params");
        let awaited = match method {
            "initialize" => {
                self.handshake.shows_forms = rpc::shows_forms(params.get("capabilities"));
                Awaited::Handshake
            }
            "server/discover" => Awaited::Discovery,
            "tools/list" => Awaited::Tools(params.get("cursor").text().map(String::from)),
            _ => Awaited::Other(method.to_owned()),
        };
        self.requests.advance(&id, Stage::Forwarded(awaited));
        self.outbox.tell_server(&wire::rewrite(message));
    }

    fn client_notification(&mut self, method: &str, message: Value<'_>) {
        if let Some(judged) = calls::judged_method(method) {
            return self.note_refusal(judged, "the call has no id");
        }
        if method == "notifications/cancelled" && !self.cancel(message.get("params").get("requestId")) {
            return;
        }
        self.outbox.tell_server(&wire::rewrite(message));
    }

    /// Says whether the server has the request, and so must hear of it.
    fn cancel(&mut self, id: Value<'_>) -> bool {
        let Some(id) = Id::of(id) else { return false };
        match self.requests.withdraw(&id, &mut self.outbox) {
            Some(Stage::Forwarded(_)) => return true,
            Some(Stage::Asking(prompt)) => self.cancel_question(&prompt),
            Some(Stage::Judging) => self.cancel_waiting_call(&id),
            None => {}
        }
        false
    }

    fn client_response(&mut self, id: &Id, message: Value<'_>) {
        if self.server_requests.remove(id) {
            self.outbox.tell_server(&wire::rewrite(message));
        } else {
            self.answer_question(id, message.get("result"));
        }
    }
}
