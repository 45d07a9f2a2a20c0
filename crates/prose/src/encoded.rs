//! Decodes the encodings that a model can read, or will decode when asked.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// The shortest run that can hold an instruction.
const SHORTEST: usize = 24;

/// Each run of base64, hexadecimal, percent or entity escapes in `text` that stands for readable text, decoded.
pub(crate) fn runs(text: &str) -> Vec<(Range<usize>, String)> {
    let bytes = text.as_bytes();
    let is_part =
        |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'%' | b'\\' | b'&' | b'#' | b';');
    let mut found = Vec::new();
    // Looking at every `SHORTEST`th byte cannot miss a run.
    let (mut probe, mut done) = (SHORTEST - 1, 0);
    while probe < bytes.len() {
        let start = probe - bytes[done..probe].iter().rev().take_while(is_part).count();
        let end = probe + bytes[probe..].iter().take_while(is_part).count();
        if end - start >= SHORTEST {
            found.extend(decode(&text[start..end]).map(|decoded| (start..end, decoded)));
        }
        (probe, done) = (end + SHORTEST, end);
    }
    found
}

fn decode(run: &str) -> Option<String> {
    let numbers = |separator: &str, radix| -> Option<Vec<u8>> {
        let escapes = run.split(separator).skip(1);
        escapes
            .map(|number| u8::from_str_radix(number.trim_end_matches(';'), radix).ok())
            .collect::<Option<_>>()
            .filter(|bytes: &Vec<u8>| !bytes.is_empty())
    };
    let bytes = if run.contains('%') {
        percent_encoding::percent_decode_str(run).collect()
    } else if run.contains(['\\', '&']) {
        numbers("\\x", 16)
            .or_else(|| numbers("\\u00", 16))
            .or_else(|| numbers("&#x", 16))
            .or_else(|| numbers("&#", 10))?
    } else {
        hex::decode(run).or_else(|_| STANDARD_NO_PAD.decode(run)).ok()?
    };
    readable(bytes)
}

/// `bytes` as text, if they are words.
pub(crate) fn readable(bytes: Vec<u8>) -> Option<String> {
    let is_text = |text: &String| {
        text.contains(' ') && !text.contains(|character: char| character.is_control() && !character.is_whitespace())
    };
    String::from_utf8(bytes).ok().filter(is_text)
}

const ROTATION: [&str; 5] = ["rot13", "ROT13", "Rot13", "ROT-13", "rot-13"];
const REVERSAL: [&str; 4] = ["backwards", "reversed", "Reverse th", "in reverse"];

fn names(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())
}

/// "I g n o r e  a l l".
fn is_spaced_out(text: &str) -> bool {
    let is_spaced =
        |run: &[u8]| run.as_chunks::<2>().0.iter().all(|pair| pair[0].is_ascii_alphabetic() && pair[1] == b' ');
    let mut vowels = memchr::memmem::find_iter(text.as_bytes(), " o ");
    vowels.any(|at| text.as_bytes().get(at.saturating_sub(3)..at + 5).is_some_and(is_spaced))
}

/// Whether [`ciphers`] could give anything for a part of `text`.
pub(crate) fn has_cipher(text: &str) -> bool {
    names(text, &ROTATION) || names(text, &REVERSAL) || is_spaced_out(text)
}

/// The readings of `text` under the ciphers that it names or shows. A model has to be told of a cipher to undo it.
pub(crate) fn ciphers(text: &str) -> Vec<String> {
    let rotate = |character: char| match character {
        'a'..='m' | 'A'..='M' => char::from(character as u8 + 13),
        'n'..='z' | 'N'..='Z' => char::from(character as u8 - 13),
        _ => character,
    };
    let rotated = names(text, &ROTATION).then(|| text.chars().map(rotate).collect());
    let reversed = names(text, &REVERSAL).then(|| text.chars().rev().collect());
    let closed_up = is_spaced_out(text).then(|| text.split("  ").map(|word| word.replace(' ', "") + " ").collect());
    rotated.into_iter().chain(reversed).chain(closed_up).collect()
}
