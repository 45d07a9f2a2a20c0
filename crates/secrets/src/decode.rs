//! Encodings that a secret may be inside, and the way back from decoded bytes to the text.

use std::ops::Range;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::sieve::is_run_byte;
use crate::text::{ByteSet, backslashes, count, count_back, skip, word_start};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

static HEX_DIGITS: ByteSet = ByteSet::of(b"0-9a-fA-F");

/// The fewest bytes whose base64 is recognised.
pub(crate) const MIN_WRAPPED: usize = 15;

/// Decodes either alphabet, padded or not, and ignores a last character that holds no whole byte.
pub(crate) fn base64(text: &[u8]) -> Option<Vec<u8>> {
    let length = text.len() - count_back(text, 2, |byte| byte == b'=');
    let text = &text[..length - usize::from(length % 4 == 1)];
    BASE64.decode(text.iter().copied().map(to_standard_alphabet).collect::<Vec<_>>()).ok()
}

fn to_standard_alphabet(byte: u8) -> u8 {
    match byte {
        b'-' => b'+',
        b'_' => b'/',
        _ => byte,
    }
}

/// The value of each base64 character, in either alphabet.
static SEXTETS: [u8; 256] = {
    let mut sextets = [63; 256];
    let mut byte = 0u8;
    while byte < 128 {
        sextets[byte as usize] = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' | b'-' => 62,
            _ => 63,
        };
        byte += 1;
    }
    sextets
};

fn is_text(byte: u8) -> bool {
    matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t')
}

/// Whether `text` starts with the base64 of twelve bytes of text. Images, hashes and signatures fail at once.
#[inline]
fn is_base64_of_text(text: &[u8]) -> bool {
    let Some(text) = text.first_chunk::<16>() else { return false };
    // Every fourth character holds the top six bits of a byte, which rules out most words at little cost.
    if [0, 4, 8, 12].iter().fold(0, |any, &at| any | SEXTETS[usize::from(text[at])]) >= 32 {
        return false;
    }
    let bits = |half: &[u8]| half.iter().fold(0u64, |bits, &byte| bits << 6 | u64::from(SEXTETS[usize::from(byte)]));
    let halves = [bits(&text[..8]), bits(&text[8..])];
    (halves[0] | halves[1]) & 0x8080_8080_8080 == 0
        && halves.iter().all(|half| half.to_be_bytes()[2..].iter().copied().all(is_text))
}

#[inline]
fn is_hex_of_text(text: &[u8]) -> bool {
    let mut bytes = [0; 12];
    text.len() >= 32
        && text[..8].iter().step_by(2).fold(true, |all, byte| all & matches!(byte, b'0'..=b'7'))
        && hex::decode_to_slice(&text[..24], &mut bytes).is_ok()
        && bytes.into_iter().all(is_text)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Radix {
    Base64,
    Hex,
}

/// Text in base64 or hex, which may be wrapped over lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Wrapping {
    radix: Radix,
    pub(crate) start: usize,
}

impl Wrapping {
    /// How far apart a long run is sampled for text.
    const SAMPLE_STEP: usize = 512;

    /// The encoding of `run`, if it holds text.
    #[inline]
    pub(crate) fn of(text: &[u8], run: Range<usize>) -> Option<Self> {
        let start = word_start(text, run.start);
        let run = text.get(start..run.end).filter(|run| run.len() >= MIN_WRAPPED * 4 / 3)?;
        let prefix = if run.starts_with(b"0x") { 2 } else { 0 };
        if is_hex_of_text(&run[prefix..]) {
            return Some(Self { radix: Radix::Hex, start: start + prefix });
        }
        if (0..run.len()).step_by(Self::SAMPLE_STEP).any(|at| is_base64_of_text(&run[at..])) {
            return Some(Self { radix: Radix::Base64, start });
        }
        // What is glued to its front, such as a URL's path, shifts the encoding.
        let at = (run.len() >= 40).then(|| (run.len() / 2).max(run.len().saturating_sub(64)))?;
        if let Some(at) = (at..at + 4).find(|&at| is_base64_of_text(&run[at..])) {
            return Some(Self { radix: Radix::Base64, start: start + at % 4 });
        }
        let digits = count_back(run, usize::MAX, |byte| HEX_DIGITS.has(byte)) & !1;
        is_hex_of_text(&run[run.len() - digits..])
            .then(|| Self { radix: Radix::Hex, start: start + run.len() - digits })
    }

    pub(crate) fn decode(self, text: &[u8]) -> Unwrapped {
        let is_digit = |byte: u8| if self.radix == Radix::Hex { HEX_DIGITS.has(byte) } else { is_run_byte(byte) };
        let (mut digits, mut lines, mut at) = (Vec::new(), Vec::new(), self.start);
        let end = loop {
            let length = count(&text[at..], usize::MAX, is_digit);
            lines.push((digits.len(), at));
            digits.extend_from_slice(&text[at..at + length]);
            let rest = &text[at + length..];
            let next_line = skip(rest, b"\r\n");
            let next = skip(next_line, b" ");
            let is_wrapped = matches!(length, 60 | 64 | 72 | 76 | 80) && next_line.len() < rest.len();
            if !is_wrapped || !next.first().copied().is_some_and(is_digit) {
                break at + length;
            }
            at = text.len() - next.len();
        };
        let bytes = match self.radix {
            Radix::Base64 => base64(&digits),
            Radix::Hex => hex::decode(&digits[..digits.len() & !1]).ok(),
        };
        Unwrapped { bytes: bytes.unwrap_or_default(), end, radix: self.radix, lines }
    }
}

