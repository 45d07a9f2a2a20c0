//! The notation for token formats, such as `ghp_{alnum:36}`. The build script shares this file.
//!
//! A format is literal text and fields. A field names an alphabet, any further characters that it allows, and a length
//! or a range of lengths: `{hex:32}`, `{url.~:31-34}`. Formats are read as they stand, so nothing is ever compiled.

const DIGIT: u16 = 1;
const LOWER_HEX: u16 = 1 << 1;
const UPPER_HEX: u16 = 1 << 2;
const LOWER: u16 = 1 << 3;
const UPPER: u16 = 1 << 4;
const UNDERSCORE: u16 = 1 << 5;
const HYPHEN: u16 = 1 << 6;
const PLUS_SLASH: u16 = 1 << 7;
const BASE32_DIGIT: u16 = 1 << 8;
const ALNUM: u16 = DIGIT | LOWER | UPPER;

static CLASSES: [u16; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'2'..=b'7' => DIGIT | BASE32_DIGIT,
            b'0'..=b'9' => DIGIT,
            b'a'..=b'f' => LOWER | LOWER_HEX,
            b'g'..=b'z' => LOWER,
            b'A'..=b'F' => UPPER | UPPER_HEX,
            b'G'..=b'Z' => UPPER,
            b'_' => UNDERSCORE,
            b'-' => HYPHEN,
            b'+' | b'/' => PLUS_SLASH,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// A stretch of characters from one alphabet.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    classes: u16,
    extra: &'a [u8],
    pub min: usize,
    pub max: usize,
}

impl<'a> Field<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (alphabet, length) = text.rsplit_once(':')?;
        let (name, extra) = alphabet.split_at(alphabet.bytes().take_while(u8::is_ascii_alphanumeric).count());
        let classes = match name {
            "digit" => DIGIT,
            "hex" => DIGIT | LOWER_HEX,
            "HEX" => DIGIT | UPPER_HEX,
            "lower" => DIGIT | LOWER,
            "upper" => DIGIT | UPPER,
            "letter" => LOWER | UPPER,
            "base32" => UPPER | BASE32_DIGIT,
            "alnum" => ALNUM,
            "url" => ALNUM | UNDERSCORE | HYPHEN,
            "b64" => ALNUM | PLUS_SLASH,
            _ => return None,
        };
        let (min, max) = length.split_once('-').unwrap_or((length, length));
        let (min, max) = (min.parse().ok()?, max.parse().ok()?);
        (min <= max).then_some(Self { classes, extra: extra.as_bytes(), min, max })
    }

    /// Whether `byte` is in the named alphabet, leaving the further characters aside.
    pub fn has_in_alphabet(&self, byte: u8) -> bool {
        CLASSES[usize::from(byte)] & self.classes != 0
    }

    fn count<'t>(&self, bytes: impl Iterator<Item = &'t u8>) -> usize {
        bytes.take(self.max).take_while(|&&byte| self.has_in_alphabet(byte) || self.extra.contains(&byte)).count()
    }
}

/// One part of a format.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    Literal(&'a str),
    Field(Field<'a>),
}

/// The first piece of `format` and the rest; none at its end or if it is malformed.
pub fn split_first(format: &str) -> Option<(Piece<'_>, &str)> {
    if let Some(field) = format.strip_prefix('{') {
        let (field, rest) = field.split_once('}')?;
        return Some((Piece::Field(Field::parse(field)?), rest));
    }
    let (literal, rest) = format.split_at(format.bytes().position(|byte| byte == b'{').unwrap_or(format.len()));
    (!literal.is_empty()).then_some((Piece::Literal(literal), rest))
}

/// The pieces of `format`, as far as it is well formed.
pub fn pieces(mut format: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, rest) = split_first(format)?;
        format = rest;
        Some(piece)
    })
}

/// The length of the longest start of `text` that has `format`.
pub fn match_start(format: &str, text: &[u8]) -> Option<usize> {
    match split_first(format) {
        None => Some(0),
        Some((Piece::Literal(literal), rest)) => {
            Some(literal.len() + match_start(rest, text.strip_prefix(literal.as_bytes())?)?)
        }
        Some((Piece::Field(field), rest)) => (field.min..=field.count(text.iter()))
            .rev()
            .find_map(|length| Some(length + match_start(rest, &text[length..])?)),
    }
}

/// The length of the end of `text` that has `format`, each field taking all that it can.
pub fn match_end(format: &str, text: &[u8]) -> Option<usize> {
    let Some((piece, rest)) = split_first(format) else { return Some(0) };
    let taken = match_end(rest, text)?;
    let text = &text[..text.len() - taken];
    match piece {
        Piece::Literal(literal) => text.ends_with(literal.as_bytes()).then_some(taken + literal.len()),
        Piece::Field(field) => Some(field.count(text.iter().rev())).filter(|&n| n >= field.min).map(|n| taken + n),
    }
}

/// The number of bits in the set of the keywords' first three bytes.
pub const TRIGRAM_BITS: usize = 1 << 16;

/// The number of groups that the keywords are sorted into, by their bit.
pub const BUCKET_COUNT: usize = 1 << 10;

/// The bit that stands for three bytes in that set.
#[inline]
pub fn trigram_bit([a, b, c]: [u8; 3]) -> usize {
    (u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9e37_79b1) >> (32 - TRIGRAM_BITS.ilog2())) as usize
}
