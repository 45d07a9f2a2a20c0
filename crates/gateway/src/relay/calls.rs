//! Judges a call, and forwards or refuses it.

use chaperon_json::{Kind, Value};
use chaperon_model::{Action, Finding, Redacted, Verdict};
use chaperon_policy::ToolCall;
use chaperon_store::log::{Outcome, Record};

use super::Relay;
use super::catalog::Tool;
use super::requests::{Awaited, Stage};
use crate::rpc::{self, Era};
use crate::schema::Failure;
use crate::wire::{self, Id};

const TOOL_CALL: &str = "tools/call";

/// How many characters of the arguments the log keeps.
const LOGGED_LIMIT: usize = 2000;

/// The method, if it is one that carries the model's arguments. A loose spelling counts, and is then refused.
pub(super) fn judged_method(method: &str) -> Option<&'static str> {
    [TOOL_CALL, "resources/read", "prompts/get"].into_iter().find(|known| known.eq_ignore_ascii_case(method.trim()))
}

/// A request to call a tool, read a resource or get a prompt.
pub(super) struct Call {
    pub(super) id: Id,
    pub(super) method: &'static str,
    /// The tool's name, or for the other two, the method.
    pub(super) tool: String,
    /// JSON text.
    pub(super) arguments: String,
    /// The whole request, as the server would get it.
    pub(super) message: String,
    pub(super) era: Era,
    pub(super) can_ask: bool,
    pub(super) is_approved: bool,
    /// Whether it goes on from an earlier call, with `requestState` or `inputResponses`.
    pub(super) is_continued: bool,
    /// Whether the client would understand a tool result. It does not after asking for a task.
    pub(super) takes_tool_error: bool,
}

impl Call {
    pub(super) fn new(
        id: Id,
        method: &'static str,
        message: Value<'_>,
        legacy_can_ask: bool,
    ) -> Result<Self, &'static str> {
        let params = message.get("params");
        if !message.get("method").is(method) {
            return Err("the method is misspelt");
        }
        let (tool, arguments) = match (method, params.get("arguments")) {
            (TOOL_CALL, arguments) => {
                let name = params.get("name").text().filter(|name| !name.is_empty()).ok_or("it names no tool")?;
                match arguments.kind() {
                    Kind::Object => (name.into_owned(), wire::rewrite(arguments)),
                    _ if arguments.exists() => return Err("its arguments are not an object"),
                    _ => (name.into_owned(), "{}".to_owned()),
                }
            }
            _ => {
                let without = [("_meta", None), ("requestState", None), ("inputResponses", None)];
                (method.to_owned(), wire::with_members(params, &without))
            }
        };
        let era = Era::of(params);
        let capabilities = || params.get("_meta").get("io.modelcontextprotocol/clientCapabilities");
        Ok(Self {
            id,
            method,
            tool,
            arguments,
            message: wire::rewrite(message),
            era,
            can_ask: if era == Era::Modern { rpc::shows_forms(capabilities()) } else { legacy_can_ask },
            is_approved: false,
            is_continued: params.get("requestState").exists() || params.get("inputResponses").exists(),
            takes_tool_error: method == TOOL_CALL && !params.get("task").exists(),
        })
    }

    /// What an approval is tied to.
    pub(super) fn digest(&self) -> blake3::Hash {
        blake3::hash(format!("{} {} {}", self.method, wire::quote(&self.tool), self.arguments).as_bytes())
    }
}

/// A verdict on a call.
pub(super) struct Ruling {
    verdict: Verdict,
    pub(super) reason: Redacted,
    finding: Option<Finding>,
}

impl Ruling {
    pub(super) fn new(verdict: Verdict, reason: Redacted) -> Self {
        Self { verdict, reason, finding: None }
    }
}

