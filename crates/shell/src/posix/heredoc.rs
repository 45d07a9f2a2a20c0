//! Heredocs, whose bodies follow the line that opens them.

use std::ops::Range;

use super::word::Quoting;
use super::{Parser, ends_word};
use crate::Part;

pub(super) struct Pending {
    index: usize,
    delimiter: String,
    is_literal: bool,
    strips_tabs: bool,
}

impl Parser<'_> {
    /// Reads the delimiter, and returns the index that the body will have.
    pub(super) fn open_heredoc(&mut self, strips_tabs: bool) -> usize {
        self.cursor.count();
        let mut pending =
            Pending { index: self.heredocs.len(), delimiter: String::new(), is_literal: false, strips_tabs };
        while let Some(byte) = self.cursor.peek().filter(|&byte| !ends_word(byte) && byte != b'\r') {
            if self.cursor.sees("$'") || self.cursor.sees("$\"") {
                self.cursor.at += 1;
            } else if self.cursor.eat("\\\n") {
            } else if let b'\'' | b'"' = byte {
                let quote = self.cursor.take(1);
                pending.delimiter.push_str(self.cursor.take_until(byte));
                self.cursor.close(quote);
                pending.is_literal = true;
            } else {
                pending.is_literal |= self.cursor.eat("\\");
                pending.delimiter.push_str(self.cursor.take_character());
            }
        }
        self.heredocs.push(Vec::new());
        self.pending.push(pending);
        self.heredocs.len() - 1
    }

    pub(super) fn read_heredocs(&mut self) {
        for pending in std::mem::take(&mut self.pending) {
            if self.cursor.has_given_up() {
                return;
            }
            let (text, start) = (self.cursor.text, self.cursor.at);
            let last_line = self.find_last_line(&pending).unwrap_or(text.len()..text.len());
            self.heredocs[pending.index] = if pending.is_literal {
                vec![Part::Quoted(text[start..last_line.start].into())]
            } else {
                let mut body = Vec::new();
                self.cursor.text = &text[..last_line.start];
                self.cursor.descend();
                self.quoted(Quoting::Heredoc, &mut body);
                self.cursor.ascend();
                self.cursor.text = text;
                body
            };
            if !self.cursor.has_given_up() {
                self.cursor.at = last_line.end;
            }
        }
    }

    /// The line that holds the delimiter. Without one, bash takes the rest of the text as the body.
    fn find_last_line(&self, pending: &Pending) -> Option<Range<usize>> {
        let (rest, offset) = (self.cursor.rest(), self.cursor.at);
        let needle = if pending.delimiter.is_empty() { "\n" } else { &pending.delimiter };
        memchr::memmem::find_iter(rest, needle).find_map(|found| {
            let tabs = rest[..found].iter().rev().take_while(|&&byte| pending.strips_tabs && byte == b'\t').count();
            let start = found - tabs;
            let end = found + pending.delimiter.len();
            let line_break = match rest[end..] {
                [] => 0,
                [b'\n', ..] => 1,
                [b'\r', b'\n', ..] => 2,
                [b')', ..] if self.substitutions > 0 => 0,
                _ => return None,
            };
            (start == 0 || rest[start - 1] == b'\n').then_some(offset + start..offset + end + line_break)
        })
    }
}
