//! One call of the hook, in terms that do not depend on the host.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::Duration;

use chaperon_json::Value;
use chaperon_model::Action;

use super::{Answer, Reply};
use crate::Host;

/// When an event fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Before the user's prompt goes to the model.
    Prompt,
    /// Before a tool runs.
    BeforeTool,
    /// Before a tool's result goes to the model.
    AfterTool,
}

/// What there is to check.
#[derive(Debug)]
pub enum Subject<'a> {
    /// Something that is about to happen.
    Action(Action),
    /// The part of a tool's result that the model gets.
    Result(Value<'a>),
    /// Results that are about to go to the model as they are. They cannot be replaced, but the turn can be ended.
    Batch(Vec<Exchange<'a>>),
    /// Nothing: the event is known, and of no interest.
    Nothing,
    /// The event is not known.
    Unknown,
}

/// One finished tool call of a [`Subject::Batch`].
#[derive(Debug)]
pub struct Exchange<'a> {
    /// What the model sent.
    pub input: Value<'a>,
    /// What it is to get.
    pub output: Value<'a>,
}

/// Whether the host can put a question to a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    /// It shows a dialog.
    Dialog,
    /// It shows a dialog if somebody is there and refuses if not, and the event does not tell which.
    DialogOrRefusal,
    /// It would run the action, hang or refuse.
    Impossible,
}

/// Tells the same call, seen by a second hook, from a new call that does the same.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    /// The same for every hook that sees the call.
    pub id: Cow<'a, str>,
    /// How long after the first hook another may follow.
    pub within: Duration,
}

impl<'a> Call<'a> {
    /// An id that no other call has. Some hosts run their hooks one after another, so there is time for a slow one.
    pub(crate) fn exact(id: Value<'a>) -> Option<Self> {
        let id = id.text().or_else(|| Some(id.scalar::<u64>()?.to_string().into()))?;
        Some(Self { id, within: Duration::from_secs(30) })
    }

    /// The id of the whole turn, which stands for one call only while the model has had no time to repeat it.
    pub(crate) fn in_turn(id: Value<'a>) -> Option<Self> {
        Some(Self { id: id.text()?, within: Duration::from_secs(2) })
    }
}

/// One call of the hook.
#[derive(Debug)]
pub struct Event<'a> {
    /// Who sent it.
    pub host: &'static Host,
    /// The host's name for it.
    pub name: Cow<'a, str>,
    /// What there is to check.
    pub subject: Subject<'a>,
    /// The host's name for the tool.
    pub tool: Option<Cow<'a, str>>,
    /// The session's id.
    pub session: Option<Cow<'a, str>>,
    /// The call, if the host identifies it.
    pub call: Option<Call<'a>>,
    /// The working directory.
    pub cwd: Option<Cow<'a, str>>,
    /// The folder that the session was started in, if the host tells it apart from the working directory.
    pub root: Option<PathBuf>,
    /// Whether a person can be asked.
    pub asking: Asking,
    /// Whether the reply can stop the action, or replace the result.
    pub can_intervene: bool,
    /// Whether the host left out part of the action.
    pub is_cut: bool,
    /// Whether the host adds the files that a prompt names with `@`, without any hook seeing them.
    pub attaches_mentions: bool,
    /// What joins an MCP server's name to its tool's, if either may contain it too. The action's split is a guess then.
    pub mcp_separator: Option<&'static str>,
}

impl<'a> Event<'a> {
    pub(crate) fn new(host: &'static Host, name: Cow<'a, str>, subject: Subject<'a>) -> Self {
        Self {
            host,
            name,
            subject,
            tool: None,
            session: None,
            call: None,
            cwd: None,
            root: None,
            asking: Asking::Impossible,
            can_intervene: true,
            is_cut: false,
            attaches_mentions: false,
            mcp_separator: None,
        }
    }

    /// An event that could not be read. It can still be answered, as Claude Code's if the host is not known.
    pub fn unknown(host: Option<&'static Host>, name: Cow<'a, str>) -> Self {
        Self::new(host.unwrap_or(&crate::claude::HOST), name, Subject::Unknown)
    }

    /// When it fires. What is not known is answered as if a tool were about to run.
    pub fn stage(&self) -> Stage {
        match self.subject {
            Subject::Action(Action::Prompt { .. }) => Stage::Prompt,
            Subject::Result(_) | Subject::Batch(_) => Stage::AfterTool,
            Subject::Action(_) | Subject::Nothing => Stage::BeforeTool,
            Subject::Unknown => {
                let wire = self.host.wiring().iter().find(|wire| wire.event == self.name);
                wire.map_or(Stage::BeforeTool, |wire| wire.stage)
            }
        }
    }

    /// `answer` in the host's own protocol.
    pub fn reply(&self, answer: Answer<'_>) -> Reply {
        let reply = self.host.hooks.map(|hooks| (hooks.reply)(self, answer)).unwrap_or_default();
        reply.with_notice(answer.notice)
    }
}

impl Subject<'_> {
    /// A prompt, given as a string or as a list of parts.
    pub(crate) fn prompt(prompt: Value<'_>) -> Option<Self> {
        prompt.exists().then(|| Self::Action(Action::Prompt { text: super::model_text(prompt) }))
    }
}

/// The first member of `object` that is there, of the space-separated `keys`.
pub(crate) fn member<'a>(object: Value<'a>, keys: &str) -> Value<'a> {
    let (first, others) = keys.split_once(' ').unwrap_or((keys, ""));
    let value = object.get(first);
    if value.exists() || others.is_empty() { value } else { member(object, others) }
}

/// Whether `name` is one of the space-separated `names`.
pub(crate) fn is_listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}
