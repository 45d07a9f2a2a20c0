//! Tokens that their format gives away.

use std::ops::Range;

use super::{checksum, jwt};
use crate::catalog::{self, Check, Keyword};
use crate::format::{self, Piece};
use crate::plausible::{self, Variety};
use crate::secret::Basis;
use crate::sieve::{MIN_RUN, is_run_byte};
use crate::text::{contains, count, count_back, starts_word, word_start};
use crate::{Confidence, Kind, Secret, Severity};

/// From this length on, a run in one base64 alphabet is an image, a signature or the like. Prefixes turn up in those
/// by chance, so only its start is looked at.
const BLOB: usize = 320;

/// How far before a run a keyword may start, when a dot or the like stands in it.
const LOOK_BACK: usize = 24;

/// A token whose keyword is not at its start, and which is all one run, has at least this length.
const MIN_WITH_INNER_KEYWORD: usize = 36;

/// A keyword this long is no accident, even in the middle of a word.
const UNMISTAKABLE: usize = 9;

#[inline]
pub(crate) fn is_uuid(run: &[u8]) -> bool {
    run.len() == 36 && [8, 13, 18, 23].iter().all(|&at| run[at] == b'-')
}

/// Finds the tokens whose keyword is in `run` or just before it, and not before `done`.
#[inline]
pub(crate) fn find(text: &[u8], run: Range<usize>, done: &mut usize, found: &mut Vec<Secret>) {
    let mut search = |starts: Range<usize>| {
        let from = starts.start.max(*done);
        let window = text.get(from..text.len().min(starts.end + 2)).unwrap_or_default();
        for (offset, trigram) in window.array_windows().enumerate() {
            if catalog::may_start_keyword(*trigram) && from + offset >= *done {
                find_at(text, from + offset, done, found);
            }
        }
    };
    let is_joint = |byte: Option<&u8>| matches!(byte, Some(b'.' | b'~' | b':' | b'$' | b'%'));
    let start = if is_joint(text[..run.start].last()) { run.start.saturating_sub(LOOK_BACK) } else { run.start };
    if run.len() < MIN_WITH_INNER_KEYWORD && !is_joint(text.get(run.end)) {
        return search(start..run.end + 1 - MIN_RUN);
    } else if run.len() < BLOB {
        return search(start..run.end);
    }
    let bytes = &text[run.clone()];
    if memchr::memchr2(b'-', b'_', bytes).is_none() {
        return search(start..run.start + 8);
    }
    let mut start = start;
    for end in memchr::memchr2_iter(b'/', b'+', bytes).map(|offset| run.start + offset + 1).chain([run.end]) {
        search(start..if end - start < BLOB { end } else { start + LOOK_BACK + 8 });
        start = end;
    }
}

#[inline(never)]
fn find_at(text: &[u8], at: usize, done: &mut usize, found: &mut Vec<Secret>) {
    let Some(mut secret) = catalog::keywords_at(&text[at..]).find_map(|keyword| read(text, at, keyword)) else {
        return;
    };
    *done = secret.span.end;
    if Kind::of(&secret.rule).check == Some(Check::AwsPair) {
        if is_in_signed_url(&text[..at]) {
            return;
        }
        if let Some(other_half) = aws_secret_near(text, &secret.span) {
            secret.severity = Severity::High;
            found.push(other_half);
        }
    }
    found.push(secret);
}

