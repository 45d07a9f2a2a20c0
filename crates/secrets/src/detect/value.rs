//! The value on the right of an assignment or an option.

use std::ops::Range;

use crate::Confidence;
use crate::plausible::{self, Variety};
use crate::text::{ByteSet, character, count, count_back, words};

pub(super) const MIN_PASSWORD: usize = 8;
const MIN_TOKEN: usize = 16;
/// Session tokens reach a few thousand characters.
const MAX_LENGTH: usize = 4096;

static IN_SHELL_WORD: ByteSet = ByteSet::visible_but(b"\"'`\\");
static IN_WORD: ByteSet = ByteSet::visible_but(b"\"'`\\&;,)<>}]|");

/// How keys start that are public by design, and how hashes and names of secrets do.
const PUBLIC_PREFIXES: &str = "pk_ pk. pk- phc_ sb_publishable_ ssh- sha1- sha256 sha384- sha512- arn: projects/ \
    age1 $2a$ $2b$ $2y$ $argon2 $6$ $5$ $1$ $y$ $apr1$ pbkdf2 scrypt vault: encrypted: ENC[";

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
        let inside = if is_shell { &IN_SHELL_WORD } else { &IN_WORD };
        let word = &text[start..start + count(&text[start..], MAX_LENGTH, |byte| inside.has(byte))];
        let chained = word.array_windows().position(|pair| pair == b"&&").unwrap_or(word.len());
        let is_cut_off = word.ends_with(b"...") || text[start + word.len()..].starts_with("…".as_bytes());
        let length = chained - count_back(&word[..chained], 4, |byte| b";,.):".contains(&byte));
        let length = if is_cut_off { 0 } else { length };
        Self { span: start..start + length, quoted: false }
    }
}

/// Whether `text` starts with a word that is long enough to be a password.
#[inline]
pub(super) fn has_long_word(text: &[u8]) -> bool {
    text.first_chunk::<MIN_PASSWORD>().is_some_and(|start| start.iter().fold(true, |all, &byte| all & (byte > b' ')))
}

/// Whether an unquoted value is an expression.
pub(super) fn is_code(value: &[u8]) -> bool {
    value.iter().any(|byte| b"([{".contains(byte))
        || value.array_windows().any(|pair| pair == b"::" || pair == b"->")
        || value.iter().any(|byte| b"._".contains(byte)) && plausible::wordiness(value) >= 45
}

/// Whether a value could be a token.
pub(super) fn is_drawn(value: &[u8]) -> bool {
    value.len() >= MIN_TOKEN && plausible::is_random(value)
}

/// Whether a value is no secret whatever it is called. A JWT is judged by its claims alone.
pub(super) fn is_public(value: &[u8]) -> bool {
    let is_number = value.strip_prefix(b"0x").is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
    is_number
        || value.starts_with(b"eyJ") && value.contains(&b'.')
        || words(PUBLIC_PREFIXES).any(|prefix| value.starts_with(prefix))
}

/// A value as it was before it was escaped, however often that was.
pub(super) fn unescape(mut text: &[u8]) -> Vec<u8> {
    if !text.contains(&b'\\') {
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
    let is_long = match password.len() {
        16.. => true,
        12.. if variety.digit => true,
        10.. => !variety.digit && plausible::wordiness(stem) < 40,
        _ => false,
    };
    is_long && plausible::is_random(stem)
}

/// How much a value looks like a real password by itself; none if it looks like a word or a number.
pub(super) fn grade_password(password: &[u8]) -> Option<Confidence> {
    let variety = Variety::of(password);
    let sorts = [variety.lower, variety.upper, variety.digit, variety.symbol].into_iter().filter(|&has| has).count();
    match sorts {
        _ if is_generated(password) => Some(Confidence::Medium),
        _ if !variety.lower && !variety.upper || !variety.digit && !variety.symbol => None,
        4 => Some(Confidence::Medium),
        3 if variety.digit && variety.symbol && password.len() >= 10 => Some(Confidence::Medium),
        _ => Some(Confidence::Low),
    }
}
