//! What the guard tells a host.

use std::borrow::Cow;

use chaperon_json::{Document, Value};

/// What the model gets for a result that could not be checked, as JSON.
pub const WITHHELD: &str = "\"[result withheld]\"";

/// What is to happen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Decision<'a> {
    /// No objection. This never grants what the host would have asked about.
    #[default]
    Pass,
    /// A person decides, for this reason. Only for an event whose host can ask.
    Ask(&'a str),
    /// The action does not run, for this reason.
    Deny(&'a str),
    /// The model gets another result.
    Replace {
        /// The new result, as JSON of the same shape, or else [`WITHHELD`].
        json: &'a str,
        /// What the model is told about the change.
        note: &'a str,
    },
}

/// The guard's answer to an event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Answer<'a> {
    /// What is to happen.
    pub decision: Decision<'a>,
    /// A warning for the user.
    pub notice: Option<&'a str>,
}

/// What the hook's process prints, and how it ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// For standard output.
    pub stdout: String,
    /// For standard error.
    pub stderr: String,
    /// The exit code.
    pub code: u8,
}

impl Reply {
    /// Exit code 2 with the reason on standard error, which stops an action in most hosts.
    pub(crate) fn refusal(reason: &str) -> Self {
        Self { stdout: String::new(), stderr: format!("{reason}\n"), code: 2 }
    }

    pub(super) fn with_notice(mut self, notice: Option<&str>) -> Self {
        self.stderr.extend(notice.into_iter().flat_map(|notice| [notice, "\n"]));
        self
    }
}

/// A JSON object under construction. Unlike `serde_json::Value`, it can hold a result exactly as the host sent it.
#[derive(Default)]
pub(crate) struct Object(String);

impl Object {
    /// Adds a string, if there is one.
    pub(crate) fn text<'a>(self, key: &str, text: impl Into<Option<&'a str>>) -> Self {
        match text.into() {
            Some(text) => self.json(key, &serde_json::Value::from(text).to_string()),
            None => self,
        }
    }

    pub(crate) fn object(self, key: &str, object: Self) -> Self {
        self.json(key, &object.finish())
    }

    pub(crate) fn json(mut self, key: &str, json: &str) -> Self {
        // A result may be megabytes long, so there is room for the short members that follow it.
        self.0.reserve(json.len() + 1024);
        self.0.extend([if self.0.is_empty() { "{\"" } else { ",\"" }, key, "\":", json]);
        self
    }

    /// `{"decision": …, "reason": …}`, which most protocols have in some form.
    pub(crate) fn decision(decision: &str, reason: &str) -> Self {
        Self::default().text("decision", decision).text("reason", reason)
    }

    /// The replacement of a result, for a host that takes only text, and only as the reason of a block.
    pub(crate) fn block_with_result(json: &str, note: &str) -> Self {
        Self::decision("block", &Self::result_text(json, note))
    }

    /// A replaced result as text, with the note below it.
    pub(crate) fn result_text(json: &str, note: &str) -> String {
        format!("{}\n\n{note}", model_text(Document::parse(json.as_bytes()).root()).trim_end_matches('\n'))
    }

    pub(crate) fn finish(self) -> String {
        if self.0.is_empty() { "{}".to_owned() } else { self.0 + "}" }
    }

    /// The reply that prints this object, or nothing if it is empty.
    pub(crate) fn reply(self) -> Reply {
        let stdout = if self.0.is_empty() { self.0 } else { self.finish() + "\n" };
        Reply { stdout, ..Reply::default() }
    }
}

/// What a model reads in `content`: a string, the text of its parts, or else its JSON.
pub(crate) fn model_text(content: Value<'_>) -> String {
    fn text(part: Value<'_>) -> Option<Cow<'_, str>> {
        part.text().or_else(|| part.get("text").text()).or_else(|| part.get("resource").get("text").text())
    }
    let parts = content.items().chain(content.get("content").items());
    let mut texts: Vec<_> = std::iter::once(content).chain(parts).filter_map(text).collect();
    let structured = content.get("structuredContent");
    if structured.exists() {
        texts.push(String::from_utf8_lossy(structured.raw()));
    }
    if texts.is_empty() { String::from_utf8_lossy(content.raw()).into_owned() } else { texts.join("\n") }
}
