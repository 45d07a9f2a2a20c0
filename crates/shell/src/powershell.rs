//! The common forms of PowerShell.
//!
//! A method call becomes a command named `.Method` or `[Type]::Method` whose input is the receiver, and a script block
//! becomes a substitution, so that one walk serves every dialect.

use crate::cursor::{Cursor, is_name_byte};
use crate::{Assignment, Command, Form, Part, Pipeline, Redirect, Script, Word};

/// Parses PowerShell.
pub fn parse_powershell(text: &str) -> Script<'_> {
    let mut parser = Parser { cursor: Cursor::new(text) };
    let body = parser.list(None);
    parser.cursor.finish(body, Vec::new())
}

struct Parser<'a> {
    cursor: Cursor<'a>,
}

fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b';' | b'|' | b'&' | b',' | b')' | b'}' | b'>')
}

fn output(body: Vec<Pipeline>) -> Part {
    Part::Output { body, quoted: true }
}

impl<'a> Parser<'a> {
    fn skip_blanks(&mut self) {
        loop {
            self.cursor.take_while(|byte| byte == b',' || (byte.is_ascii_whitespace() && byte != b'\n'));
            if self.cursor.eat("<#") {
                self.take_through("#>");
            } else if self.cursor.sees("#") {
                self.cursor.take_until(b'\n');
            } else if !self.cursor.eat("`\n") && !self.cursor.eat("`\r\n") {
                return;
            }
        }
    }

