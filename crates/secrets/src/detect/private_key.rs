//! Private keys in PEM, OpenSSH, PGP and PuTTY armour, however their lines are quoted, numbered or escaped.

use std::ops::Range;

use crate::secret::Basis;
use crate::text::{character, count_back, word_start};
use crate::{Confidence, Kind, Secret, decode, plausible};

/// The most text that one key takes, escapes and line prefixes included.
const MAX_LENGTH: usize = 64 << 10;
/// The most text before the first line, and between two: armour headers, line numbers, file names, quotes.
const MAX_HEADERS: usize = 400;
const MAX_GAP: usize = 160;
/// A shorter word is no line of a key, unless it is the last.
const MIN_LINE: usize = 40;

const PUTTY: &[u8] = b"PuTTY-User-";

/// Whether the word "key" at `at` is part of a key's first line.
#[inline]
pub(crate) fn is_header(text: &[u8], at: usize) -> bool {
    let (before, rest) = text.split_at(at);
    before.ends_with(b"PRIVATE ") && (rest.starts_with(b"KEY--") || rest.starts_with(b"KEY BLOCK--"))
        || before.ends_with(PUTTY) && rest.starts_with(b"Key-File-")
}

/// Reads the key whose header is at `at`, and sets `done` to how far it read.
pub(crate) fn find(text: &[u8], at: usize, done: &mut usize) -> Option<Secret> {
    let (before, text) = (&text[..at], &text[..text.len().min(at + MAX_LENGTH)]);
    let (label, start) = if before.ends_with(PUTTY) {
        let rest = &text[at..text.len().min(at + 4096)];
        *done = at + rest.len();
        (&b"PuTTY"[..], at + memchr::memmem::find(rest, b"Private-Lines:")?)
    } else {
        let label = &before[at - count_back(before, 40, |byte| byte.is_ascii_alphanumeric() || byte == b' ')..];
        (label.strip_circumfix(b"BEGIN ", b"PRIVATE ")?.trim_ascii(), at + count_dashes(text, at))
    };
    let (span, value, stopped) = body(text, start);
    *done = stopped;
    // The lines of a real key may hold long stretches of zeros, but never all of them.
    if value.len() < 60
        || value.split(|&byte| byte == b'\n').filter(|line| line.len() >= MIN_LINE).all(plausible::is_made_up)
    {
        return None;
    }
    let is_encrypted = label == b"ENCRYPTED" || memchr::memmem::find(&text[start..span.start], b"ENCRYPTED").is_some();
    let kind = match label {
        _ if is_encrypted => "encrypted-private-key",
        b"OPENSSH" | b"PuTTY" => "ssh-private-key",
        b"PGP" => "pgp-private-key",
        _ if before[at.saturating_sub(64)..].windows(11).any(|word| word == b"private_key") && is_google(text, at) => {
            "gcp-service-account-key"
        }
        _ => "private-key",
    };
    let label = [label, b" PRIVATE KEY "].concat();
    Some(Secret::new(Kind::of(kind), Basis::Armour, Confidence::High, span, &value).labelled(label.trim_ascii_start()))
}

/// The length of the rest of the header.
fn count_dashes(text: &[u8], at: usize) -> usize {
    let words = crate::text::count(&text[at..], 9, |byte| byte != b'-');
    words + crate::text::count(&text[at + words..], 5, |byte| byte == b'-')
}

fn is_google(text: &[u8], at: usize) -> bool {
    memchr::memmem::find(&text[at.saturating_sub(400)..at], b"service_account").is_some()
}

/// Where the key's lines stand, the lines, and where reading stopped.
fn body(text: &[u8], start: usize) -> (Range<usize>, Vec<u8>, usize) {
    let (mut span, mut value, mut at) = (start..start, Vec::new(), start);
    let (mut word, mut width) = (Vec::new(), 0);
    // The last line may be short, and is told from line numbers and file names by the footer that follows it.
    let mut last_line = None;
    while at < text.len() && at - span.end < if value.is_empty() { MAX_HEADERS } else { MAX_GAP } {
        if text[at..].starts_with(b"----") || text[at..].starts_with(b"Private-MAC") {
            if let Some((line, end)) = last_line.filter(|_| !value.is_empty()) {
                value.push(b'\n');
                value.extend::<Vec<u8>>(line);
                span.end = end;
            }
            break;
        }
        let from = at;
        at = read_word(text, at, &mut word);
        if word.len() >= MIN_LINE && !is_path(&word) {
            // A diff marks each line with a plus, which is also a base64 digit.
            let marked =
                usize::from(word[0] == b'+' && matches!(word.len(), 65 | 71) || width > 0 && word.len() > width);
            if value.is_empty() {
                (span.start, width) = (from + marked, word.len() - marked);
            } else {
                value.push(b'\n');
            }
            value.extend(&word[marked..]);
            (span.end, last_line) = (at, None);
        } else if word.len() >= 4
            && last_line.is_none()
            && ends_line(&text[at..])
            && !word.iter().all(u8::is_ascii_digit)
        {
            let marked = usize::from(word[0] == b'+' && text[..span.start].ends_with(b"+"));
            last_line = Some((word[marked..].to_vec(), at));
        } else if word.is_empty() {
            at = after_character(text, at);
        }
    }
    (span, value, at)
}

/// Reads base64 characters into `word`, and returns where they end.
fn read_word(text: &[u8], mut at: usize, word: &mut Vec<u8>) -> usize {
    word.clear();
    while let Some(&byte) = text.get(at) {
        let (byte, length) = if byte == b'\\' { decode::escape_at(&text[at..]).unwrap_or((0, 0)) } else { (byte, 1) };
        if !byte.is_ascii_alphanumeric() && !b"+/=".contains(&byte) {
            break;
        }
        word.push(byte);
        at += length;
    }
    at
}

fn is_path(word: &[u8]) -> bool {
    plausible::wordiness(word) >= 70
}

fn ends_line(rest: &[u8]) -> bool {
    character(rest).is_some_and(|(next, _)| b"\r\n \"'\\".contains(&next)) || rest.starts_with(b"----")
}

/// Where the lines of the key in `span` stand, without the line numbers and quotes between them.
pub(crate) fn lines(text: &[u8], span: Range<usize>) -> Vec<Range<usize>> {
    let (text, mut at) = (&text[..span.end], span.start);
    let (mut lines, mut word) = (Vec::new(), Vec::new());
    while at < text.len() {
        let end = read_word(text, at, &mut word);
        if word.len() >= MIN_LINE || end == text.len() {
            lines.push(at..end);
        }
        at = if word.is_empty() { after_character(text, at) } else { end };
    }
    // Percent-encoding breaks lines up beyond recognition, and leaves no structure between them to keep.
    if text[span.clone()].contains(&b'%') && !text[span.clone()].contains(&b'"') { vec![span] } else { lines }
}

fn after_character(text: &[u8], at: usize) -> usize {
    word_start(text, at + character(&text[at..]).map_or(1, |(_, length)| length))
}
