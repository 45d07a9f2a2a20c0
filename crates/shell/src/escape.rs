//! Backslash escapes.

use std::borrow::Cow;

/// Resolves the C-style escapes of `$'…'` and `printf`, which string literals in most languages share.
pub fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let (character, length) = match after.bytes().next() {
            Some(b'n') => (Some('\n'), 1),
            Some(b't') => (Some('\t'), 1),
            Some(b'r') => (Some('\r'), 1),
            Some(byte @ (b'\\' | b'\'' | b'"' | b'`')) => (Some(char::from(byte)), 1),
            Some(b'x') => number(after, 1, 2, 16),
            Some(b'u') => number(after, 1, 4, 16),
            Some(b'0'..=b'7') => number(after, 0, if after.starts_with("01") { 4 } else { 3 }, 8),
            _ => (None, 0),
        };
        plain.push(character.unwrap_or('\\'));
        rest = if character.is_some() { &after[length..] } else { after };
    }
    plain.push_str(rest);
    Cow::Owned(plain)
}

/// The character that up to `most` digits after `skip` bytes stand for, and the bytes used.
fn number(text: &str, skip: usize, most: usize, radix: u32) -> (Option<char>, usize) {
    let digits = text[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
    let code = u32::from_str_radix(&text[skip..skip + digits], radix).ok();
    // NUL separates names as a line break does, and cannot stand in an argument.
    (code.and_then(char::from_u32).map(|character| if character == '\0' { '\n' } else { character }), skip + digits)
}
