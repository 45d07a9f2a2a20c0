//! One step of a conversation, whichever host recorded it.

use std::borrow::Cow;

use chaperon_json::{self as json, Value};
use chaperon_model::{Action, Route};

/// One step of a conversation. Its text is decoded only when asked for.
#[derive(Debug)]
pub struct Entry<'a> {
    /// What it is.
    pub kind: Kind<'a>,
    /// The id of the call, or of the message. Equal usage under one id counts once, also across files. May be empty.
    pub id: &'a [u8],
    /// The content, or a call's input. Its span is its place in the record.
    pub body: Value<'a>,
    /// How the content got into the session.
    pub route: Route,
    /// Whether the host recorded the same content before, or elsewhere. Show and count only the others.
    pub is_copy: bool,
}

/// What an [`Entry`] is.
#[derive(Debug)]
pub enum Kind<'a> {
    /// What the user typed.
    Prompt,
    /// What the host added for the model.
    Context,
    /// What the model said.
    Reply,
    /// The model's reasoning.
    Thinking,
    /// A tool call.
    Call {
        /// The tool, as the host names it.
        tool: &'a str,
        /// What the call does.
        action: Action,
    },
    /// What a tool returned.
    Result,
    /// The cost of one request to the model.
    Usage(Tokens),
}

/// Token counts. No token is in two of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tokens {
    /// Input that was not cached.
    pub input: u64,
    /// Output, with reasoning.
    pub output: u64,
    /// Input read from the cache.
    pub cache_read: u64,
    /// Input written to the cache.
    pub cache_write: u64,
}

impl Tokens {
    /// Reads the members that hold input, output, cache reads and cache writes.
    pub(crate) fn read(usage: Value<'_>, keys: [&str; 4]) -> Self {
        let [input, output, cache_read, cache_write] = keys.map(|key| usage.get(key).scalar().unwrap_or(0));
        Self { input, output, cache_read, cache_write }
    }

    /// For a host whose count of input includes the cached tokens.
    pub(crate) fn without_cached_input(self) -> Self {
        Self { input: self.input.saturating_sub(self.cache_read).saturating_sub(self.cache_write), ..self }
    }
}

impl<'a> Entry<'a> {
    /// The strings of the body that people would read, in order: without labels, ids and images.
    pub fn strings(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let mut pending = vec![self.body];
        std::iter::from_fn(move || {
            loop {
                let value = pending.pop()?;
                let first_child = pending.len();
                match value.kind() {
                    json::Kind::String | json::Kind::CutString => return Some(value),
                    json::Kind::Array => pending.extend(value.items()),
                    _ => pending.extend(value.entries().filter(|(key, _)| !is_label(*key)).map(|(_, value)| value)),
                }
                pending[first_child..].reverse();
            }
        })
    }

    /// [`strings`](Self::strings), decoded, on separate lines.
    pub fn text(&self) -> Cow<'a, str> {
        let texts = self.strings().filter_map(Value::text).filter(|text| !text.is_empty());
        texts.reduce(|all, next| (all.into_owned() + "\n" + &next).into()).unwrap_or_default()
    }
}

fn is_label(key: Value<'_>) -> bool {
    matches!(
        super::word(key),
        b"type"
            | b"id"
            | b"source"
            | b"data"
            | b"inlineData"
            | b"image_url"
            | b"mimeType"
            | b"signature"
            | b"cache_control"
    )
}
