//! A position in the text, and the limits that all three parsers share.

use crate::{Pipeline, Problem, Script, Word};

/// How deeply groups, substitutions and expansions may nest.
pub const MAX_DEPTH: usize = 48;

/// How many words and expansions a text may have.
pub const MAX_WORDS: usize = 200_000;

pub(crate) struct Cursor<'a> {
    /// Shortened while a heredoc's body is parsed.
    pub(crate) text: &'a str,
    pub(crate) at: usize,
    depth: usize,
    words: usize,
    problem: Option<Problem>,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { text, at, depth: 0, words: 0, problem: None }
    }

    pub(crate) fn finish(self, body: Vec<Pipeline<'a>>, heredocs: Vec<Word<'a>>) -> Script<'a> {
        Script { body, heredocs, problem: self.problem }
    }

    /// The bytes to come; none once a limit is passed.
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    pub(crate) fn peek(&self) -> Option<u8> {
        self.ahead(0)
    }

    pub(crate) fn ahead(&self, count: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + count).copied()
    }

    pub(crate) fn sees(&self, text: &str) -> bool {
        self.rest().starts_with(text.as_bytes())
    }

    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        if seen {
            self.at += text.len();
        }
        seen
    }

    /// Eats a closing quote or bracket, and notes it if that is missing.
    pub(crate) fn close(&mut self, text: &str) {
        if !self.eat(text) {
            self.note(Problem::Unclosed);
        }
    }

    pub(crate) fn take(&mut self, length: usize) -> &'a str {
        let start = self.at;
        self.at += length;
        self.since(start)
    }

    /// `keep` must treat all bytes above ASCII alike, so that no character is split.
    pub(crate) fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        self.take(rest.iter().position(|&byte| !keep(byte)).unwrap_or(rest.len()))
    }

    pub(crate) fn take_until(&mut self, end: u8) -> &'a str {
        let rest = self.rest();
        self.take(memchr::memchr(end, rest).unwrap_or(rest.len()))
    }

    pub(crate) fn take_character(&mut self) -> &'a str {
        let next = self.text.get(self.at..).and_then(|rest| rest.chars().next());
        self.take(next.map_or(0, char::len_utf8))
    }

    pub(crate) fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// The span from `start` to here, without trailing blanks.
    pub(crate) fn span(&self, start: usize) -> std::ops::Range<usize> {
        let start = start.min(self.text.len());
        start..start + self.text.get(start..self.at.min(self.text.len())).unwrap_or_default().trim_end().len()
    }

    pub(crate) fn note(&mut self, problem: Problem) {
        self.problem = self.problem.max(Some(problem));
    }

    pub(crate) fn has_given_up(&self) -> bool {
        self.problem > Some(Problem::Unclosed)
    }

    fn give_up(&mut self, problem: Problem) {
        self.note(problem);
        self.at = usize::MAX / 2;
    }

    /// Goes one level down. Past the limit the text seems to end, so every loop stops.
    pub(crate) fn descend(&mut self) {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.give_up(Problem::TooDeep);
        }
    }

    pub(crate) fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Counts one node of the tree against the limit.
    pub(crate) fn count(&mut self) {
        self.words += 1;
        if self.words > MAX_WORDS {
            self.give_up(Problem::TooLong);
        }
    }
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
