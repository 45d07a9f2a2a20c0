//! The grammar of sh and bash, by recursive descent without backtracking.

mod heredoc;
mod word;

use crate::cursor::{Cursor, is_name_byte};
use crate::{Assignment, Command, Form, Part, Pipeline, Problem, Redirect, Script, Word};

/// Parses sh, bash or zsh.
pub fn parse(text: &str) -> Script<'_> {
    let mut parser = Parser { cursor: Cursor::new(text), heredocs: Vec::new(), pending: Vec::new(), substitutions: 0 };
    let body = parser.list(End::Text);
    parser.cursor.finish(body, parser.heredocs)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    heredocs: Vec<Word<'a>>,
    /// Heredocs whose bodies start on the next line.
    pending: Vec<heredoc::Pending>,
    substitutions: usize,
}

/// What ends a list of commands.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Text,
    Parenthesis,
    Keyword(&'static str),
    CaseArm,
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Parser<'a> {
    fn skip_blanks(&mut self) {
        loop {
            match (self.cursor.peek(), self.cursor.ahead(1)) {
                (Some(b' ' | b'\t'), _) | (Some(b'\r'), Some(b'\n') | None) => self.cursor.at += 1,
                (Some(b'\\'), Some(b'\n')) => self.cursor.at += 2,
                _ => return,
            }
        }
    }

    /// Skips blanks, comments and line breaks, reading the heredocs that start at those.
    fn skip_lines(&mut self) {
        loop {
            self.skip_blanks();
            match self.cursor.peek() {
                Some(b'#') => drop(self.cursor.take_until(b'\n')),
                Some(b'\n') => {
                    self.cursor.at += 1;
                    self.read_heredocs();
                }
                _ => return,
            }
        }
    }

    /// The next word, if it is short enough to be a keyword.
    fn keyword(&self) -> &'a str {
        let rest = self.cursor.rest();
        let length = rest.iter().take(9).take_while(|&&byte| !ends_word(byte) && byte != b'\r').count();
        self.cursor.text.get(self.cursor.at..self.cursor.at + length).unwrap_or_default()
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.keyword() == keyword && self.cursor.eat(keyword)
    }

    fn list(&mut self, end: End) -> Vec<Pipeline<'a>> {
        let mut pipelines = Vec::new();
        self.cursor.descend();
        loop {
            self.skip_lines();
            match self.cursor.peek() {
                None => {
                    if end != End::Text {
                        self.cursor.note(Problem::Unclosed);
                    }
                    break;
                }
                Some(b')') if end == End::Parenthesis => {
                    self.cursor.at += 1;
                    break;
                }
                Some(b';') if end == End::CaseArm && matches!(self.cursor.ahead(1), Some(b';' | b'&')) => {
                    self.cursor.take_while(|byte| matches!(byte, b';' | b'&'));
                    break;
                }
                Some(b'&') if self.cursor.sees("&>") => pipelines.push(self.pipeline()),
                Some(b';' | b'&' | b'|' | b')') => self.cursor.at += 1,
                Some(_) => match self.keyword() {
                    "esac" if end == End::CaseArm => break,
                    keyword @ ("then" | "else" | "elif" | "do" | "!" | "coproc" | "fi" | "done" | "esac" | "}") => {
                        self.cursor.at += keyword.len();
                        if matches!(end, End::Keyword(closer) if closer == keyword) {
                            break;
                        }
                    }
                    _ => pipelines.push(self.pipeline()),
                },
            }
        }
        self.cursor.ascend();
        pipelines
    }

    fn pipeline(&mut self) -> Pipeline<'a> {
        let start = self.cursor.at;
        if self.eat_keyword("time") {
            self.skip_blanks();
            self.eat_keyword("-p");
        }
        let mut commands = vec![self.command()];
        while !self.cursor.sees("||") && self.cursor.eat("|") {
            self.cursor.eat("&");
            self.skip_lines();
            commands.push(self.command());
        }
        Pipeline { commands, span: self.cursor.span(start) }
    }

    fn command(&mut self) -> Command<'a> {
        self.cursor.count();
        self.skip_blanks();
        let Some(form) = self.compound() else { return self.simple() };
        let mut redirects = Vec::new();
        self.skip_blanks();
        while self.redirect(&mut redirects) {
            self.skip_blanks();
        }
        Command { form, redirects }
    }

    fn compound(&mut self) -> Option<Form<'a>> {
        if self.cursor.peek() == Some(b'(') {
            if let Some(expression) = self.arithmetic() {
                return Some(Form::Test(vec![expression]));
            }
            self.cursor.at += 1;
            return Some(Form::Group { body: self.list(End::Parenthesis), subshell: true });
        }
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Form<'a> = match keyword {
            "{" => |parser| parser.group("}"),
            "if" => |parser| parser.group("fi"),
            "while" | "until" => |parser| parser.group("done"),
            "for" | "select" => Self::for_loop,
            "case" => Self::case,
            "[[" => Self::test,
            "function" => |parser| {
                let name = parser.cursor.take_while(|byte| !ends_word(byte));
                parser.function(name)
            },
            _ => return None,
        };
        self.cursor.at += keyword.len();
        self.skip_blanks();
        Some(parse(self))
    }

    fn group(&mut self, closer: &'static str) -> Form<'a> {
        Form::Group { body: self.list(End::Keyword(closer)), subshell: false }
    }

    fn for_loop(&mut self) -> Form<'a> {
        let mut items = Vec::from_iter(self.arithmetic().map(|expression| vec![Part::Arithmetic(expression)]));
        let variable = self.cursor.take_while(is_name_byte);
        self.skip_lines();
        if self.eat_keyword("in") {
            self.skip_blanks();
            while self.at_word() {
                items.push(self.word());
                self.skip_blanks();
            }
        }
        self.cursor.eat(";");
        self.skip_lines();
        let closer = if self.eat_keyword("{") { "}" } else { "done" };
        Form::Loop { variable, items, body: self.list(End::Keyword(closer)) }
    }

    fn case(&mut self) -> Form<'a> {
        let start = self.cursor.at;
        self.cursor.descend();
        let mut words = vec![self.word()];
        let mut body = Vec::new();
        self.skip_lines();
        self.eat_keyword("in");
        loop {
            self.skip_lines();
            if self.eat_keyword("esac") {
                break;
            }
            match self.cursor.peek() {
                None => break self.cursor.note(Problem::Unclosed),
                Some(b')') => {
                    self.cursor.at += 1;
                    body.extend(self.list(End::CaseArm));
                }
                Some(_) if self.at_word() => words.push(self.word()),
                Some(_) => self.cursor.at += 1,
            }
        }
        self.cursor.ascend();
        body.insert(0, Pipeline { commands: vec![Form::Test(words).into()], span: self.cursor.span(start) });
        Form::Group { body, subshell: false }
    }

    fn test(&mut self) -> Form<'a> {
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            if self.eat_keyword("]]") {
                break;
            }
            match self.cursor.peek() {
                None => break self.cursor.note(Problem::Unclosed),
                Some(_) if self.at_word() => words.push(self.word()),
                Some(_) => self.cursor.at += 1,
            }
        }
        Form::Test(words)
    }

    fn function(&mut self, name: &'a str) -> Form<'a> {
        self.skip_blanks();
        self.eat_empty_parentheses();
        self.skip_lines();
        let start = self.cursor.at;
        self.cursor.descend();
        let commands = vec![self.command()];
        self.cursor.ascend();
        Form::Function { name, body: vec![Pipeline { commands, span: self.cursor.span(start) }] }
    }

    fn eat_empty_parentheses(&mut self) -> bool {
        self.cursor.eat("()") || self.cursor.eat("( )")
    }

    fn simple(&mut self) -> Command<'a> {
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::<Word>::new(), Vec::new());
        loop {
            self.skip_blanks();
            if self.redirect(&mut redirects) {
                continue;
            }
            if let [word] = words.as_slice()
                && let [Part::Bare(name)] = word[..]
                && self.eat_empty_parentheses()
            {
                return self.function(name).into();
            }
            if !self.at_word() || self.cursor.peek() == Some(b'#') {
                break;
            }
            let declares =
                |word: &Word| matches!(word[..], [Part::Bare("export" | "local" | "declare" | "typeset" | "readonly")]);
            match words.first().is_none_or(declares).then(|| self.assignment()).flatten() {
                Some(assignment) => assignments.push(assignment),
                None => words.push(self.word()),
            }
        }
        Command { form: Form::Simple { assignments, words }, redirects }
    }

    fn assignment(&mut self) -> Option<Assignment<'a>> {
        let start = self.cursor.at;
        let name = self.cursor.take_while(is_name_byte);
        let indexed = self.cursor.eat("[");
        if indexed {
            self.cursor.take_while(|byte| is_name_byte(byte) || matches!(byte, b'$' | b'"' | b'\'' | b'-'));
            self.cursor.eat("]");
        }
        let appends = self.cursor.eat("+") || indexed;
        if name.bytes().next().is_none_or(|first| first.is_ascii_digit()) || !self.cursor.eat("=") {
            self.cursor.at = start;
            return None;
        }
        if !self.cursor.eat("(") {
            return Some(Assignment { name, appends, values: vec![self.word()] });
        }
        let mut values = Vec::new();
        self.skip_lines();
        while self.at_word() {
            values.push(self.word());
            self.skip_lines();
        }
        self.cursor.close(")");
        Some(Assignment { name, appends, values })
    }

    /// Reads a redirection if one is next.
    fn redirect(&mut self, redirects: &mut Vec<Redirect<'a>>) -> bool {
        let start = self.cursor.at;
        if !matches!(self.cursor.peek(), Some(b'0'..=b'9' | b'<' | b'>' | b'&')) {
            return false;
        }
        let number = self.cursor.take_while(|byte| byte.is_ascii_digit()).parse::<u32>().ok();
        let operators = ["<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">"];
        let substitutes = self.cursor.sees("<(") || self.cursor.sees(">(");
        let Some(operator) = operators.into_iter().find(|operator| !substitutes && self.cursor.eat(operator)) else {
            self.cursor.at = start;
            return false;
        };
        self.skip_blanks();
        let reads = operator.starts_with('<');
        let descriptor = number.unwrap_or(u32::from(!reads));
        if let "<<" | "<<-" = operator {
            redirects.push(Redirect::Heredoc(self.open_heredoc(operator == "<<-")));
            return true;
        }
        let target = self.word();
        redirects.push(match (operator, &target[..]) {
            ("<&" | ">&", [Part::Bare("-")]) => return true,
            ("<&" | ">&", [Part::Bare(digits)]) if let Ok(source) = digits.parse() => {
                Redirect::Duplicate { descriptor, source }
            }
            ("<<<", _) => Redirect::Text(target),
            _ if reads => Redirect::Read { descriptor, target },
            _ => Redirect::Write { descriptor, target, appends: operator.ends_with(">>") },
        });
        true
    }
}
