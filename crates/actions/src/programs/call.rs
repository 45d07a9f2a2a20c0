//! One call of a program, split into options and operands, and the patterns of the table that match it.

use super::table::{Program, Style};
use crate::Data;
use crate::words::fits;

pub(super) struct Call<'c> {
    pub(super) name: &'c str,
    pub(super) program: Program,
    /// The arguments as they are given.
    pub(super) words: &'c [Data],
    pub(super) stdin: &'c Data,
    pub(super) flags: Vec<Flag<'c>>,
    pub(super) operands: Vec<Operand<'c>>,
}

pub(super) struct Flag<'c> {
    /// Without its dashes.
    pub(super) name: &'c str,
    pub(super) value: Option<Data>,
    /// The index of its last word.
    pub(super) position: usize,
}

pub(super) struct Operand<'c> {
    pub(super) word: &'c Data,
    pub(super) position: usize,
    /// Whether it may be the value of an option that the table does not know.
    pub(super) is_doubtful: bool,
}

/// No real cluster is longer; this bounds the work on a word that only looks like one.
const LONGEST_CLUSTER: usize = 24;

impl<'c> Call<'c> {
    pub(super) fn new(name: &'c str, program: Program, words: &'c [Data], stdin: &'c Data) -> Self {
        let mut call = Self { name, program, words, stdin, flags: Vec::new(), operands: Vec::new() };
        let (mut position, mut has_options, mut is_doubtful) = (0, true, false);
        while let Some(word) = words.get(position) {
            if has_options && &**word == "--" {
                (has_options, is_doubtful) = (false, false);
            } else if has_options && call.is_option(word) {
                position = call.read_option(position);
                is_doubtful = call.flags.last().is_some_and(|flag| flag.value.is_none());
            } else {
                call.operands.push(Operand { word, position, is_doubtful: std::mem::take(&mut is_doubtful) });
            }
            position += 1;
        }
        call
    }

    fn is_option(&self, word: &str) -> bool {
        let is_switch = |name: &str| (1..8).contains(&name.len()) && !name.contains(['/', '*']);
        (word.len() > 1 && word.starts_with('-'))
            || (self.program.style == Style::Cmd && word.strip_prefix('/').is_some_and(is_switch))
    }

    /// Returns the position of the option's last word.
    fn read_option(&mut self, position: usize) -> usize {
        let word = &self.words[position];
        let body = word.trim_start_matches(['-', '/']);
        let (name, attached) = if word.starts_with("--") || self.program.style != Style::Clusters {
            let separator = if self.ignores_case() { ':' } else { '=' };
            body.split_once(separator).map_or((body, None), |(name, value)| (name, Some(value)))
        } else {
            let mut letters = body.char_indices().take(LONGEST_CLUSTER).peekable();
            loop {
                let Some((at, letter)) = letters.next() else { return position };
                let (name, rest) = body[at..].split_at(letter.len_utf8());
                if letters.peek().is_none() || self.takes_value(name) {
                    break (name, Some(rest.trim_start_matches('=')).filter(|rest| !rest.is_empty()));
                }
                self.flags.push(Flag { name, value: None, position });
            }
        };
        // The same letter may take a value after one verb and none after another, so an option is never a value.
        let is_value = |next: &&Data| !next.starts_with('-') || next.len() == 1 || next.contains(' ');
        let next =
            self.words.get(position + 1).filter(is_value).filter(|_| attached.is_none() && self.takes_value(name));
        let position = position + usize::from(next.is_some());
        self.flags.push(Flag { name, value: attached.map(|value| word.slice(value)).or(next.cloned()), position });
        position
    }

    fn ignores_case(&self) -> bool {
        matches!(self.program.style, Style::Powershell | Style::Cmd)
    }

    fn takes_value(&self, name: &str) -> bool {
        self.is_among(name, self.program.values.text())
    }

    fn is_among(&self, name: &str, options: &str) -> bool {
        options.split_ascii_whitespace().any(|option| self.is_named(name, option))
    }

    fn is_named(&self, name: &str, option: &str) -> bool {
        let option = option.trim_start_matches('-');
        if self.ignores_case() {
            !name.is_empty() && option.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
        } else {
            option == name || option.strip_suffix('*').is_some_and(|start| name.starts_with(start))
        }
    }

    /// The same call without the words from `position` on, which belong to a command that it runs.
    pub(super) fn before(&self, position: usize) -> Self {
        Self::new(self.name, self.program, &self.words[..position], self.stdin)
    }

    /// The first of the blank-separated `options` that is given.
    pub(super) fn flag(&self, options: &str) -> Option<&Flag<'c>> {
        self.flags.iter().find(|flag| self.is_among(flag.name, options))
    }

    pub(super) fn has(&self, options: &str) -> bool {
        self.flag(options).is_some()
    }

    pub(super) fn values(&self, options: &'static str) -> impl Iterator<Item = &Data> {
        self.flags.iter().filter(move |flag| self.is_among(flag.name, options)).filter_map(|flag| flag.value.as_ref())
    }

    pub(super) fn value(&self, options: &'static str) -> Option<&Data> {
        self.values(options).next()
    }

    pub(super) fn operand(&self, index: usize) -> Option<&'c Data> {
        self.operands.get(index).map(|operand| operand.word)
    }

    /// The operands from the one with this index on.
    pub(super) fn operands(&self, from: usize) -> impl Iterator<Item = &'c Data> + Clone {
        self.operands.iter().skip(from).map(|operand| operand.word)
    }

    /// The words from the operand with this index on, options included.
    pub(super) fn words_from(&self, index: usize) -> &'c [Data] {
        self.operands.get(index).map_or(&[], |operand| &self.words[operand.position..])
    }

    /// The call as a reason names it: the program, with its first operands and options.
    pub(super) fn summary(&self) -> String {
        let words =
            self.words.iter().take(4).take_while(|word| word.len() <= 40 && !word.contains(char::is_whitespace));
        std::iter::once(self.name).chain(words.map(|word| &**word)).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn is_harmless(&self) -> bool {
        self.matches(self.program.harmless.text()).is_some()
    }

    /// How many operands the first matching one of `patterns` takes.
    pub(super) fn matches(&self, patterns: &str) -> Option<usize> {
        patterns.split(',').filter(|pattern| !pattern.is_empty()).find_map(|pattern| self.match_pattern(pattern))
    }

    fn match_pattern(&self, pattern: &str) -> Option<usize> {
        let (mut next, mut skips) = (0, false);
        for term in pattern.split_ascii_whitespace() {
            let is_it = |term: &str, operand: &Operand| term.split('|').any(|glob| fits(glob, operand.word));
            if let Some(term) = term.strip_prefix('!') {
                let is_given = if term.starts_with('-') {
                    self.has_term(term)
                } else {
                    self.operands.iter().any(|operand| is_it(term, operand))
                };
                (!is_given).then_some(())?;
            } else if term.starts_with('-') {
                self.has_term(term).then_some(())?;
            } else if term == ".." {
                skips = true;
            } else if term != "." {
                while !is_it(term, self.operands.get(next)?) {
                    (skips || self.operands[next].is_doubtful).then_some(())?;
                    next += 1;
                }
                (next, skips) = (next + 1, false);
            }
        }
        Some(next)
    }

    fn has_term(&self, term: &str) -> bool {
        self.flags.iter().any(|flag| {
            term.split('|').any(|option| match option.split_once('=') {
                Some((option, glob)) => {
                    self.is_named(flag.name, option) && flag.value.as_ref().is_some_and(|value| fits(glob, value))
                }
                None => self.is_named(flag.name, option),
            })
        })
    }
}
