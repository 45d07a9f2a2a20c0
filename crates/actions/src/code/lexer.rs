//! Splits code into names, strings and punctuation, by the rules that Python, JavaScript, Ruby, Perl and PHP share.

use crate::Language;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'c> {
    /// An identifier, a keyword or a number. A sigil is part of it.
    Name(&'c str),
    /// The text between a string's quotes.
    Text(&'c str, Quoting),
    /// One byte of punctuation, or a line break.
    Mark(u8),
    /// `=>`.
    Arrow,
    /// An operator of several bytes that ends in `=`, such as `==` or `<=`.
    Comparison,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Quoting {
    Raw,
    Plain,
    /// Expressions are put into it.
    Template,
    /// A template that a shell runs.
    Command,
}

#[derive(Clone)]
pub(super) struct Lexer<'c> {
    pub(super) text: &'c str,
    language: Language,
    at: usize,
    /// Where the last token starts.
    pub(super) start: usize,
    follows_value: bool,
}

/// A longer run after a slash is taken for a division, so that no line is searched again and again.
const LONGEST_PATTERN: usize = 256;

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0 | 1 | 0x80..)
}

impl<'c> Lexer<'c> {
    pub(super) fn new(text: &'c str, language: Language) -> Self {
        Self { text, language, at: 0, start: 0, follows_value: false }
    }

    fn rest(&self) -> &'c [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn skip_past(&mut self, end: &str) {
        self.at += memchr::memmem::find(self.rest(), end.as_bytes()).map_or(self.rest().len(), |at| at + end.len());
    }

    pub(super) fn next(&mut self) -> Token<'c> {
        let has_slash_comments = matches!(self.language, Language::JavaScript | Language::Php);
        let token = loop {
            self.start = self.at;
            let line = || memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
            match *self.rest() {
                [] => break Token::End,
                [b' ' | b'\t' | b'\r', ..] => self.at += 1,
                [b'\\', b'\n', ..] => self.at += 2,
                [b'#', ..] if self.language != Language::JavaScript || self.at == 0 => self.at += line(),
                [b'/', b'/', ..] if has_slash_comments => self.at += line(),
                [b'/', b'*', ..] if has_slash_comments => self.skip_past("*/"),
                [b'/', ..] if let Some(length) = self.pattern_length() => {
                    break self.take(length, Token::Name("RegExp"));
                }
                [b'"' | b'\'' | b'`', ..] => break self.string(""),
                [b'=', b'>', ..] => break self.take(2, Token::Arrow),
                [b'=' | b'!', b'=', b'=', ..] => break self.take(3, Token::Comparison),
                [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'~', ..] => break self.take(2, Token::Comparison),
                [b'-', b'>', ..] | [b':', b':', ..] | [b'?', b'.', ..] if self.language != Language::Python => {
                    break self.take(2, Token::Mark(b'.'));
                }
                [b':', next, ..]
                    if self.language == Language::Ruby && self.follows_value && next.is_ascii_lowercase() =>
                {
                    break self.take(1, Token::Mark(b'.'));
                }
                // Here a dot joins strings.
                [b'.', ..] if matches!(self.language, Language::Perl | Language::Php) => {
                    break self.take(1, Token::Mark(b'+'));
                }
                [byte, ..] if is_name_byte(byte) => break self.name(),
                [byte, ..] => break self.take(1, Token::Mark(byte)),
            }
        };
        self.follows_value = matches!(token, Token::Name(_) | Token::Text(..) | Token::Mark(b')' | b']'));
        token
    }

    fn take(&mut self, length: usize, token: Token<'c>) -> Token<'c> {
        self.at += length;
        token
    }

    /// The length of the regular expression that starts here, whose quotes start no string.
    fn pattern_length(&self) -> Option<usize> {
        if self.follows_value || self.language == Language::Python {
            return None;
        }
        let mut bytes = self.rest().iter().enumerate().take(LONGEST_PATTERN).skip(1);
        loop {
            match bytes.next()? {
                (_, b'\\') => _ = bytes.next(),
                (_, b'\n') => return None,
                (at, b'/') => return Some(at + 1),
                _ => {}
            }
        }
    }

    fn name(&mut self) -> Token<'c> {
        self.at += self.rest().iter().take_while(|&&byte| is_name_byte(byte)).count();
        let name = &self.text[self.start..self.at];
        let is_prefix = || name.len() <= 2 && name.bytes().all(|letter| b"rbfuRBFU".contains(&letter));
        if self.language == Language::Python && matches!(self.rest(), [b'"' | b'\'', ..]) && is_prefix() {
            return self.string(name);
        }
        Token::Name(name)
    }

    fn string(&mut self, prefix: &str) -> Token<'c> {
        let quote = self.rest()[0];
        let width = if self.language == Language::Python && self.rest().starts_with(&[quote; 3]) { 3 } else { 1 };
        let spans_lines =
            width == 3 || quote == b'`' || !matches!(self.language, Language::Python | Language::JavaScript);
        self.at += width;
        let start = self.at;
        let end = loop {
            self.at += memchr::memchr3(quote, b'\\', b'\n', self.rest()).unwrap_or(self.rest().len());
            match *self.rest() {
                [] => break self.at,
                [b'\n', ..] if !spans_lines => break self.at,
                [b'\\', next, ..] if next.is_ascii() => self.at += 2,
                _ if self.rest().starts_with(&[quote; 3][..width]) => {
                    self.at += width;
                    break self.at - width;
                }
                _ => self.at += 1,
            }
        };
        let quoting = match (self.language, quote) {
            (Language::Python, _) if prefix.contains(['f', 'F']) => Quoting::Template,
            (Language::Python, _) if prefix.contains(['r', 'R']) => Quoting::Raw,
            (Language::JavaScript, b'`') => Quoting::Template,
            (Language::Python | Language::JavaScript, _) => Quoting::Plain,
            (_, b'`') => Quoting::Command,
            (_, b'"') => Quoting::Template,
            _ => Quoting::Raw,
        };
        Token::Text(&self.text[start..end], quoting)
    }
}