fn read(text: &[u8], at: usize, keyword: &Keyword) -> Option<Secret> {
    let (kind, fixed) = (keyword.kind(), keyword.text.get().as_bytes());
    let start = at - format::match_end(keyword.before.get(), &text[..at])?;
    let start = if start < at { word_start(text, start).min(at) } else { start };
    let after_separator = fixed.len() < 5 && matches!(text[..start].last(), Some(b'_' | b'-'));
    let starts_well = starts_word(text, start) && !after_separator || fixed.len() >= UNMISTAKABLE;
    if !starts_well && kind.check != Some(Check::Crc32Base62) {
        return None;
    }
    let body = at + fixed.len();
    let end = body + format::match_start(keyword.after.get(), &text[body..])?;
    let ends_well = !text.get(end).is_some_and(|&next| next.is_ascii_alphanumeric() || fixed.len() < 5 && next == b'_');
    // A format that allows dots would take the full stop of a sentence.
    let end = end - count_back(&text[body..end], 3, |byte| byte == b'.');
    let token = &text[start..end];
    if kind.check == Some(Check::Jwt) {
        return jwt::judge(token, start..end);
    }
    let sum = kind.check.and_then(|check| checksum::expected(check, token, body - start));
    let confidence = match sum.map(|sum| token.ends_with(&sum)) {
        Some(true) => Confidence::High,
        _ if !starts_well || !ends_well => return None,
        Some(false) => Confidence::Medium,
        None if kind.check == Some(Check::Firebase) && is_firebase_web_key(text, start..end) => Confidence::Low,
        None => Confidence::High,
    };
    let drawn = if at - start > end - body { &text[start..at] } else { longest_field(keyword, &text[body..end]) };
    let label = if start == at { fixed } else { b"" };
    (!plausible::is_made_up(drawn))
        .then(|| Secret::new(kind, Basis::Format, confidence, start..end, token).labelled(label))
}

/// The part of a token's body that was drawn at random. Ids and host names before it may well look made up.
fn longest_field<'a>(keyword: &Keyword, body: &'a [u8]) -> &'a [u8] {
    let (mut longest, mut before, mut skipped) = (0, 0, 0);
    for piece in format::pieces(keyword.after.get()) {
        match piece {
            Piece::Literal(literal) => before += literal.len(),
            Piece::Field(field) => {
                if field.min > longest.max(15) {
                    (longest, skipped) = (field.min, before);
                }
                before += field.min;
            }
        }
    }
    &body[skipped.min(body.len())..]
}

/// A signed link or request names its key id, which gives nothing away.
fn is_in_signed_url(before: &[u8]) -> bool {
    let before = &before[before.len().saturating_sub(16)..];
    contains(before, b"Credential=") || before.ends_with(b"AWSAccessKeyId=") && !before.starts_with(b"\n")
}

/// A Google key that a Firebase app ships to browsers is public by design.
fn is_firebase_web_key(text: &[u8], key: Range<usize>) -> bool {
    let before = &text[key.start.saturating_sub(24)..key.start];
    let after = &text[key.end..text.len().min(key.end + 48)];
    contains(before, b"firebase_api_key") || contains(before, b"apiKey") && contains(after, b"authDomain")
}

/// The secret half of an AWS key pair, which has no format of its own to speak of.
fn aws_secret_near(text: &[u8], id: &Range<usize>) -> Option<Secret> {
    const REACH: usize = 240;
    let mut at = id.start.saturating_sub(REACH);
    let mut candidates = Vec::new();
    while at < text.len().min(id.end + REACH) {
        let end = at + count(&text[at..], REACH, is_run_byte);
        let span = word_start(text, at).min(end)..end;
        let value = &text[span.clone()];
        if value.len() == 40 && format::match_start("{b64:40}", value).is_some() && text.get(end) != Some(&b'=') {
            let variety = Variety::of(value);
            let is_whole = at == 0 || !is_run_byte(text[at - 1]);
            if is_whole
                && variety.lower
                && variety.upper
                && plausible::is_random(value)
                && !plausible::is_made_up(value)
            {
                candidates.push(span);
            }
        }
        at = end + 1;
    }
    // In a list of pairs, each secret follows its id.
    let span = candidates.iter().find(|span| span.start > id.start).or(candidates.last())?.clone();
    Some(Secret::new(Kind::of("aws-secret-access-key"), Basis::Vendor, Confidence::High, span.clone(), &text[span]))
}