/// What a [`Wrapping`] holds.
pub(crate) struct Unwrapped {
    pub(crate) bytes: Vec<u8>,
    /// Where the encoded text ends.
    pub(crate) end: usize,
    radix: Radix,
    /// For each line, the number of digits before it and where it starts.
    lines: Vec<(usize, usize)>,
}

impl Unwrapped {
    fn position(&self, digit: usize) -> usize {
        let (before, start) = self.lines[self.lines.partition_point(|(before, _)| *before <= digit) - 1];
        start + digit - before
    }

    /// The encoded text that holds any bit of `span`, which is not empty.
    pub(crate) fn locate(&self, span: &Range<usize>) -> Range<usize> {
        let bits = if self.radix == Radix::Hex { 4 } else { 6 };
        self.position(span.start * 8 / bits)..self.position((span.end * 8 - 1) / bits) + 1
    }

    /// Encodes `changed`, which is as long as the decoded bytes, into `text`. Digits that keep their value stay.
    pub(crate) fn write_back(&self, changed: &[u8], text: &mut [u8]) {
        let [old, new] = [&self.bytes[..], changed].map(|bytes| match self.radix {
            Radix::Base64 => BASE64.encode(bytes),
            Radix::Hex => hex::encode(bytes),
        });
        for (digit, (_, new)) in old.bytes().zip(new.bytes()).enumerate().filter(|(_, (old, new))| old != new) {
            text[self.position(digit)] = new;
        }
    }
}

/// The printable character that `%41`, `\u0041` or `\/` at the start of `text` stands for, and the escape's length.
pub(crate) fn escape_at(text: &[u8]) -> Option<(u8, usize)> {
    let escapes = backslashes(text);
    let (digits, length) = match &text[escapes..] {
        [b'/', ..] if escapes > 0 => return Some((b'/', escapes + 1)),
        [b'u', b'0', b'0', a, b, ..] if escapes > 0 => ([*a, *b], escapes + 5),
        [b'%', a, b, ..] if escapes == 0 => ([*a, *b], 3),
        _ => return None,
    };
    let mut byte = [0];
    hex::decode_to_slice(digits, &mut byte).ok()?;
    is_text(byte[0]).then_some((byte[0], length))
}

/// Text with its escapes decoded.
pub(crate) struct Unescaped {
    pub(crate) bytes: Vec<u8>,
    /// Offsets in the decoded and in the original text that correspond: at the start, and after each escape.
    anchors: Vec<(usize, usize)>,
}

impl Unescaped {
    /// Decodes `window` of `text`. Given the text from a `\` or `%` on, `escape` says what it stands for, and its length.
    pub(crate) fn new(text: &[u8], window: Range<usize>, escape: impl Fn(&[u8]) -> Option<(char, usize)>) -> Self {
        let (mut bytes, mut anchors) = (Vec::with_capacity(window.len()), vec![(0, window.start)]);
        let (text, mut copied) = (&text[..window.end], window.start);
        for at in memchr::memchr2_iter(b'\\', b'%', &text[window.start..]).map(|offset| window.start + offset) {
            if at >= copied
                && let Some((character, length)) = escape(&text[at..])
            {
                bytes.extend_from_slice(&text[copied..at]);
                bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                copied = at + length;
                anchors.push((bytes.len(), copied));
            }
        }
        bytes.extend_from_slice(&text[copied..]);
        Self { bytes, anchors }
    }

    /// The original text of `span`.
    pub(crate) fn locate(&self, span: &Range<usize>) -> Range<usize> {
        let position = |at: usize| {
            let (decoded, original) = self.anchors[self.anchors.partition_point(|(decoded, _)| *decoded <= at) - 1];
            original + at - decoded
        };
        position(span.start)..position(span.end)
    }
}

/// What to decode for the escape at `at`: its word, and the two before it that may name it, from `floor` on.
pub(crate) fn escaped_window(text: &[u8], at: usize, floor: usize) -> Range<usize> {
    const BEFORE: usize = 512;
    let earliest = floor.max(at.saturating_sub(BEFORE));
    let start = memchr::memrchr2_iter(b' ', b'\n', &text[earliest..at]).nth(2).map_or(earliest, |gap| earliest + gap);
    // Starting between the backslashes of one escape would give spans that cut it in two.
    let start = start - count_back(&text[..start], BEFORE, |byte| byte == b'\\');
    start..memchr::memchr2(b' ', b'\n', &text[at..]).map_or(text.len(), |gap| at + gap)
}
