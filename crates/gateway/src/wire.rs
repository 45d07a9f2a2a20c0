//! Strict JSON-RPC: a message passes only if every parser would read it the same way.

use std::borrow::Cow;
use std::fmt;

use chaperon_json::{Document, Kind, Value};
use serde::de::IgnoredAny;

/// The deepest nesting that a client may send.
const DEPTH_LIMIT: usize = 100;

/// The keys that decide what a message does. Some decoders would also take `Name` or `METHOD` for them.
const PROTOCOL_KEYS: &str = "jsonrpc id method params result error name arguments uri task tools _meta \
                             requestState inputResponses inputRequests";

/// A request's id, as JSON in one spelling. `1` and `"1"` differ.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(String);

impl Id {
    /// None unless `value` is a string or an integer.
    pub(crate) fn of(value: Value<'_>) -> Option<Self> {
        let is_integer = || value.scalar::<i128>().is_some();
        value.text().map(|text| Self::text(&text)).or_else(|| is_integer().then(|| Self(json(value).to_owned())))
    }

    pub(crate) fn as_json(&self) -> &str {
        &self.0
    }

    pub(crate) fn text(text: &str) -> Self {
        Self(quote(text))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What kind of message a JSON value is.
pub(crate) enum Shape<'a> {
    Request(Id, Cow<'a, str>),
    Notification(Cow<'a, str>),
    Response(Id),
}

impl<'a> Shape<'a> {
    /// The shape of `message`, or what is wrong with it.
    pub(crate) fn of(message: Value<'a>) -> Result<Self, &'static str> {
        if !message.get("jsonrpc").is("2.0") {
            return Err("it is not a JSON-RPC 2.0 message");
        }
        let params = message.get("params");
        if [message, params, message.get("result")].into_iter().any(misspells_a_protocol_key) {
            return Err("a key differs from one of the protocol's only in letter case");
        }
        if params.exists() && params.kind() != Kind::Object {
            return Err("its params are not an object");
        }
        let has = |key| message.get(key).kind() != Kind::Missing;
        let id = || Id::of(message.get("id")).ok_or("its id is neither a string nor an integer");
        match (message.get("method").text(), has("result"), message.get("error").exists()) {
            (Some(method), false, false) if has("id") => Ok(Self::Request(id()?, method)),
            (Some(method), false, false) => Ok(Self::Notification(method)),
            (None, true, false) if !has("method") => Ok(Self::Response(id()?)),
            (None, _, true) if !has("method") && !message.get("result").exists() => Ok(Self::Response(id()?)),
            _ => Err("it is neither a request nor a response"),
        }
    }
}

fn misspells_a_protocol_key(object: Value<'_>) -> bool {
    object.entries().filter_map(|(key, _)| key.text()).any(|key| {
        // Upper case also folds the long s and the dotless i, and lower case the Kelvin sign.
        let folded = if key.is_ascii() { Cow::Borrowed(&*key) } else { key.to_uppercase().to_lowercase().into() };
        let is_plain = key.len() < 12 && key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        !is_plain && PROTOCOL_KEYS.split(' ').any(|known| known != key && known.eq_ignore_ascii_case(&folded))
    })
}

/// Whether `text` is one JSON value. Numbers are not evaluated, so that none is rounded or refused.
pub(crate) fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

pub(crate) fn refuse_duplicate_keys(root: Value<'_>) -> Result<(), &'static str> {
    let mut keys = Vec::new();
    for object in root.descendants().filter(|value| value.kind() == Kind::Object) {
        keys.clear();
        keys.extend(object.entries().filter_map(|(key, _)| key.text()));
        keys.sort_unstable();
        if keys.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err("an object has the same key twice");
        }
    }
    Ok(())
}

pub(crate) fn refuse_deep_nesting(root: Value<'_>) -> Result<(), &'static str> {
    let mut ends = Vec::new();
    for span in root.descendants().filter(|value| is_container(*value)).map(Value::span) {
        while ends.pop_if(|end| *end <= span.start).is_some() {}
        ends.push(span.end);
        if ends.len() > DEPTH_LIMIT {
            return Err("it is nested deeper than the limit of 100 levels");
        }
    }
    Ok(())
}

fn is_container(value: Value<'_>) -> bool {
    matches!(value.kind(), Kind::Object | Kind::Array)
}

/// Valid JSON written out again: no white space, and strings as we decoded them. Key order and number text stay.
pub(crate) fn rewrite(value: Value<'_>) -> String {
    let (text, origin) = (json(value), value.span().start);
    let (mut written, mut copied) = (String::with_capacity(text.len()), 0);
    let punctuation = |between: &'_ str, written: &mut String| {
        written.extend(between.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(char::from));
    };
    for leaf in value.descendants().filter(|inner| !is_container(*inner)) {
        let (start, end) = (leaf.span().start - origin, leaf.span().end - origin);
        punctuation(&text[copied..start], &mut written);
        match leaf.escaped().filter(|raw| raw.contains(&b'\\')) {
            Some(raw) => written.push_str(&quote(&chaperon_json::unescape(raw))),
            None => written.push_str(&text[start..end]),
        }
        copied = end;
    }
    punctuation(&text[copied..], &mut written);
    written
}

/// The JSON text of a value that was parsed from a `str`.
pub(crate) fn json(value: Value<'_>) -> &str {
    std::str::from_utf8(value.raw()).unwrap_or_default()
}

pub(crate) fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("a string is always JSON")
}

/// `object` with each of `members` set to its JSON text, or left out if it has none.
pub(crate) fn with_members(object: Value<'_>, members: &[(&str, Option<&str>)]) -> String {
    let kept = object.entries().filter(|(key, _)| !members.iter().any(|(name, _)| key.is(name)));
    let kept = kept.map(|(key, value)| format!("{}:{}", json(key), json(value)));
    let set = members.iter().filter_map(|(name, value)| Some(format!("\"{name}\":{}", (*value)?)));
    format!("{{{}}}", kept.chain(set).collect::<Vec<_>>().join(","))
}

/// `message` with members of its `params` or `result` changed, as [`with_members`] does.
pub(crate) fn with_inner(message: Value<'_>, outer: &str, members: &[(&str, Option<&str>)]) -> String {
    with_members(message, &[(outer, Some(&with_members(message.get(outer), members)))])
}

/// The id of a message of which only the two ends were kept. The TypeScript SDK writes the id last.
pub(crate) fn id_at_either_end(head: &[u8], tail: &[u8]) -> Option<Id> {
    let in_tail = || {
        let object = [b"{", &tail[memchr::memmem::rfind(tail, b"\"id\"")?..]].concat();
        let document = Document::parse(&object);
        Id::of(document.root().get("id")).filter(|_| document.is_complete())
    };
    Id::of(Document::parse(head).root().get("id")).or_else(in_tail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewriting_keeps_numbers_and_order_and_settles_strings() {
        let document =
            Document::parse(b"{ \"z\" :\r[1.0, 123456789012345678901234567890 ], \"\\u0061\":\"\\ud83d \\/\" }");
        assert_eq!(rewrite(document.root()), "{\"z\":[1.0,123456789012345678901234567890],\"a\":\"\u{fffd} /\"}");
    }

    #[test]
    fn finds_the_id_at_either_end_but_not_inside_the_arguments() {
        let id = |head: &str, tail: &str| id_at_either_end(head.as_bytes(), tail.as_bytes()).map(|id| id.0);
        assert_eq!(id(r#"{"id":"a","params":{"x":"…"#, r#"…"}}"#).as_deref(), Some(r#""a""#));
        assert_eq!(id(r#"{"params":{"x":"…"#, r#"…"},"jsonrpc":"2.0","id":7}"#).as_deref(), Some("7"));
        assert_eq!(id(r#"{"params":{"id":1,"x":"…"#, r#"…","id":7}}"#), None);
    }
}
