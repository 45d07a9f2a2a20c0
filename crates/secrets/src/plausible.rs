//! Tells values that were issued or chosen from those that only stand in for one.

use crate::text::{contains, count, is_listed, starts_with, words};
use crate::{decode, format};

/// For each letter, the letters that commonly follow it in English and in identifiers.
static FOLLOWERS: [u32; 26] = {
    let list = b"bcdgiklmnprstuvwxy aeiloruy acehiklortu abdeiorsu acdeflmnpqrstvwxy aefilortu aehilnorsu aeiotu \
        abcdefglmnoprstvz aeosu aeis adeilostuy abeilmopsu acdefgiklnopstuvy abcdfgiklmnoprstuvw aehiloprtu u \
        acdegikmnorstuvy acehiklopstuwy aehioprstuy abcdegilmnprst aeio aehinor ceipt eopst aei";
    let (mut followers, mut letter, mut index) = ([0; 26], 0, 0);
    while index < list.len() {
        match list[index] {
            b' ' => letter += 1,
            follower => followers[letter] |= 1 << (follower - b'a'),
        }
        index += 1;
    }
    followers
};

/// How much of `value` reads as words, in percent. Identifiers score above 75, and random text about 25.
pub(crate) fn wordiness(value: &[u8]) -> usize {
    let is_all_shouted = !value.iter().any(u8::is_ascii_lowercase);
    let (mut wordy, mut all) = (0, 0);
    for part in value.split(|byte| !byte.is_ascii_alphanumeric()) {
        // Capitals in a row are words in `SHOUTED_NAMES`, and common in random text.
        let is_shouted = is_all_shouted || part.iter().all(u8::is_ascii_uppercase);
        for &[a, b] in part.array_windows() {
            all += if a.is_ascii_lowercase() && b.is_ascii_uppercase() { 1 } else { 2 };
            if a.is_ascii_alphabetic() && (b.is_ascii_lowercase() || is_shouted && b.is_ascii_uppercase()) {
                let [a, b] = [a, b].map(|letter| letter.to_ascii_lowercase() - b'a');
                wordy += 2 * (FOLLOWERS[usize::from(a)] >> b & 1) as usize;
            }
        }
    }
    100 * wordy / all.max(1)
}

/// Whether `value` was typed by rote: `xxxxxxxx`, `1234567890abcdef`, `a1b2c3d4`, `deadbeefdeadbeef`.
fn is_patterned(value: &[u8]) -> bool {
    let share = |distance: usize, steps: &[u8]| {
        let pairs = value.iter().zip(value.iter().skip(distance));
        let hits = pairs.filter(|(a, b)| steps.contains(&(**b | 0x20).wrapping_sub(**a | 0x20))).count();
        100 * hits / value.len().saturating_sub(distance).max(1)
    };
    // Short values get more room, since chance alone gives them a large share now and then.
    let limit = if value.len() < 24 { 55 } else { 48 };
    share(1, &[0, 1]) > limit
        || share(1, &[255]) > limit
        || share(2, &[1]) > limit
        || share(6, &[3]) > limit
        || (2..=16.min(value.len() / 2)).any(|period| share(period, &[0]) > 75)
}

/// Too long to turn up by chance in a real token.
const STAND_INS: &str = "example redacted placeholder changeme xxxxxx 1234567 abcdefg abc123 xyz789 00000000 \
    0001020304 notreal deadbeef";
/// Parts of published values: the keys of Azure's two emulators and of Hardhat's first account, and the tokens in
/// GitHub's manual and in the OAuth RFCs.
const PUBLISHED: &str = "Eby8vdM02x C2y6yDjf5/ ac0974bec39a 16C7e42F292c 2YotnFZFEj tGzv3JOkF0 7Fjfp0ZBr1";

fn is_stand_in(value: &[u8]) -> bool {
    is_patterned(value) || words(STAND_INS).chain(words(PUBLISHED)).any(|word| contains(value, word))
}

/// Whether the variable part of something with a token's format is made up.
pub(crate) fn is_made_up(body: &[u8]) -> bool {
    wordiness(body) >= 82 || is_stand_in(body)
}

/// Whether `value` looks as if a machine drew it.
pub(crate) fn is_random(value: &[u8]) -> bool {
    let variety = Variety::of(value);
    let mixed = variety.digit && (variety.lower || variety.upper) || variety.lower && variety.upper;
    mixed && wordiness(value) < if variety.digit { 62 } else { 52 } && !is_compound(value)
}

