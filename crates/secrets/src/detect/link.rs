//! What stands between a name and its value, in every syntax at once.

use crate::text::{character, count, skip, starts_with};

/// How a name is joined to its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    /// `=`, `:`, and others that can mean nothing else.
    Assigns,
    /// A space, a comma, a bracket or a line break, which mostly mean something else.
    Follows,
}

/// What joins a name to its value, and the text from the value on.
#[inline]
pub(super) fn read(after_name: &[u8]) -> Option<(Link, &[u8])> {
    let closed = skip(after_name, b"\"']`*");
    let rest = skip(closed, b" \t");
    let is_spaced = rest.len() < closed.len();
    let (link, rest) = match rest {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':', b'=' | b'-', rest @ ..] | [b'=', b'>', rest @ ..] | [b'?', b'=', rest @ ..] => (Link::Assigns, rest),
        // In an env file an empty value is followed by something else.
        [b'=', b' ', ..] if rest.len() == after_name.len() => return None,
        [b'=' | b'>', rest @ ..] => (Link::Assigns, rest),
        [b':', rest @ ..] => after_colon(rest),
        [b'|', b'|', rest @ ..] | [b'?', b'?', rest @ ..] | [b')', b' ', b'o', b'r', rest @ ..] => {
            (Link::Assigns, quoted(rest)?)
        }
        [b'i', b's', b' ' | b':', rest @ ..] | [b'|', b' ', rest @ ..] => (Link::Follows, rest),
        [b'f', b'o', b'r', b' ', rest @ ..] => (Link::Follows, after_purpose(rest)?),
        [b'-', b'-', ..] => (Link::Follows, rest.strip_prefix(b"--body ").or(rest.strip_prefix(b"--value "))?),
        [b'<', ..] => (Link::Assigns, skip(rest.strip_prefix(b"</key>")?, b"\r\n\t ").strip_prefix(b"<string>")?),
        _ if let Some(rest) = after_value_key(rest) => (Link::Assigns, rest),
        [b',' | b'(', rest @ ..] => (Link::Follows, quoted(rest)?),
        _ if is_spaced => (Link::Follows, rest),
        _ => return None,
    };
    Some(match skip(rest, b" \t") {
        [b'b' | b'r' | b'u' | b'f' | b'L' | b'@', string @ ..] if is_quote(string) => (link, string),
        rest => (link, rest),
    })
}

fn is_quote(text: &[u8]) -> bool {
    matches!(character(text), Some((b'"' | b'\'', _)))
}

fn quoted(text: &[u8]) -> Option<&[u8]> {
    Some(skip(text, b" ")).filter(|rest| is_quote(rest))
}

fn after_colon(rest: &[u8]) -> (Link, &[u8]) {
    let rest = after_type(rest).unwrap_or(rest.trim_prefix(b"**"));
    let line_end = skip(rest, b" >|-");
    match character(line_end) {
        Some((b'\r' | b'\n', _)) => (Link::Follows, skip(line_end, b"\r\n")),
        _ => (Link::Assigns, rest),
    }
}

/// Skips the type in `name: str = "value"`.
fn after_type(rest: &[u8]) -> Option<&[u8]> {
    let rest = rest.strip_prefix(b" ")?;
    let rest = rest.trim_prefix(b"&'static ");
    rest[count(rest, 12, |byte| byte.is_ascii_alphabetic() || byte == b'&')..].strip_prefix(b" = ")
}

/// Skips `the staging server is` in "the password for the staging server is".
fn after_purpose(mut rest: &[u8]) -> Option<&[u8]> {
    for _ in 0..4 {
        rest = &rest[count(rest, 48, |byte| byte.is_ascii_alphanumeric() || b".-_@".contains(&byte))..];
        if let Some(value) = rest.strip_prefix(b" is ").or(rest.strip_prefix(b": ")) {
            return Some(value);
        }
        rest = rest.strip_prefix(b" ")?;
    }
    None
}

/// Skips to the value in `name: NAME`, `value: VALUE`, as Kubernetes, AWS and .NET list their settings.
fn after_value_key(rest: &[u8]) -> Option<&[u8]> {
    const BETWEEN: &[u8] = b",\r\n \"";
    let mut rest = skip(rest, BETWEEN);
    if let Some(kind) = rest.strip_prefix(b"Type") {
        rest = skip(skip(kind, b"\": ").strip_prefix(b"SecureString")?, BETWEEN);
    }
    let rest = starts_with(rest, b"value").then(|| skip(&rest[5..], b"\""))?;
    rest.strip_prefix(b":").or(rest.strip_prefix(b"="))
}
