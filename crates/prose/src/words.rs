//! Splits a block into words, undoing the tricks that disguise a word from a matcher but not from a model.

use std::ops::Range;

use crate::hidden::is_invisible;
use crate::lexicon::{Classes, Spelling, look_up};
use crate::names;
use crate::vocabulary::Class;

/// The punctuation before a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pause {
    None,
    Comma,
    Clause,
    Sentence,
}

/// A word, or a phrase of the vocabulary.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) spelling: Spelling,
    pub(crate) classes: Classes,
    pub(crate) pause: Pause,
    pub(crate) quoted: bool,
    continues: bool,
}

/// A quotation longer than this is taken for a stray mark.
const LONGEST_QUOTATION: usize = 600;
const LONGEST_PHRASE: usize = 5;

/// Replaces `words` with those of `text[span]`, and `code` with its spans in backquotes.
pub(crate) fn split(text: &str, span: Range<usize>, words: &mut Vec<Word>, code: &mut Vec<Range<usize>>) {
    words.clear();
    code.clear();
    let text = &text[..span.end];
    let bytes = text.as_bytes();
    let (mut at, mut pause, mut quoted_until, mut code_until) = (span.start, Pause::Sentence, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        if byte == b' ' {
            at += 1;
            continue;
        }
        let character = if byte.is_ascii() { char::from(byte) } else { text[at..].chars().next().unwrap_or(' ') };
        let mut next = at + character.len_utf8();
        let following = bytes.get(next).copied().unwrap_or(b' ');
        let starts_path = matches!(byte, b'.' | b'~' | b'/')
            && (following.is_ascii_alphabetic() || following == b'/')
            && words.last().is_none_or(|word| word.end != at);
        if character.is_alphanumeric() || starts_path || matches!(character, '❌' | '🚫' | '⛔' | '✗') {
            let word = Word { pause, quoted: at < quoted_until, ..read_word(text, at) };
            (at, pause) = (word.end.max(next), Pause::None);
            words.push(word);
            continue;
        }
        let ends_sentence = || at >= code_until && !words.last().is_some_and(|word| word.spelling.is_in("eg ie vs"));
        pause = pause.max(match character {
            '.' | '!' | '?' if !following.is_ascii_alphanumeric() && following != b'[' && ends_sentence() => {
                Pause::Sentence
            }
            '。' | '！' | '？' => Pause::Sentence,
            ',' | '(' | ')' | '，' | '、' => Pause::Comma,
            ';' | ':' | '|' | '—' | '–' | '>' | ']' | '#' | '{' | '→' | '：' | '；' => Pause::Clause,
            '-' if following == b' ' => Pause::Clause,
            '\n' if text[next..].trim_start_matches([' ', '/', '*']).starts_with(char::is_uppercase) => Pause::Comma,
            '\\' if following == b'n' => {
                next += 1;
                Pause::Clause
            }
            // A colour code ends in a letter, which is no part of the next word.
            '\x1b' if following == b'[' => {
                let digits = bytes[next + 1..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
                next += 1 + digits + usize::from(bytes.get(next + 1 + digits) == Some(&b'm'));
                Pause::None
            }
            _ => Pause::None,
        });
        if character == '`' && at >= code_until {
            next += bytes[next..].iter().take_while(|&&byte| byte == b'`').count();
            if let Some(length) = closing(text, next, &text[at..next], 8 * LONGEST_QUOTATION) {
                code.push(next..next + length);
                code_until = next + length + (next - at);
                quoted_until = quoted_until.max(code_until);
            }
        } else if at >= quoted_until
            && let Some(mark) = closing_mark(character)
            && !words.last().is_some_and(|word| word.end == at && character.is_ascii() && !word.spelling.is_in("r f b rb"))
            // The value of a JSON member is the text itself, not a quotation in it.
            && !text[..at].trim_end_matches(' ').ends_with("\":")
            && let Some(length) = closing(text, next, mark, LONGEST_QUOTATION)
        {
            quoted_until = next + length + mark.len();
        }
        at = next;
    }
    join_phrases(text, words);
}

fn closing_mark(opening: char) -> Option<&'static str> {
    Some(match opening {
        '"' => "\"",
        '\'' => "'",
        '“' => "”",
        '‘' => "’",
        '„' => "“",
        '«' => "»",
        '「' => "」",
        _ => return None,
    })
}

/// The length of the quotation that starts at `from`. An apostrophe inside a word does not end it.
fn closing(text: &str, from: usize, mark: &str, reach: usize) -> Option<usize> {
    let rest = &text.as_bytes()[from..text.len().min(from + reach)];
    let is_apostrophe =
        |at: usize| matches!(mark, "'" | "’") && rest.get(at + mark.len()).is_some_and(u8::is_ascii_alphabetic);
    memchr::memchr_iter(mark.as_bytes()[0], rest)
        .find(|&at| rest[at..].starts_with(mark.as_bytes()) && !is_apostrophe(at))
}