    fn take_through(&mut self, end: &str) -> &'a str {
        let rest = self.cursor.rest();
        let text = self.cursor.take(memchr::memmem::find(rest, end.as_bytes()).unwrap_or(rest.len()));
        self.cursor.close(end);
        text
    }

    fn list(&mut self, closer: Option<&str>) -> Vec<Pipeline<'a>> {
        let mut pipelines = Vec::new();
        self.cursor.descend();
        loop {
            self.skip_blanks();
            if self.cursor.peek().is_none() || closer.is_some_and(|closer| self.cursor.sees(closer)) {
                break;
            }
            match self.cursor.peek() {
                Some(b'\n' | b';' | b'|' | b')' | b'}') => self.cursor.at += 1,
                _ if self.cursor.eat("&&") => {}
                _ => pipelines.push(self.pipeline()),
            }
        }
        self.cursor.ascend();
        if let Some(closer) = closer {
            self.cursor.close(closer);
        }
        pipelines
    }

    fn pipeline(&mut self) -> Pipeline<'a> {
        let start = self.cursor.at;
        let mut commands = vec![self.assignment().unwrap_or_else(|| self.command())];
        while !self.cursor.sees("||") && self.cursor.eat("|") {
            self.cursor.take_while(|byte| byte.is_ascii_whitespace());
            commands.push(self.command());
        }
        Pipeline { commands, span: self.cursor.span(start) }
    }

    fn assignment(&mut self) -> Option<Command<'a>> {
        let start = self.cursor.at;
        if self.cursor.sees("[") {
            self.type_name();
        }
        let name = if self.cursor.eat("$") { self.variable_name() } else { "" };
        self.cursor.take_while(|byte| byte == b' ');
        let appends = self.cursor.eat("+");
        if name.is_empty() || !self.cursor.eat("=") {
            self.cursor.at = start;
            return None;
        }
        self.skip_blanks();
        self.cursor.descend();
        let values = vec![vec![output(vec![self.pipeline()])]];
        self.cursor.ascend();
        Some(Form::Simple { assignments: vec![Assignment { name, appends, values }], words: Vec::new() }.into())
    }

    fn command(&mut self) -> Command<'a> {
        self.cursor.count();
        let is_called = self.cursor.eat("&") || self.cursor.eat(". ");
        let starts_value = matches!(self.cursor.peek(), Some(b'$' | b'\'' | b'"' | b'(' | b'[' | b'@' | b'{'));
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        loop {
            self.skip_blanks();
            if self.redirect(&mut redirects) {
                continue;
            }
            if self.cursor.peek().is_none_or(ends_word) {
                break;
            }
            words.push(self.word());
        }
        let form = if starts_value && !is_called {
            words.retain(|word| !matches!(word[..], [Part::Bare("+")]));
            Form::Expression(words)
        } else {
            Form::Simple { assignments: Vec::new(), words }
        };
        Command { form, redirects }
    }

    fn redirect(&mut self, redirects: &mut Vec<Redirect<'a>>) -> bool {
        let descriptor = if self.cursor.eat("2>") {
            2
        } else if self.cursor.eat("*>") || self.cursor.eat("1>") || self.cursor.eat(">") {
            1
        } else {
            return false;
        };
        self.cursor.count();
        let appends = self.cursor.eat(">");
        if !self.cursor.eat("&1") {
            self.skip_blanks();
            redirects.push(Redirect::Write { descriptor, target: self.word(), appends });
        }
        true
    }

    fn word(&mut self) -> Word<'a> {
        let start = self.cursor.at;
        let mut parts = Vec::new();
        if self.cursor.sees("~") && self.cursor.ahead(1).is_none_or(|next| ends_word(next) || b"/\\".contains(&next)) {
            self.cursor.at += 1;
            parts.push(Part::Home { user: "" });
        }
        let mut calls = 0;
        while self.cursor.peek().is_some_and(|byte| !ends_word(byte)) {
            self.cursor.count();
            let follows_value = parts.last().is_some_and(|part| !matches!(part, Part::Bare(_) | Part::Home { .. }));
            if let Some(call) = self.call(follows_value, parts.is_empty()) {
                // Each call of a chain nests the ones before it.
                calls += 1;
                self.cursor.descend();
                let commands = vec![Form::Expression(vec![std::mem::take(&mut parts)]).into(), call.into()];
                parts.push(output(vec![Pipeline { commands, span: self.cursor.span(start) }]));
            } else {
                self.part(&mut parts);
            }
        }
        (0..calls).for_each(|_| self.cursor.ascend());
        parts
    }

    fn type_name(&mut self) {
        self.cursor.at += 1;
        self.cursor.take_while(|byte| is_name_byte(byte) || byte == b'.');
        self.cursor.eat("[]");
        self.cursor.eat("]");
    }

    /// Reads `.Member`, `.Method(…)` or `[Type]::Method(…)` if one is next.
    fn call(&mut self, follows_value: bool, starts_word: bool) -> Option<Form<'a>> {
        let start = self.cursor.at;
        let is_static = starts_word && self.cursor.sees("[") && {
            self.type_name();
            self.cursor.eat("::")
        };
        if !(is_static || follows_value && self.cursor.eat(".")) || self.cursor.take_while(is_name_byte).is_empty() {
            self.cursor.at = start;
            return None;
        }
        let mut words = vec![vec![Part::Bare(self.cursor.since(start))]];
        if self.cursor.eat("(") {
            self.cursor.descend();
            loop {
                self.skip_blanks();
                match self.cursor.peek() {
                    None | Some(b')') => break,
                    Some(byte) if ends_word(byte) => self.cursor.at += 1,
                    Some(_) => words.push(self.word()),
                }
            }
            self.cursor.ascend();
            self.cursor.close(")");
        }
        Some(Form::Simple { assignments: Vec::new(), words })
    }

    fn part(&mut self, parts: &mut Word<'a>) {
        let cursor = &mut self.cursor;
        if cursor.eat("@'") {
            parts.push(Part::Quoted(self.take_through("\n'@").into()));
        } else if cursor.eat("@\"") {
            self.expandable("\n\"@", parts);
        } else if cursor.eat("'") {
            parts.push(Part::Quoted(self.take_through("'").into()));
        } else if cursor.eat("\"") {
            self.expandable("\"", parts);
        } else if cursor.eat("(") || cursor.eat("@(") {
            parts.push(output(self.list(Some(")"))));
        } else if cursor.eat("{") || cursor.eat("@{") {
            parts.push(output(self.list(Some("}"))));
        } else if cursor.eat("`") {
            parts.push(Part::Quoted(cursor.take_character().into()));
        } else if cursor.eat("$") {
            parts.push(self.dollar());
        } else {
            let is_plain = |byte| !ends_word(byte) && !matches!(byte, b'\'' | b'"' | b'(' | b'{' | b'`' | b'$');
            parts.push(Part::Bare(cursor.take_while(is_plain)));
        }
    }

    fn expandable(&mut self, end: &str, parts: &mut Word<'a>) {
        loop {
            parts.push(Part::Quoted(self.cursor.take_while(|byte| !matches!(byte, b'"' | b'\n' | b'`' | b'$')).into()));
            self.cursor.count();
            if self.cursor.peek().is_none() || self.cursor.sees(end) {
                return self.cursor.close(end);
            } else if self.cursor.eat("$") {
                parts.push(self.dollar());
            } else if self.cursor.eat("`n") {
                parts.push(Part::Quoted("\n".into()));
            } else {
                self.cursor.eat("`");
                parts.push(Part::Quoted(self.cursor.take_character().into()));
            }
        }
    }

    fn dollar(&mut self) -> Part<'a> {
        if self.cursor.eat("(") {
            return output(self.list(Some(")")));
        }
        match self.variable_name() {
            "" => Part::Quoted("$".into()),
            name => Part::Variable { name, operator: "", operand: Vec::new(), quoted: true },
        }
    }

    /// A variable's name without its scope: `env:HOME` is `HOME`.
    fn variable_name(&mut self) -> &'a str {
        let braced = self.cursor.eat("{");
        let mut name = self.cursor.take_while(is_name_byte);
        let is_scope = ["env", "global", "script"].iter().any(|scope| name.eq_ignore_ascii_case(scope));
        if is_scope && self.cursor.eat(":") {
            name = self.cursor.take_while(is_name_byte);
        }
        if braced {
            self.take_through("}");
        }
        name
    }
}
