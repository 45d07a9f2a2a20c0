//! One `[[rules]]` table. `match`, `action` and `deny_if_args_match` mean what they mean to skynt.

use std::borrow::Cow;
use std::sync::OnceLock;

use chaperon_json::{Document, Kind, Value};
use chaperon_model::Verdict;
use regex::Regex;
use serde::Deserialize;

use super::ToolDecision;

/// One `[[rules]]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolRule {
    #[serde(rename = "match")]
    tools: Globs,
    server: Option<Globs>,
    action: Verdict,
    deny_if_args_match: Option<String>,
    /// The one argument that the pattern looks at.
    argument: Option<String>,
    reason: Option<String>,
    /// Compiled on first use, since the guard has no time for the patterns of other tools.
    #[serde(skip)]
    pattern: OnceLock<Result<Regex, String>>,
}

impl ToolRule {
    /// Compiles the rule, and says what is wrong with it.
    pub fn validate(&self) -> Result<(), String> {
        match (self.pattern(), &self.argument) {
            (Some(Err(cause)), _) => Err(cause.clone()),
            (None, Some(_)) => Err("`argument` says where `deny_if_args_match` looks, and this rule has none".into()),
            _ => Ok(()),
        }
    }

    pub(super) fn action(&self) -> Verdict {
        self.action
    }

    pub(super) fn names(&self, server: Option<&str>, tool: &str) -> bool {
        let names_server = |globs: &Globs| server.is_some_and(|server| globs.matches(server));
        self.tools.matches(tool) && self.server.as_ref().is_none_or(names_server)
    }

    pub(super) fn decide(&self, arguments: &str) -> ToolDecision {
        let (verdict, what) = match self.pattern() {
            Some(Ok(pattern)) if self.is_hit(pattern, arguments) => (Verdict::Deny, "denies these arguments"),
            Some(Err(_)) => (self.action.max(Verdict::Ask), "has a broken pattern (see `chaperon policy check`)"),
            _ => (self.action, ["allows it", "asks first", "denies it"][self.action as usize]),
        };
        let more = if self.tools.0.len() > 1 { ", …" } else { "" };
        let mut reason = format!("the policy rule for `{}{more}` {what}", self.tools.0[0]);
        if let Some(own) = self.reason.as_ref().filter(|_| verdict != Verdict::Allow) {
            reason = format!("{reason}: {own}");
        }
        ToolDecision { verdict, reason: reason.into() }
    }

    fn pattern(&self) -> Option<&Result<Regex, String>> {
        let source = self.deny_if_args_match.as_ref()?;
        Some(self.pattern.get_or_init(|| {
            Regex::new(&from_python(source)).map_err(|error| {
                let error = error.to_string();
                let cause = error.rsplit("error: ").next().unwrap_or_default();
                format!("cannot compile the pattern `{source}`: {cause}")
            })
        }))
    }

    /// The pattern sees each value on its own, and the whole as JSON, both with escapes (as in skynt) and without.
    fn is_hit(&self, pattern: &Regex, arguments: &str) -> bool {
        let document = Document::parse(arguments.as_bytes());
        let hits = |value: Value<'_>| {
            leaves(value).any(|leaf| pattern.is_match(&decoded(leaf)))
                || pattern.is_match(&spaced_json(value, |text| serde_json::Value::from(text).to_string()))
                || pattern.is_match(&spaced_json(value, |text| format!("\"{text}\"")))
        };
        let Some(argument) = &self.argument else { return hits(document.root()) };
        // Some servers read keys in any letter case.
        let mut entries = document.root().entries();
        entries.any(|(key, value)| decoded(key).eq_ignore_ascii_case(argument) && hits(value))
    }
}

fn leaves(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    value.descendants().filter(|inner| !matches!(inner.kind(), Kind::Object | Kind::Array))
}

fn decoded(leaf: Value<'_>) -> Cow<'_, str> {
    leaf.text().unwrap_or_else(|| String::from_utf8_lossy(leaf.raw()))
}

/// `value` as Python writes JSON: one space after each comma and colon, and none elsewhere.
fn spaced_json(value: Value<'_>, quote: impl Fn(&str) -> String) -> String {
    fn push_punctuation(json: &mut String, bytes: &[u8]) {
        for &byte in bytes.iter().filter(|byte| !byte.is_ascii_whitespace()) {
            json.push(char::from(byte));
            json.extend(matches!(byte, b',' | b':').then_some(' '));
        }
    }
    let (raw, origin) = (value.raw(), value.span().start);
    let (mut json, mut copied) = (String::with_capacity(raw.len()), 0);
    for leaf in leaves(value) {
        push_punctuation(&mut json, &raw[copied..leaf.span().start - origin]);
        json.push_str(&leaf.text().map_or_else(|| decoded(leaf), |text| quote(&text).into()));
        copied = leaf.span().end - origin;
    }
    push_punctuation(&mut json, &raw[copied..]);
    json
}

/// Rewrites the escapes that Python's `re` and the regex crate read differently.
fn from_python(pattern: &str) -> String {
    let pieces = pattern.split(r"\\").map(|piece| piece.replace(r"\<", "<").replace(r"\>", ">").replace(r"\Z", r"\z"));
    pieces.collect::<Vec<_>>().join(r"\\")
}

/// One glob or more, each for a whole name in any letter case.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "OneOrMore")]
struct Globs(Vec<glob::Pattern>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a pattern or a list of patterns")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl TryFrom<OneOrMore> for Globs {
    type Error = String;

    fn try_from(written: OneOrMore) -> Result<Self, String> {
        let patterns = match written {
            OneOrMore::One(pattern) => vec![pattern],
            OneOrMore::More(patterns) => patterns,
        };
        if patterns.is_empty() || patterns.iter().any(String::is_empty) {
            return Err("an empty pattern or list matches nothing; write \"*\" for every name".into());
        }
        let compile = |pattern: &String| {
            // A name is no path, so `**` means what `*` does.
            let mut characters: Vec<_> = pattern.to_lowercase().chars().collect();
            characters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
            glob::Pattern::new(&String::from_iter(characters))
                .map_err(|error| format!("cannot compile the pattern `{pattern}`: {}", error.msg))
        };
        patterns.iter().map(compile).collect::<Result<_, _>>().map(Self)
    }
}

impl Globs {
    fn matches(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.0.iter().any(|pattern| pattern.matches(&name))
    }
}