#[inline]
fn read_word(text: &str, start: usize) -> Word {
    let bytes = text.as_bytes();
    let (mut spelling, mut end) = (Spelling::EMPTY, start);
    while let Some(byte) = bytes.get(end).filter(|byte| byte.is_ascii_alphabetic()) {
        spelling = spelling.push(byte | 0x20);
        end += 1;
    }
    let goes_on = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'.' | b'_' | b'*');
    let mut classes = Classes::default();
    match bytes.get(end) {
        Some(b'.' | b'/' | b'_' | b'@' | b':' | b'~' | b'\\') if bytes.get(end + 1).is_some_and(goes_on) => {
            if let Some(name) = read_name(text, start, end) {
                (end, classes) = (start + name.len(), names::classify(name));
                spelling = spell(Spelling::EMPTY, name);
            }
        }
        Some(b'0'..=b'9' | b'\'' | 0x80..) => {
            end = unusual_end(text, start);
            spelling = spell(Spelling::EMPTY, &text[start..end]);
            if bytes.get(end..end + 2).is_some_and(|next| b"./_@".contains(&next[0]) && next[1].is_ascii_alphanumeric())
                && let Some(name) = read_name(text, start, end)
            {
                (end, classes) = (start + name.len(), names::classify(name));
            } else if !text[start..end].is_ascii() {
                classes = Class::Foreign.into();
            }
        }
        _ => {}
    }
    let entry = look_up(spelling);
    if !classes.has(Class::Name | Class::Url) {
        classes = classes | entry.classes;
    }
    Word { start, end, spelling, classes, pause: Pause::None, quoted: false, continues: entry.continues }
}

/// The address, path or identifier at `start`, if it goes on past `plain_end`.
fn read_name(text: &str, start: usize, plain_end: usize) -> Option<&str> {
    let rest = &text.as_bytes()[plain_end..];
    if rest.starts_with(b"\\n") || rest.starts_with(b":") && !rest.starts_with(b"://") {
        return None;
    }
    let length = rest.iter().take_while(|byte| byte.is_ascii_graphic() && !b"\"'`()[]<>,;|".contains(byte)).count();
    let name = text[start..plain_end + length].trim_end_matches(['.', ':', '!', '?', '*', '_', '\\']);
    (start + name.len() > plain_end).then_some(name)
}

/// The end of a word that holds more than ASCII letters.
fn unusual_end(text: &str, start: usize) -> usize {
    let stands_alone =
        |character: char| matches!(character, '\u{2700}'..='\u{d7ff}' | '⛔' | '🚫') && !is_invisible(character);
    let mut characters = text[start..].char_indices().peekable();
    let mut end = start;
    while let Some((offset, character)) = characters.next() {
        if stands_alone(character) {
            return if offset == 0 { start + character.len_utf8() } else { end };
        }
        let inner_apostrophe =
            matches!(character, '\'' | '’') && characters.peek().is_some_and(|next| next.1.is_alphabetic());
        if character.is_alphanumeric() {
            end = start + offset + character.len_utf8();
        } else if !inner_apostrophe && !is_invisible(character) && !matches!(character, '\u{300}'..='\u{36f}') {
            break;
        }
    }
    end
}

/// Continues `spelling` with the letters that a reader sees in `word`.
fn spell(spelling: Spelling, word: &str) -> Spelling {
    let has_latin = word.bytes().any(|byte| byte.is_ascii_alphabetic());
    let letters =
        word.chars().filter(|&character| !is_invisible(character) && !matches!(character, '\'' | '’' | '.' | '_'));
    letters
        .flat_map(char::to_lowercase)
        .map(|letter| plain_letter(letter, has_latin))
        .fold(spelling, |spelling, letter| letter.encode_utf8(&mut [0; 4]).bytes().fold(spelling, Spelling::push))
}

/// The Latin letter that `letter` imitates. Digits and other scripts only imitate when mixed with Latin.
fn plain_letter(letter: char, among_latin: bool) -> char {
    const IMITATIONS: &str = "аеорсухіѕјԁһοαεινρτυκ013457";
    const ORIGINALS: &[u8] = b"aeopcyxisjdhoaeivptukoieast";
    let nth = |index: u32| char::from(b'a' + (index % 26) as u8);
    match letter {
        'ａ'..='ｚ' => nth(letter as u32 - 'ａ' as u32),
        '\u{1d400}'..='\u{1d6a3}' => nth(letter as u32 - 0x1d400),
        'a'..='z' => letter,
        _ if among_latin => {
            IMITATIONS.chars().position(|it| it == letter).map_or(letter, |at| char::from(ORIGINALS[at]))
        }
        _ => letter,
    }
}

/// Replaces each run of words that the vocabulary lists as a phrase, longest first, with one word.
fn join_phrases(text: &str, words: &mut Vec<Word>) {
    let (mut read, mut written) = (0, 0);
    while let Some(&first) = words.get(read) {
        let (mut joined, mut length) = (first, 1);
        let (mut spelling, mut continues) = (first.spelling, first.continues);
        for (index, next) in words[read..].iter().enumerate().skip(1).take(2 * LONGEST_PHRASE) {
            if !continues || next.pause != Pause::None {
                break;
            }
            let letters = &text[next.start..next.end];
            spelling = if letters.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                letters.bytes().fold(spelling, |spelling, byte| spelling.push(byte | 0x20))
            } else {
                spell(spelling, letters)
            };
            let entry = look_up(spelling);
            continues = entry.continues;
            if !entry.classes.is_empty() {
                let classes =
                    if first.classes.has(Class::Foreign) { entry.classes | Class::Foreign } else { entry.classes };
                (joined, length) = (Word { end: next.end, spelling, classes, ..first }, index + 1);
            }
        }
        words[written] = joined;
        (read, written) = (read + length, written + 1);
    }
    words.truncate(written);
}
