//! The hosts' hook protocols: which events to wire, how to read them, and the exact reply that each needs.

mod event;
mod input;
mod reply;
pub(crate) mod shim;

use chaperon_json::{Document, Value};
use chaperon_model::Action;

pub use event::{Asking, Call, Event, Exchange, Stage, Subject};
pub(crate) use event::{is_listed, member};
pub(crate) use input::{Input, NATIVE_SHELL};
pub use reply::{Answer, Decision, Reply, WITHHELD};
pub(crate) use reply::{Object, model_text};

use crate::{HOSTS, Host};

/// A host's hook protocol.
pub struct Hooks {
    /// The events that the guard is to be called for.
    pub wiring: &'static [Wire],
    /// Whether the payload leaves out the event's name, so that the command line must carry it.
    pub(crate) needs_event_flag: bool,
    /// Whether a payload bears this host's marks, whatever the command line says.
    pub(crate) recognises: fn(Value<'_>) -> bool,
    /// Reads a payload, given the value of `--event`. None if it is no event of this host.
    pub(crate) read: for<'a> fn(Value<'a>, Option<&'a str>) -> Option<Event<'a>>,
    /// What a call of one of the host's own tools does.
    pub(crate) action: fn(&str, Input<'_>) -> Option<Action>,
    pub(crate) reply: fn(&Event<'_>, Answer<'_>) -> Reply,
    /// A variable that the host sets for the commands that its agent runs, and not in the user's own terminal.
    pub agent_variable: Option<&'static str>,
    /// Payloads for the self-test, a line each. `TEXT` stands for the command, the prompt or the result.
    pub samples: &'static str,
}

/// One event that the guard is to be called for.
#[derive(Clone, Copy, Debug)]
pub struct Wire {
    /// The event, as the host's configuration spells it.
    pub event: &'static str,
    /// The tools to call the guard for. With none, leave the matcher out, which means all.
    pub matcher: Option<&'static str>,
    /// When the event fires.
    pub stage: Stage,
}

impl Wire {
    pub(crate) const fn new(event: &'static str, stage: Stage) -> Self {
        Self { event, matcher: None, stage }
    }

    pub(crate) const fn matching(self, matcher: &'static str) -> Self {
        Self { matcher: Some(matcher), ..self }
    }
}

impl Host {
    /// The events that the guard is to be called for; none if the host has no hooks.
    pub fn wiring(&self) -> &'static [Wire] {
        self.hooks.map_or(&[], |hooks| hooks.wiring)
    }

    /// What follows the program's name in the hook command for `wire`. No word needs quoting.
    pub fn hook_arguments(&self, wire: &Wire) -> Vec<&'static str> {
        let mut arguments = vec!["guard", "--agent", self.id];
        if self.hooks.is_some_and(|hooks| hooks.needs_event_flag) {
            arguments.extend(["--event", wire.event]);
        }
        arguments
    }

    /// What a tool call does, from a hook event or a transcript. `input` may be a string that holds the JSON.
    pub fn action(&self, tool: &str, input: Value<'_>) -> Action {
        // A bare command may start with a brace too, but hardly with a brace and a quote.
        let is_object = |text: &str| {
            text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']))
        };
        let encoded = input.text().filter(|text| is_object(text));
        let decoded = encoded.as_ref().map(|text| Document::parse(text.as_bytes()));
        let input = Input(decoded.as_ref().map_or(input, Document::root));
        // The one host without hooks runs Claude Code's tools.
        let own = self.hooks.unwrap_or(&crate::claude::hooks::HOOKS).action;
        let mcp = || input.joined_mcp(tool.strip_prefix("mcp__")?, "__");
        mcp().or_else(|| own(tool, input)).unwrap_or_else(|| input.other(tool))
    }
}

/// Reads a hook's payload. `agent` and `event` are what its command line says.
///
/// Hosts run each other's hook files, so the payload decides who sent it, and `agent` only where it cannot.
pub fn read<'a>(payload: Value<'a>, agent: Option<&'static Host>, event: Option<&'a str>) -> Event<'a> {
    // The later hosts imitate the earlier ones and add marks of their own, so they are asked first.
    let sender = HOSTS.iter().rev().copied().find(|host| host.hooks.is_some_and(|hooks| (hooks.recognises)(payload)));
    let agent = agent.filter(|host| host.hooks.is_some());
    let read_as = |host: &Host| (host.hooks?.read)(payload, event);
    let known = match sender {
        Some(host) => read_as(host),
        None => agent.and_then(read_as).or_else(|| read_as(&crate::claude::HOST)),
    };
    known.unwrap_or_else(|| {
        let name = member(payload, "hook_event_name hookEventName agent_action_name").text().or(event.map(Into::into));
        Event::unknown(sender.or(agent), name.unwrap_or_default())
    })
}
