//! Asks the user about a call: with a form where the client shows one, and through `chaperon approve` anywhere.

use std::time::{Duration, Instant};

use chaperon_json::{Document, Value};
use chaperon_model::{Verdict, printable};
use chaperon_store::approvals::{Approvals, Request, Standing};
use chaperon_store::log::{Outcome, Record};

use super::Relay;
use super::calls::{Call, Ruling};
use super::requests::Stage;
use crate::rpc::{self, Era};
use crate::wire::{self, Id};

/// The most characters that a person is asked to read.
const SHOWN_LIMIT: usize = 10_000;
/// How long a question can be answered.
const LIFETIME: Duration = Duration::from_secs(10 * 60);
/// How many legacy questions may be open, and how many modern ones are remembered.
const OPEN_LIMIT: usize = 64;

/// A legacy question. The call is held here meanwhile.
pub(super) struct Question {
    call: Call,
    ruling: Ruling,
    expires: Instant,
}

/// What a `requestState` of ours stands for. The state is only a random handle, so it cannot be forged or altered.
pub(super) struct Ticket {
    /// The digest of the one call that it is good for.
    call: blake3::Hash,
    expires: Instant,
    /// The server's own `requestState`, as JSON, which ours stands in for.
    server_state: Option<String>,
    purpose: Purpose,
}

enum Purpose {
    /// We asked. `responses` are the `inputResponses` that the call came with.
    Asked { ruling: Box<Ruling>, responses: Option<String> },
    /// The user approved, and then the server asked something. Without this the user would be asked in a loop.
    Approved,
}

