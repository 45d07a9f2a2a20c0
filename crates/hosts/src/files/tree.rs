//! A JSON or TOML configuration file as one kind of tree, which knows where each value stands in the text.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};
use toml::de::{DeTable, DeValue};

use super::Format;

/// One value of a configuration file.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Its name in the table that holds it; empty in a list.
    pub key: String,
    /// Where its key starts, or else its value.
    pub start: usize,
    /// Where its value stands. A TOML table without braces stands at its header or key.
    pub span: Range<usize>,
    /// What it is.
    pub value: Value,
}

/// What a [`Node`] is.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Members in the order of the text, duplicates included.
    Table(Vec<Node>),
    /// Items.
    List(Vec<Node>),
    /// A string.
    Text(String),
    /// A number, boolean, date or `null`, as it is spelt.
    Scalar(String),
    /// An empty file, or the result of looking up what is not there.
    Missing,
}

/// Why a file could not be read.
#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SyntaxError {
    /// From 1.
    pub line: usize,
    /// The cause, which quotes nothing of the file.
    pub message: String,
}

static MISSING: Node = Node { key: String::new(), start: 0, span: 0..0, value: Value::Missing };

/// Which of the liberties that people take with JSON are accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Liberties {
    /// `//` and `/* */`.
    pub comments: bool,
    /// A comma before a closing bracket.
    pub trailing_commas: bool,
    /// A byte-order mark.
    pub bom: bool,
}

impl Liberties {
    /// Plain JSON.
    pub const NONE: Self = Self { comments: false, trailing_commas: false, bom: false };
    /// What the most tolerant host accepts.
    pub const ALL: Self = Self { comments: true, trailing_commas: true, bom: true };

    /// Reads `text` as JSON.
    pub fn parse(self, text: &str) -> Result<Node, SyntaxError> {
        if !self.bom && text.starts_with('\u{feff}') {
            return Err(SyntaxError { line: 1, message: "A byte-order mark is not allowed".into() });
        }
        let options = ParseOptions {
            allow_comments: self.comments,
            allow_trailing_commas: self.trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let parsed = parse_to_ast(text, &CollectOptions::default(), &options)
            .map_err(|error| SyntaxError { line: error.line_display(), message: error.kind().to_string() })?;
        Ok(parsed.value.map_or_else(|| MISSING.clone(), |value| from_json(value, text)))
    }
}

impl Node {
    /// Reads `text`, with all [`Liberties`]. Both parsers refuse deep nesting, so the tree is safe to recurse into.
    pub fn parse(text: &str, format: Format) -> Result<Self, SyntaxError> {
        if format == Format::Json {
            return Liberties::ALL.parse(text);
        }
        let table = DeTable::parse(text).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            SyntaxError { line: 1 + before.filter(|&byte| byte == b'\n').count(), message: error.message().into() }
        })?;
        Ok(from_toml(DeValue::Table(table.into_inner()), 0..0, text))
    }

    /// A table's members; none of anything else.
    pub fn members(&self) -> &[Self] {
        if let Value::Table(members) = &self.value { members } else { &[] }
    }

    /// A list's items; none of anything else.
    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// A table's member. Of two equal keys the last counts, as in the hosts.
    pub fn get(&self, key: &str) -> &Self {
        self.members().iter().rfind(|member| member.key == key).unwrap_or(&MISSING)
    }

    /// The value that `keys` lead to.
    pub fn at(&self, keys: &[&str]) -> &Self {
        keys.iter().fold(self, |node, key| node.get(key))
    }

    /// Every value at `path`, in which `/` separates keys and `*` is any key.
    pub fn select(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |nodes, key| {
            nodes.iter().flat_map(|node| node.members()).filter(|member| key == "*" || member.key == key).collect()
        })
    }

    /// A table's members or a list's items.
    pub fn children(&self) -> &[Self] {
        if let Value::Table(children) | Value::List(children) = &self.value { children } else { &[] }
    }

    /// Whether the value is there.
    pub fn exists(&self) -> bool {
        self.value != Value::Missing
    }

    /// A string's text.
    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// A number or boolean, as the type asked for.
    pub fn scalar<T: std::str::FromStr>(&self) -> Option<T> {
        if let Value::Scalar(spelling) = &self.value { spelling.parse().ok() } else { None }
    }

    fn new(span: Range<usize>, value: Value) -> Self {
        Self { key: String::new(), start: span.start, span, value }
    }
}

fn from_json(value: ast::Value<'_>, text: &str) -> Node {
    let span = value.start()..value.end();
    let member = |member: ast::ObjectProp<'_>| Node {
        start: member.start(),
        key: member.name.into_string(),
        ..from_json(member.value, text)
    };
    let value = match value {
        ast::Value::Object(object) => Value::Table(object.properties.into_iter().map(member).collect()),
        ast::Value::Array(array) => Value::List(array.elements.into_iter().map(|item| from_json(item, text)).collect()),
        ast::Value::StringLit(string) => Value::Text(string.value.into_owned()),
        _ => Value::Scalar(text[span.clone()].to_owned()),
    };
    Node::new(span, value)
}

fn from_toml(value: DeValue<'_>, span: Range<usize>, text: &str) -> Node {
    let child = |child: toml::Spanned<DeValue<'_>>| {
        let span = child.span();
        from_toml(child.into_inner(), span, text)
    };
    let value = match value {
        DeValue::Table(table) => {
            let member = |(key, value): (toml::Spanned<toml::de::DeString<'_>>, _)| Node {
                start: key.span().start,
                key: key.into_inner().into_owned(),
                ..child(value)
            };
            let mut members: Vec<Node> = table.into_iter().map(member).collect();
            members.sort_by_key(|member| member.start);
            Value::Table(members)
        }
        DeValue::Array(array) => Value::List(array.into_iter().map(child).collect()),
        DeValue::String(string) => Value::Text(string.into_owned()),
        _ => Value::Scalar(text[span.clone()].to_owned()),
    };
    Node::new(span, value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_formats_give_the_same_values_at_their_places_in_the_text() {
        let json = "\u{feff}{\r\n // é\r\n \"servers\": {\"db\": {\"args\": [\"a\",], \"on\": true}}}";
        let toml = "\u{feff}# é\r\n[servers.db]\r\nargs = [\"a\",]\r\non = true";
        for (text, format) in [(json, Format::Json), (toml, Format::Toml)] {
            let root = Node::parse(text, format).unwrap();
            let server = root.select("servers/*")[0];
            assert_eq!((server.key.as_str(), server.get("on").scalar()), ("db", Some(true)));
            assert_eq!(server.get("args").items()[0].text(), Some("a"));
            assert_eq!(&text[server.get("args").span.clone()], "[\"a\",]");
        }
    }

    #[test]
    fn refuses_deep_nesting_and_names_the_line() {
        assert_eq!(Node::parse(&format!("\n{}", "[".repeat(100_000)), Format::Json).unwrap_err().line, 2);
        assert_eq!(Node::parse(&format!("\na = {}", "[".repeat(100_000)), Format::Toml).unwrap_err().line, 2);
    }
}
