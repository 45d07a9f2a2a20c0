//! Decoding of string escapes, which never fails.

use std::borrow::Cow;
use std::string::FromUtf8Error;

/// Decodes the contents of a JSON string. Lone surrogates and invalid UTF-8 become U+FFFD.
pub fn unescape(raw: &[u8]) -> Cow<'_, str> {
    if memchr::memchr(b'\\', raw).is_none() {
        // `from_utf8` has a fast path for ASCII that the lossy form lacks.
        return std::str::from_utf8(raw).map_or_else(|_| String::from_utf8_lossy(raw), Cow::Borrowed);
    }
    let mut bytes = Vec::with_capacity(raw.len());
    unescape_into(raw, &mut bytes);
    Cow::Owned(String::from_utf8(bytes).unwrap_or_else(FromUtf8Error::into_utf8_lossy))
}

/// Appends the decoded contents of a JSON string to `out`. A backslash that starts no escape is kept.
pub fn unescape_into(raw: &[u8], out: &mut Vec<u8>) {
    let mut copied = 0;
    for at in memchr::memchr_iter(b'\\', raw) {
        if at < copied {
            continue;
        }
        if let Some((character, length)) = escape_at(&raw[at..]) {
            out.extend_from_slice(&raw[copied..at]);
            match u8::try_from(character) {
                Ok(byte @ ..0x80) => out.push(byte),
                _ => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
            copied = at + length;
        }
    }
    out.extend_from_slice(&raw[copied..]);
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
#[inline]
pub fn escape_at(text: &[u8]) -> Option<(char, usize)> {
    let character = match text.strip_prefix(b"\\")?.first()? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        &same @ (b'"' | b'\\' | b'/') => char::from(same),
        _ => return unicode_escape(text),
    };
    Some((character, 2))
}

fn unicode_escape(text: &[u8]) -> Option<(char, usize)> {
    let units = [code_unit(text)?, text.get(6..).and_then(code_unit).unwrap_or(0)];
    let character = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((character, 6 * character.len_utf16()))
}

fn code_unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}