impl Relay<'_> {
    /// Takes our own state and answer out of a call that has them, and then judges it.
    pub(super) fn receive_call(&mut self, mut call: Call) {
        if !call.is_continued {
            return self.judge_call(call);
        }
        let message = call.message.clone();
        let document = Document::parse(message.as_bytes());
        let params = document.root().get("params");
        let Some(state) = params.get("requestState").text().filter(|state| state.starts_with(&self.token_prefix()))
        else {
            return self.judge_call(call);
        };
        let restored = |state: Option<&str>, responses: Option<&str>| {
            wire::with_inner(document.root(), "params", &[("requestState", state), ("inputResponses", responses)])
        };
        let ticket =
            self.tickets.remove(&*state).filter(|ticket| ticket.call == call.digest() && self.now < ticket.expires);
        match ticket {
            // Used, expired, or meant for another call: this one starts afresh.
            None => call.message = restored(None, None),
            Some(Ticket { server_state, purpose: Purpose::Approved, .. }) => {
                call.message = restored(server_state.as_deref(), member(params, "inputResponses").as_deref());
                call.is_approved = true;
            }
            Some(Ticket { server_state, purpose: Purpose::Asked { ruling, responses }, .. }) => {
                call.message = restored(server_state.as_deref(), responses.as_deref());
                let answer = params.get("inputResponses").get(rpc::QUESTION_KEY);
                if answer.exists() {
                    return self.act_on_answer(call, &ruling, answer);
                }
            }
        }
        self.judge_call(call);
    }

    pub(super) fn seek_consent(&mut self, call: Call, ruling: Ruling) {
        let Some(request) = self.request_for(&call, &ruling) else {
            let reason =
                format!("it needs the user's approval, and is too large to show (over {SHOWN_LIMIT} characters)");
            let text = format!("Chaperon did not run this call: {reason}. Split it into smaller calls.");
            let ruling = Ruling::new(Verdict::Ask, self.redact(&reason));
            return self.refuse(&call, &self.call_record(&call, &ruling, Outcome::Denied), &text);
        };
        if !call.can_ask || self.questions.len() >= OPEN_LIMIT {
            return self.leave_for_approval(call, &ruling, Outcome::Held);
        }
        let (exact, record) = (self.exact(&call), self.call_record(&call, &ruling, Outcome::Asked));
        match Approvals::new(&self.setup.dirs).take(&request, &exact, None) {
            Ok(true) => return self.forward(call, &ruling, Outcome::Approved),
            Ok(false) => self.note(&record),
            Err(error) => return self.fail_on(&call.id, &error),
        }
        let question = format!(
            "Chaperon: allow this call to the {}?\n\n{}\n\nAsked because: {}",
            printable(&request.origin),
            request.action,
            printable(&request.reason),
        );
        match call.era {
            Era::Legacy => {
                let prompt = Id::text(&self.new_token());
                self.outbox.tell_client(&rpc::elicitation(&prompt, &question));
                self.requests.advance(&call.id, Stage::Asking(prompt.clone()));
                self.questions.insert(prompt, Question { call, ruling, expires: self.now + LIFETIME });
            }
            Era::Modern => {
                let document = Document::parse(call.message.as_bytes());
                let params = document.root().get("params");
                let purpose = Purpose::Asked { ruling: Box::new(ruling), responses: member(params, "inputResponses") };
                let state = self.issue_ticket(call.digest(), member(params, "requestState"), purpose);
                self.requests.answer(&call.id, &rpc::input_required(&call.id, &question, &state), &mut self.outbox);
            }
        }
    }

    /// The state to send in place of the server's, when it needs more input for a call that the user approved.
    pub(super) fn remember_approval(&mut self, call: blake3::Hash, result: Value<'_>) -> String {
        self.issue_ticket(call, member(result, "requestState"), Purpose::Approved)
    }

    fn issue_ticket(&mut self, call: blake3::Hash, server_state: Option<String>, purpose: Purpose) -> String {
        if self.tickets.len() >= OPEN_LIMIT {
            let oldest = self.tickets.iter().min_by_key(|(_, ticket)| ticket.expires).map(|(state, _)| state.clone());
            self.tickets.remove(&oldest.unwrap_or_default());
        }
        let state = self.new_token();
        self.tickets.insert(state.clone(), Ticket { call, expires: self.now + LIFETIME, server_state, purpose });
        state
    }

    /// Takes the client's response to a legacy question. One that nobody waits for is dropped.
    pub(super) fn answer_question(&mut self, prompt: &Id, answer: Value<'_>) {
        if let Some(Question { call, ruling, .. }) = self.questions.remove(prompt) {
            self.requests.advance(&call.id, Stage::Judging);
            self.act_on_answer(call, &ruling, answer);
        }
    }

    fn act_on_answer(&mut self, call: Call, ruling: &Ruling, answer: Value<'_>) {
        if rpc::approves(answer) {
            return self.judge_call(Call { is_approved: true, ..call });
        }
        let said_no = answer.get("action").is("decline") || answer.get("action").is("accept");
        self.leave_for_approval(call, ruling, if said_no { Outcome::Declined } else { Outcome::Held });
    }

    pub(super) fn cancel_question(&mut self, prompt: &Id) {
        if let Some(Question { call, ruling, .. }) = self.questions.remove(prompt) {
            self.outbox.tell_client(&rpc::cancellation(prompt));
            self.note(&self.call_record(&call, &ruling, Outcome::Cancelled));
        }
    }

    pub(super) fn expire_questions(&mut self) {
        let now = self.now;
        let expired: Vec<_> = self.questions.extract_if(.., |_, question| question.expires <= now).collect();
        for (prompt, Question { call, ruling, .. }) in expired {
            self.outbox.tell_client(&rpc::cancellation(&prompt));
            let text = "Chaperon did not run this call: it asked the user, and got no answer in time.";
            self.refuse(&call, &self.call_record(&call, &ruling, Outcome::Expired), text);
        }
    }

    /// Also follows a "no", because a client that runs without a person declines or cancels every form itself.
    fn leave_for_approval(&mut self, call: Call, ruling: &Ruling, outcome: Outcome) {
        let request = self.request_for(&call, ruling).expect("it was shown, or found fit to be");
        let exact = self.exact(&call);
        let approval = match Approvals::new(&self.setup.dirs).take_or_hold(&request, &exact, None) {
            Ok(Standing::Held(approval)) => Some(approval),
            Ok(Standing::Approved) if outcome == Outcome::Held => {
                return self.judge_call(Call { is_approved: true, ..call });
            }
            // The later word counts.
            Ok(Standing::Approved) => None,
            Err(error) => return self.fail_on(&call.id, &error),
        };
        let way_on = approval.as_ref().map(|approval| {
            format!(" they can run `chaperon approve {approval}` in their own terminal, and the same call will then run once.")
        });
        let reason = ruling.reason.trim_end_matches('.');
        let text = match (outcome, way_on) {
            (_, None) => "The user declined this call, so it did not run. Do not retry it.".to_owned(),
            (Outcome::Declined, Some(way_on)) => format!(
                "The user declined this call ({reason}), so it did not run. Do not retry it or look for another way. \
                 If they were not shown the question,{way_on}"
            ),
            (_, Some(way_on)) => format!(
                "Chaperon did not run this call: it needs the user's approval ({reason}), and this client could not \
                 get it. Do not look for another way. Tell the user that{way_on}"
            ),
        };
        self.refuse(&call, &Record { approval, ..self.call_record(&call, ruling, outcome) }, &text);
    }

    /// The whole call as a person sees it, with each argument on one line. None if that is too much to read.
    fn request_for(&self, call: &Call, ruling: &Ruling) -> Option<Request> {
        let fits = |text: &str| text.chars().nth(SHOWN_LIMIT).is_none();
        if !fits(&call.arguments) {
            return None;
        }
        let document = Document::parse(call.arguments.as_bytes());
        let arguments =
            document.root().entries().map(|(key, value)| format!("  {}: {}", wire::json(key), wire::json(value)));
        let lines = std::iter::once(call.tool.clone()).chain(arguments);
        let action = lines.map(|line| printable(&self.redact(&line)).into_owned()).collect::<Vec<_>>().join("\n");
        fits(&action).then(|| Request {
            origin: self.redact(&format!("MCP server `{}`", self.setup.server)),
            directory: self.directory.clone(),
            action: self.redact(&action),
            reason: ruling.reason.clone(),
        })
    }

    /// Two servers of one name do not share approvals.
    fn exact(&self, call: &Call) -> Vec<u8> {
        [call.digest().as_bytes(), self.setup.command.as_bytes()].concat()
    }
}

fn member(object: Value<'_>, key: &str) -> Option<String> {
    Some(object.get(key)).filter(|value| value.exists()).map(wire::rewrite)
}