impl Relay<'_> {
    /// Also called again once the tools are listed and once the user has approved, since much may have changed by then.
    pub(super) fn judge_call(&mut self, call: Call) {
        let by_policy = self.ask_policy(&call);
        if by_policy.verdict == Verdict::Deny {
            return self.deny(&call, &by_policy);
        }
        let Some(call) = self.check_against_definition(call) else { return };
        let ruling = self.ask_engine(&call).filter(|found| found.verdict >= by_policy.verdict).unwrap_or(by_policy);
        match ruling.verdict {
            Verdict::Allow => self.forward(call, &ruling, Outcome::Allowed),
            Verdict::Ask if call.is_approved => self.forward(call, &ruling, Outcome::Approved),
            Verdict::Ask => self.seek_consent(call, ruling),
            Verdict::Deny => self.deny(&call, &ruling),
        }
    }

    fn ask_policy(&self, call: &Call) -> Ruling {
        if call.method != TOOL_CALL {
            return Ruling::new(Verdict::Allow, Redacted::default());
        }
        let (description, destructive) = match self.catalog.get(&call.tool) {
            Some(Tool::Callable { description, destructive, .. }) => (description.as_str(), *destructive),
            _ => ("", false),
        };
        let (server, tool, arguments) = (&self.setup.server, &call.tool, &call.arguments);
        let decision = self.setup.policy.decide_tool(&ToolCall { server, tool, arguments, description, destructive });
        let reason = match decision.reason {
            std::borrow::Cow::Borrowed(literal) => literal.into(),
            quoting_the_policy => self.redact(&quoting_the_policy),
        };
        Ruling::new(decision.verdict, reason)
    }

    /// Gives the call back if its tool was advertised, is not held, and takes these arguments.
    fn check_against_definition(&mut self, call: Call) -> Option<Call> {
        if call.method != TOOL_CALL {
            return Some(call);
        }
        self.notice_acceptance(&call);
        let reason = match self.catalog.get(&call.tool) {
            // Behind calls that already wait, so that the order is kept.
            tool if self.fetch.is_some() || (tool.is_none() && !self.catalog.is_complete()) => {
                self.wait_for_tools(call);
                return None;
            }
            None => {
                let ruling = Ruling::new(Verdict::Deny, "the server has not advertised this tool".into());
                self.note(&self.call_record(&call, &ruling, Outcome::Denied));
                self.fail(&call.id, rpc::INVALID_PARAMS, &format!("Unknown tool `{}`: {}.", call.tool, ruling.reason));
                return None;
            }
            Some(Tool::Held { rule, .. }) => format!("it is held. {}", self.held_notice(rule)),
            Some(Tool::Callable { schema, .. }) => match schema.check(&call.arguments) {
                Ok(()) => return Some(call),
                Err(Failure::Broken(cause)) => format!("its arguments break the tool's schema: {cause}."),
                // The server could as well have advertised no schema, so refusing would protect nobody.
                Err(Failure::Unusable(cause)) => {
                    self.warn(&format!("arguments of `{}` are not checked against its schema: {cause}", call.tool));
                    return Some(call);
                }
            },
        };
        let ruling = Ruling::new(Verdict::Deny, self.redact(&reason).clip(LOGGED_LIMIT));
        let text = format!("Chaperon did not run this call, because {}", ruling.reason);
        self.refuse(&call, &self.call_record(&call, &ruling, Outcome::Denied), &text);
        None
    }

    /// The engine's objection to the arguments, or to answers that ride along with them.
    fn ask_engine(&mut self, call: &Call) -> Option<Ruling> {
        let responses = call.is_continued.then(|| {
            let document = chaperon_json::Document::parse(call.message.as_bytes());
            wire::json(document.root().get("params").get("inputResponses")).to_owned()
        });
        let inputs = std::iter::once(call.arguments.clone()).chain(responses.filter(|text| !text.is_empty()));
        let rulings = inputs.filter_map(|arguments| {
            let action = Action::Mcp { server: Some(self.setup.server.clone()), tool: call.tool.clone(), arguments };
            let found = self.engine.judge(&action, &self.setup.context, &mut self.memory).rulings.into_iter();
            let mut objections = found.filter(|found| found.verdict != Verdict::Allow);
            let found = objections.find(|found| !self.accepts(&found.finding.fingerprint))?;
            let reason =
                self.redact(&format!("{} ({})", found.finding.title.trim_end_matches('.'), found.finding.rule));
            Some(Ruling { verdict: found.verdict, reason, finding: Some(found.finding) })
        });
        rulings.max_by_key(|ruling| ruling.verdict)
    }

    pub(super) fn forward(&mut self, call: Call, ruling: &Ruling, outcome: Outcome) {
        let record = self.call_record(&call, ruling, outcome);
        if let Err(error) = self.setup.log.append(&record) {
            return self.fail_on(&call.id, &error);
        }
        let approved = (outcome == Outcome::Approved).then(|| call.digest());
        self.requests
            .advance(&call.id, Stage::Forwarded(Awaited::Call { method: call.method, tool: call.tool, approved }));
        self.outbox.tell_server(&call.message);
    }

    fn deny(&mut self, call: &Call, ruling: &Ruling) {
        let reason = ruling.reason.trim_end_matches('.');
        let remedy = ruling.finding.as_ref().map(|finding| format!("{} ", finding.remedy)).unwrap_or_default();
        let text = format!(
            "Chaperon blocked this call: {reason}. {remedy}Do not retry it or look for another way; tell the user."
        );
        self.refuse(call, &self.call_record(call, ruling, Outcome::Denied), &text);
    }

    /// Logs `record`, and answers with `text` in a form that the model gets to read.
    pub(super) fn refuse(&mut self, call: &Call, record: &Record, text: &str) {
        self.note(record);
        let answer = match call.takes_tool_error {
            true => rpc::tool_error(&call.id, call.era, text),
            false => rpc::error(Some(&call.id), rpc::REFUSED, text),
        };
        self.requests.answer(&call.id, &answer, &mut self.outbox);
    }

    pub(super) fn call_record(&self, call: &Call, ruling: &Ruling, outcome: Outcome) -> Record {
        let record = Record {
            tool: Some(self.redact(&call.tool).clip(LOGGED_LIMIT)),
            action: Some(self.redact(&call.arguments).clip(LOGGED_LIMIT)),
            reason: (ruling.verdict != Verdict::Allow).then(|| ruling.reason.clone()),
            call: Some(self.redact(call.id.as_json()).clip(LOGGED_LIMIT)),
            ..self.record(call.method.into(), ruling.verdict, outcome)
        };
        ruling.finding.iter().fold(record, Record::about)
    }
}
