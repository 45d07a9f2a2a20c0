//! The value on the right of an assignment or an option.

use std::ops::Range;

use crate::Confidence;
use crate::plausible::{self, Variety};
use crate::text::{backslashes, character, count, count_back};

/// Session tokens reach a few thousand characters.
const MAX_LENGTH: usize = 4096;

pub(super) struct Value {
    pub(super) span: Range<usize>,
    pub(super) quoted: bool,
}

impl Value {
    /// The one word at `at`, quoted or not. In a shell or an env file, punctuation does not end it.
    ///
    /// The span never cuts an escape in two or leaves its JSON string, so masking it keeps a record well formed.
    #[inline]
    pub(super) fn read(text: &[u8], at: usize, is_shell: bool) -> Option<Self> {
        match character(&text[at..])? {
            (quote @ (b'"' | b'\'' | b'`'), length) => Self::quoted(text, at + length, quote, length - 1),
            _ => Some(Self::bare(text, at, is_shell)),
        }
    }

    fn quoted(text: &[u8], start: usize, quote: u8, escapes: usize) -> Option<Self> {
        // Then the quote was the end of a JSON string.
        if matches!(text.get(start)?, b',' | b':' | b'}' | b']') {
            return None;
        }
        let mut at = start;
        while at - start < MAX_LENGTH {
            match character(&text[at..])? {
                (byte, length) if byte == quote && length - 1 <= escapes => {
                    return Some(Self { span: start..at, quoted: true });
                }
                (b'"', 1) => return None,
                (b'\\', length) if length % 2 == 1 && text.get(at + length) == Some(&b'u') => return None,
                (byte, length) if byte > b' ' => at += length,
                _ => return None,
            }
        }
        None
    }

    fn bare(text: &[u8], start: usize, is_shell: bool) -> Self {
        let is_inside = |byte: u8| match byte {
            b'"' | b'\'' | b'`' | b'\\' => false,
            b'&' | b';' | b',' | b')' | b'<' | b'>' | b'}' | b']' | b'|' => is_shell,
            _ => byte.is_ascii_graphic(),
        };
        let word = &text[start..start + count(&text[start..], MAX_LENGTH, is_inside)];
        let chained = word.array_windows().position(|pair| pair == b"&&").unwrap_or(word.len());
        let length = chained - count_back(&word[..chained], 4, |byte| b";,.):".contains(&byte));
        Self { span: start..start + length, quoted: false }
    }
}

/// A value as it was before it was escaped, however often that was.
pub(super) fn unescape(mut text: &[u8]) -> Vec<u8> {
    if backslashes(text) == 0 && !text.contains(&b'\\') {
        return text.to_owned();
    }
    let mut value = Vec::with_capacity(text.len());
    while let Some((byte, length)) = character(text) {
        value.push(byte);
        text = &text[length..];
    }
    value
}

/// Whether a password looks generated rather than chosen.
pub(super) fn is_generated(password: &[u8]) -> bool {
    let variety = Variety::of(password);
    let digits_at_end = count_back(password, usize::MAX, |byte| !byte.is_ascii_alphabetic());
    let stem = &password[..password.len() - digits_at_end];
    password.len() >= 12 && (variety.digit || password.len() >= 16) && plausible::is_random(stem)
}

/// How much a value looks like a real password by itself; none if it looks like a word or a number.
pub(super) fn grade_password(password: &[u8]) -> Option<Confidence> {
    let variety = Variety::of(password);
    let sorts = [variety.lower, variety.upper, variety.digit, variety.symbol].into_iter().filter(|&has| has).count();
    match sorts {
        _ if is_generated(password) => Some(Confidence::Medium),
        _ if !variety.lower && !variety.upper || !variety.digit && !variety.symbol => None,
        4 => Some(Confidence::Medium),
        _ => Some(Confidence::Low),
    }
}
