//! Reads the YAML at the top of a skill, command or agent into the tree that settings are read into.

use std::fmt;
use std::ops::Range;

use chaperon_hosts::files::tree::{Node, Value};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

pub(crate) struct Frontmatter {
    pub(crate) tree: Node,
    /// The first entry that makes no sense.
    pub(crate) broken: Option<Range<usize>>,
}

/// The frontmatter of `text`, if it opens with any.
pub(crate) fn parse(text: &str) -> Option<Frontmatter> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let end = start + lines.take_while(|line| line.trim_end() != "---").map(str::len).sum::<usize>();
    let table = |members| Node { key: String::new(), start, span: start..end, value: Value::Table(members) };
    if end == text.len() {
        return Some(Frontmatter { tree: table(Vec::new()), broken: Some(0..start) });
    }
    if let Some(members) = yaml(text, start..end) {
        return Some(Frontmatter { tree: table(members), broken: None });
    }
    // Hosts forgive `description: Use when: …`, so one such entry must not hide the others.
    let (mut members, mut broken) = (Vec::new(), None);
    for entry in entries(text, start..end) {
        match yaml(text, entry.clone()).or_else(|| Some(vec![literal(text, entry.clone())?])) {
            Some(read) => members.extend(read),
            None => broken = broken.or(Some(entry)),
        }
    }
    Some(Frontmatter { tree: table(members), broken })
}

/// The top-level entries of `text[span]`.
fn entries(text: &str, span: Range<usize>) -> Vec<Range<usize>> {
    let (mut entries, mut at) = (Vec::<Range<usize>>::new(), span.start);
    for line in text[span].split_inclusive('\n') {
        match entries.last_mut() {
            Some(last) if !line.starts_with(char::is_alphabetic) => last.end += line.len(),
            _ => entries.push(at..at + line.len()),
        }
        at += line.len();
    }
    entries
}

/// `key: any text at all`.
fn literal(text: &str, span: Range<usize>) -> Option<Node> {
    let (key, value) = text[span.clone()].split_once(": ")?;
    let is_plain = !key.contains(char::is_whitespace) && !value.lines().next()?.trim().is_empty();
    is_plain.then(|| Node { key: key.into(), start: span.start, span, value: Value::Text(value.trim().into()) })
}

fn yaml(text: &str, span: Range<usize>) -> Option<Vec<Node>> {
    let Yaml(mut value) = serde_saphyr::from_str(&text[span.clone()]).ok()?;
    shift(&mut value, span.start);
    match value {
        Value::Table(members) => Some(members),
        Value::Missing => Some(Vec::new()),
        _ => None,
    }
}

fn shift(value: &mut Value, by: usize) {
    if let Value::Table(children) | Value::List(children) = value {
        for child in children {
            (child.start, child.span) = (child.start + by, child.span.start + by..child.span.end + by);
            shift(&mut child.value, by);
        }
    }
}

struct Yaml(Value);

fn span_of<T>(spanned: &Spanned<T>) -> Range<usize> {
    let span = spanned.referenced.span();
    let start = span.byte_offset().unwrap_or_default() as usize;
    start..start + span.byte_len().unwrap_or_default() as usize
}

fn node(spanned: Spanned<Yaml>) -> Node {
    let span = span_of(&spanned);
    Node { key: String::new(), start: span.start, span, value: spanned.value.0 }
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(YamlVisitor).map(Self)
    }
}

struct YamlVisitor;

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(Value::Scalar(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for YamlVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any YAML value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Missing)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.map(|item| item.map(node)).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = table.next_entry::<Spanned<String>, _>()? {
            members.push(Node { start: span_of(&key).start, key: key.value, ..node(value) });
        }
        Ok(Value::Table(members))
    }
}
