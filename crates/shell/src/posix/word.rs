//! Quoting and expansions.

use std::borrow::Cow;

use super::{End, Parser, ends_word};
use crate::cursor::is_name_byte;
use crate::{Part, Pipeline, Word};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    Double,
    /// Runs to the end of the text.
    Heredoc,
}

fn is_special(byte: u8) -> bool {
    matches!(byte, b'\'' | b'"' | b'\\' | b'$' | b'`')
}

impl<'a> Parser<'a> {
    pub(super) fn at_word(&self) -> bool {
        match self.cursor.peek() {
            Some(b'<' | b'>') => self.cursor.ahead(1) == Some(b'('),
            Some(b'\r') => !matches!(self.cursor.ahead(1), Some(b'\n') | None),
            next => next.is_some_and(|byte| !ends_word(byte)),
        }
    }

    pub(super) fn word(&mut self) -> Word<'a> {
        let mut parts = Vec::with_capacity(1);
        self.home(&mut parts);
        while self.at_word() {
            self.cursor.count();
            if self.cursor.eat("<(") {
                parts.push(Part::ReadFrom(self.substitution()));
            } else if self.cursor.eat(">(") {
                parts.push(Part::WriteTo(self.substitution()));
            } else if !self.special(&mut parts, false) {
                self.bare(&mut parts);
            }
        }
        parts
    }

    fn bare(&mut self, parts: &mut Word<'a>) {
        let start = self.cursor.at;
        self.cursor.eat("\r");
        let text = self.cursor.take_while(|byte| !ends_word(byte) && !is_special(byte) && byte != b'\r');
        // An extended glob, such as `!(keep)`.
        if text.ends_with(['!', '@', '*', '+', '?']) && self.cursor.sees("(") && !self.cursor.sees("()") {
            self.cursor.take_while(|byte| !is_special(byte) && !matches!(byte, b')' | b'\n' | b';'));
            self.cursor.eat(")");
        }
        parts.push(Part::Bare(self.cursor.since(start)));
    }

    fn home(&mut self, parts: &mut Word<'a>) {
        let start = self.cursor.at;
        if self.cursor.eat("~") {
            let user = self.cursor.take_while(|byte| is_name_byte(byte) || matches!(byte, b'-' | b'.'));
            if self.cursor.peek().is_none_or(|byte| ends_word(byte) || matches!(byte, b'/' | b'}' | b'\r')) {
                parts.push(Part::Home { user });
            } else {
                self.cursor.at = start;
            }
        }
    }

    /// Reads a quote, escape or expansion if one is next.
    fn special(&mut self, parts: &mut Word<'a>, quoted: bool) -> bool {
        match self.cursor.peek() {
            Some(b'\'') if !quoted => {
                self.cursor.at += 1;
                parts.push(Part::Quoted(self.cursor.take_until(b'\'').into()));
                self.cursor.close("'");
            }
            Some(b'"') => {
                self.cursor.at += 1;
                self.quoted(Quoting::Double, parts);
                self.cursor.close("\"");
            }
            Some(b'\\') => {
                self.cursor.at += 1;
                if !self.cursor.eat("\n") {
                    parts.push(Part::Quoted(self.cursor.take_character().into()));
                }
            }
            Some(b'$') => self.dollar(parts, quoted),
            Some(b'`') => parts.push(self.backquoted(quoted)),
            _ => return false,
        }
        true
    }

    pub(super) fn quoted(&mut self, quoting: Quoting, parts: &mut Word<'a>) {
        let mut text = Cow::Borrowed("");
        let mut start = self.cursor.at;
        loop {
            let rest = self.cursor.rest();
            let length = match quoting {
                Quoting::Heredoc => memchr::memchr3(b'$', b'`', b'\\', rest),
                Quoting::Double => rest.iter().position(|&byte| matches!(byte, b'$' | b'`' | b'\\' | b'"')),
            };
            self.cursor.at += length.unwrap_or(rest.len());
            let (next, escaped) = (self.cursor.peek(), self.cursor.ahead(1));
            let escapes = matches!(escaped, Some(b'$' | b'`' | b'\\' | b'\n'))
                || (escaped == Some(b'"') && quoting == Quoting::Double);
            if next == Some(b'\\') && !escapes {
                self.cursor.at += 1;
                continue;
            }
            text += self.cursor.since(start);
            if self.cursor.eat("\\") {
                text += self.cursor.take(1).trim_start_matches('\n');
            } else {
                let ends = matches!(next, None | Some(b'"'));
                if !text.is_empty() || (ends && parts.is_empty()) {
                    parts.push(Part::Quoted(std::mem::take(&mut text)));
                }
                if ends {
                    return;
                }
                self.cursor.count();
                self.special(parts, true);
            }
            start = self.cursor.at;
        }
    }

    fn dollar(&mut self, parts: &mut Word<'a>, quoted: bool) {
        self.cursor.at += 1;
        let part = if let Some(expression) = self.arithmetic() {
            Part::Arithmetic(expression)
        } else if self.cursor.eat("(") {
            Part::Output { body: self.substitution(), quoted }
        } else if self.cursor.eat("{") {
            self.braced(quoted)
        } else if !quoted && self.cursor.eat("'") {
            self.ansi_quoted()
        } else if !quoted && self.cursor.sees("\"") {
            return;
        } else {
            let is_digit = self.cursor.peek().is_some_and(|byte| byte.is_ascii_digit());
            match if is_digit { self.cursor.take(1) } else { self.variable_name() } {
                "" => Part::Quoted("$".into()),
                name => Part::Variable { name, operator: "", operand: Vec::new(), quoted },
            }
        };
        parts.push(part);
    }

    fn variable_name(&mut self) -> &'a str {
        match self.cursor.peek() {
            Some(b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => self.cursor.take(1),
            _ => self.cursor.take_while(is_name_byte),
        }
    }

    fn substitution(&mut self) -> Vec<Pipeline<'a>> {
        // A line break inside the substitution does not start the heredocs of the line around it.
        let outer = std::mem::take(&mut self.pending);
        self.substitutions += 1;
        let body = self.list(End::Parenthesis);
        self.substitutions -= 1;
        let inner = std::mem::replace(&mut self.pending, outer);
        self.pending.extend(inner);
        body
    }

    fn braced(&mut self, quoted: bool) -> Part<'a> {
        let is_prefixed = self.cursor.ahead(1).is_some_and(is_name_byte);
        let prefix = if is_prefixed { self.cursor.take_while(|byte| matches!(byte, b'#' | b'!')) } else { "" };
        let name = self.variable_name();
        let _whole_array = self.cursor.eat("[@]") || self.cursor.eat("[*]");
        let operators =
            [":-", ":=", ":?", ":+", "-", "=", "?", "+", "%%", "%", "##", "#", "//", "/", ":", "[", "^", ","];
        let operator = operators.into_iter().find(|operator| self.cursor.eat(operator)).unwrap_or_default();
        let mut operand = Vec::new();
        self.cursor.descend();
        self.home(&mut operand);
        while self.cursor.peek().is_some_and(|byte| byte != b'}') {
            self.cursor.count();
            if self.cursor.eat("'") {
                operand.push(Part::Quoted(if quoted { "'" } else { self.cursor.take_until(b'\'') }.into()));
                let _closed = !quoted && self.cursor.eat("'");
            } else if !self.special(&mut operand, quoted) {
                operand.push(Part::Quoted(self.cursor.take_while(|byte| !is_special(byte) && byte != b'}').into()));
            }
        }
        self.cursor.ascend();
        self.cursor.close("}");
        let operator = match prefix {
            "#" => "length",
            "!" => "indirect",
            _ => operator,
        };
        Part::Variable { name, operator, operand, quoted }
    }

    /// Reads `((…))` if that is next. Two parentheses that close apart are two subshells instead.
    pub(super) fn arithmetic(&mut self) -> Option<Word<'a>> {
        let inside = self.cursor.rest().strip_prefix(b"((")?;
        let mut open = 0_usize;
        let length = inside.iter().position(|&byte| {
            open += usize::from(byte == b'(');
            byte == b')' && open.checked_sub(1).map(|fewer| open = fewer).is_none()
        })?;
        if inside.get(length + 1) != Some(&b')') {
            return None;
        }
        let (text, end) = (self.cursor.text, self.cursor.at + 2 + length);
        let mut parts = Vec::new();
        self.cursor.text = &text[..end];
        self.cursor.at += 2;
        self.cursor.descend();
        self.quoted(Quoting::Heredoc, &mut parts);
        self.cursor.ascend();
        self.cursor.text = text;
        self.cursor.at = self.cursor.at.max(end + 2);
        Some(parts)
    }

    fn backquoted(&mut self, quoted: bool) -> Part<'a> {
        self.cursor.at += 1;
        let mut code = Cow::Borrowed("");
        loop {
            code += self.cursor.take_while(|byte| !matches!(byte, b'`' | b'\\'));
            if !self.cursor.eat("\\") {
                break;
            }
            let unescapes = matches!(self.cursor.peek(), Some(b'`' | b'\\' | b'$'));
            code += if unescapes { self.cursor.take(1) } else { "\\" };
        }
        self.cursor.close("`");
        Part::Backquoted { code, quoted }
    }

    fn ansi_quoted(&mut self) -> Part<'a> {
        let start = self.cursor.at;
        while self.cursor.peek().is_some_and(|byte| byte != b'\'') {
            self.cursor.eat("\\");
            self.cursor.take_character();
        }
        let text = crate::unescape(self.cursor.since(start));
        self.cursor.close("'");
        Part::Quoted(text)
    }
}
