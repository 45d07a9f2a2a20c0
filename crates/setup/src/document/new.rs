//! A value that is about to be written, in the style of the file around it.

use chaperon_hosts::files::Format;

/// A value that is about to be written. Members keep their order.
#[derive(Clone)]
pub(crate) enum New {
    Table(Vec<(String, New)>),
    List(Vec<New>),
    /// Written as it is.
    Spelt(String),
}

/// How the lines of a file look.
#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    pub format: Format,
    /// One level of indentation.
    pub step: &'a str,
}

impl New {
    pub(crate) fn text(text: &str) -> Self {
        Self::Spelt(quote(text))
    }

    pub(crate) fn table<'a>(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Table(members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// A whole JSON file.
    pub(crate) fn to_json(&self) -> String {
        self.write(None, Style { format: Format::Json, step: "  " }, Some("\n")) + "\n"
    }

    /// The value, after its key if it has one. `margin` is the line break and indentation before it, if it has a line.
    pub(super) fn write(&self, key: Option<&str>, style: Style<'_>, margin: Option<&str>) -> String {
        let (open, close, children): (_, _, Vec<_>) = match self {
            Self::Spelt(text) => (text.as_str(), "", Vec::new()),
            Self::List(items) => ("[", "]", items.iter().map(|item| (None, item)).collect()),
            Self::Table(members) => ("{", "}", members.iter().map(|(key, value)| (Some(&**key), value)).collect()),
        };
        let is_plain_list = children.iter().all(|(key, child)| key.is_none() && matches!(child, Self::Spelt(_)));
        // An inline table of TOML may not span lines.
        let margin = margin.filter(|_| style.format == Format::Json && !is_plain_list);
        let inner = margin.map(|margin| format!("{margin}{}", style.step));
        let children: Vec<_> = children.iter().map(|(key, child)| child.write(*key, style, inner.as_deref())).collect();
        let body = match inner.zip(margin) {
            Some((inner, margin)) => format!("{inner}{}{margin}", children.join(&format!(",{inner}"))),
            None => children.join(", "),
        };
        let label = key.map_or_else(String::new, |key| match style.format {
            Format::Json => format!("{}: ", quote(key)),
            Format::Toml if key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => format!("{key} = "),
            Format::Toml => format!("{} = ", quote(key)),
        });
        format!("{label}{open}{body}{close}")
    }
}

/// A string that means the same in JSON and TOML.
pub(super) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', r"\u007f")
}