/// Whether `value` is abbreviations and numbers joined by punctuation, such as `HMAC-SHA256-signed`.
fn is_compound(value: &[u8]) -> bool {
    const TIMESTAMP: &str = "{digit:4}-{digit:2}-{digit:2}T{digit:2}";
    let is_term = |part: &[u8]| {
        let letters = &part[..count(part, usize::MAX, |byte| byte.is_ascii_alphabetic())];
        let has_one_case =
            !letters.iter().any(u8::is_ascii_lowercase) || !letters[1..].iter().any(u8::is_ascii_uppercase);
        has_one_case && part.len() <= 12 && part[letters.len()..].iter().all(u8::is_ascii_digit)
    };
    value.split(|byte| b"-_./:+$".contains(byte)).all(is_term) || format::match_start(TIMESTAMP, value).is_some()
}

/// The sorts of character in a value.
pub(crate) struct Variety {
    pub(crate) lower: bool,
    pub(crate) upper: bool,
    pub(crate) digit: bool,
    /// One that names and paths do not have.
    pub(crate) symbol: bool,
}

impl Variety {
    pub(crate) fn of(value: &[u8]) -> Self {
        Self {
            lower: value.iter().any(u8::is_ascii_lowercase),
            upper: value.iter().any(u8::is_ascii_uppercase),
            digit: value.iter().any(u8::is_ascii_digit),
            symbol: value.iter().any(|byte| b"!@#$%^&*?~".contains(byte)),
        }
    }
}

/// Words that mark a value as a stand-in, or as one for tests and local development.
const THROWAWAY_WORDS: &str = "your my test testing tests fake dummy sample mock demo dev local todo foo bar baz invalid \
    wrong bad expired here insert replace change secret token key pass pwd admin root guest user postgres mysql redis \
    default hunter letmein qwerty none null some";
const THROWAWAY_PARTS: &str = "passw p@ss p4ss pa55 pa$$ secret s3cr3t s3cret secr3t minioadmin tr0ub4dor";

/// Whether a value that only its context marks as a secret refers to one, or stands in for one.
pub(crate) fn is_placeholder(value: &[u8]) -> bool {
    // Kubernetes keeps its examples in base64 too.
    let decoded = || decode::base64(value).filter(|text| text.iter().all(u8::is_ascii_graphic));
    is_reference(value)
        || is_stand_in(value)
        || words("test fake dummy your mock").any(|word| starts_with(value, word))
        || is_throwaway(value)
        || decoded().is_some_and(|text| is_stand_in(&text) || is_throwaway(&text))
}

fn is_throwaway(value: &[u8]) -> bool {
    // Whatever stands before it, as in `secret_…`, this much random text was drawn by a machine.
    if value.split(|byte| !byte.is_ascii_alphanumeric()).any(|part| part.len() >= 20 && is_random(part)) {
        return false;
    }
    // Random text has short words between its digits by chance, so in a long value only separators delimit words.
    let short = value.len() < 16 || wordiness(value) >= 50;
    let mut parts = value.split(|byte| !byte.is_ascii_alphabetic() && (short || !byte.is_ascii_digit()));
    parts.any(|part| is_listed(THROWAWAY_WORDS, part) && (short || part.len() > 3))
        || words(THROWAWAY_PARTS).any(|word| contains(value, word))
}

/// Whether what follows a `$` is a variable in capitals, such as `PROJECT/` or `REPO_ID`.
fn starts_with_variable(rest: &[u8]) -> bool {
    let name = &rest[..count(rest, usize::MAX, |byte| byte.is_ascii_alphanumeric() || byte == b'_')];
    name.len() >= 4 && !name.iter().any(u8::is_ascii_lowercase) && wordiness(name) >= 70
}

fn is_reference(value: &[u8]) -> bool {
    let is_variable = |name: &[u8]| {
        let is_name = name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_:./-$%".contains(byte));
        is_name && (wordiness(name) >= 50 || !name.iter().any(u8::is_ascii_lowercase))
    };
    match value {
        [b'<' | b'{' | b'[' | b'(', ..] | [b'~' | b'.', b'/' | b'.', ..] => true,
        [b'$' | b'%' | b'@' | b'&' | b'*' | b'/' | b'!', name @ ..] if is_variable(name) => true,
        _ if value.split(|&byte| byte == b'$').skip(1).any(starts_with_variable) => true,
        _ => words("\\033 \\x1b ${ $( {{ #{ %( {} ... *** :// … •").any(|mark| contains(value, mark)),
    }
}
