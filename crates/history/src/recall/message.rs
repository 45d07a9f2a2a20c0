//! An entry of a transcript, as people read it.

use std::borrow::Cow;
use std::hash::BuildHasher;

use chaperon_json::{self as json, Document, Value};
use chaperon_model::{Action, Redacted, Route};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::masker::Masker;
use crate::{Entry, Kind, Timeline};

/// Whose words a message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    /// Prompts.
    User,
    /// Replies, reasoning and tool calls.
    Assistant,
    /// What tools returned.
    Tool,
    /// What the host added for the model, and the task of a subagent.
    System,
}

impl Speaker {
    /// None for an entry that is not a message.
    pub(super) fn of(timeline: &Timeline, entry: &Entry<'_>) -> Option<Self> {
        match entry.kind {
            Kind::Prompt if timeline.is_subagent => Some(Self::System),
            Kind::Prompt => Some(Self::User),
            Kind::Reply | Kind::Thinking | Kind::Call { .. } => Some(Self::Assistant),
            Kind::Result => Some(Self::Tool),
            Kind::Context => Some(Self::System),
            Kind::Usage(_) => None,
        }
    }

    /// Whether `roles` allows this speaker. An empty list allows all.
    pub(super) fn is_among(self, roles: &[Self]) -> bool {
        roles.is_empty() || roles.contains(&self)
    }
}

/// One step of a conversation, without its text.
#[derive(Clone, Debug, Serialize)]
pub struct Message {
    /// When it was recorded.
    pub time: Timestamp,
    /// Whose it is.
    pub role: Speaker,
    /// How it got into the session.
    pub source: Route,
    /// The tool that it calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<Redacted>,
    /// Whether it is the model's reasoning.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub thinking: bool,
    /// Whether it is part of a subagent's conversation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub subagent: bool,
}

impl Message {
    pub(super) fn new(entry: &Entry<'_>, role: Speaker, time: Timestamp, subagent: bool, masker: &Masker<'_>) -> Self {
        let tool = if let Kind::Call { tool, .. } = entry.kind { Some(masker.mask(tool)) } else { None };
        Self { time, role, source: entry.route, tool, thinking: matches!(entry.kind, Kind::Thinking), subagent }
    }
}

/// Equal for an entry and for its repeat in a resumed or forked session. None if it has no time to tell it by.
pub(super) fn identity(timeline: &Timeline, entry: &Entry<'_>) -> Option<u64> {
    Some(hash((timeline.time?, &timeline.project, std::mem::discriminant(&entry.kind), entry.id, entry.body.raw())))
}

pub(super) fn hash(value: impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// The entry's text, masked.
pub(super) fn text(entry: &Entry<'_>, masker: &Masker<'_>) -> Redacted {
    let plain = match (&entry.kind, entry.body.text()) {
        (Kind::Call { action: Action::Shell { command: text, .. } | Action::Patch { text }, .. }, _) => text.into(),
        // Some hosts hold a call's input as JSON inside a string.
        (Kind::Call { .. }, Some(text)) if text.starts_with('{') => from_masked_json(&text, masker, fields),
        (_, Some(text)) => text,
        (Kind::Call { .. }, None) => from_masked_json(&String::from_utf8_lossy(entry.body.raw()), masker, fields),
        (_, None) => from_masked_json(&String::from_utf8_lossy(entry.body.raw()), masker, |body| {
            Entry { kind: Kind::Result, id: b"", body, route: entry.route, is_copy: false }.text().into_owned()
        }),
    };
    masker.mask(&plain)
}

/// Masks before `render` drops any of the keys and structure that give a secret away.
fn from_masked_json(json: &str, masker: &Masker<'_>, render: impl FnOnce(Value<'_>) -> String) -> Cow<'static, str> {
    render(Document::parse(masker.mask(json).as_bytes()).root()).into()
}

/// A `name: value` line for each member of a call's input.
fn fields(input: Value<'_>) -> String {
    fn spell(value: Value<'_>) -> Cow<'_, str> {
        value.text().unwrap_or_else(|| String::from_utf8_lossy(value.raw()))
    }
    if input.kind() != json::Kind::Object {
        return spell(input).into_owned();
    }
    let line = |(name, value)| {
        let value = spell(value);
        format!("{}:{}{value}", spell(name), if value.contains('\n') { '\n' } else { ' ' })
    };
    Vec::from_iter(input.entries().map(line)).join("\n")
}
