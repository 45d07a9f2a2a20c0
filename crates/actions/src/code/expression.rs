//! Expressions: strings, names, brackets, calls and the operators that join text.

use chaperon_shell::unescape;

use super::lexer::{Lexer, Quoting, Token};
use super::{Item, Kind, Reader, Value};
use crate::data::{GAPS, Origin, Use};
use crate::knowledge::vendors::is_secret_name;
use crate::{Data, Language, programs};

/// No name that is known is longer.
const LONGEST_NAME: usize = 96;

fn is_environment(name: &str) -> bool {
    matches!(name, "os.environ" | "process.env" | "Bun.env" | "Deno.env" | "ENV" | "$ENV" | "$_ENV" | "$_SERVER")
}

impl<'c> Reader<'_, '_, 'c> {
    pub(super) fn expression(&mut self) -> Value {
        if !self.lowering.descend() {
            self.token = Token::End;
            return Value::unknown();
        }
        let mut left: Option<Value> = None;
        let mut operator = None;
        loop {
            match self.token {
                _ if !self.lowering.spend(1) => break,
                Token::Mark(b'\n') if operator.is_some() && left.is_some() => _ = self.advance(),
                Token::End | Token::Mark(b',' | b';' | b':' | b'\n' | b')' | b']' | b'}' | b'=') => break,
                Token::Name("for") if left.is_some() => break,
                Token::Mark(b'{') if left.is_some() && operator.is_none() => break,
                Token::Name("await" | "new" | "async" | "not" | "typeof") => _ = self.advance(),
                Token::Name("as") => {
                    self.advance();
                    if let (Token::Name(name), Some(value)) = (self.token, &left) {
                        self.variables.insert(name, value.clone());
                    }
                }
                Token::Name("or" | "and" | "if" | "else" | "in" | "is") | Token::Comparison | Token::Arrow => {
                    operator = Some(if self.advance() == Token::Name("or") { b'|' } else { b'?' });
                }
                Token::Mark(mark) if !matches!(mark, b'(' | b'[' | b'{') => {
                    self.advance();
                    operator = Some(mark);
                }
                _ => {
                    let right = self.operand();
                    left = Some(match left {
                        Some(left) => self.combine(left, operator, right),
                        None => right,
                    });
                    operator = None;
                }
            }
        }
        self.lowering.ascend();
        left.unwrap_or_else(Value::unknown)
    }

    fn combine(&mut self, mut left: Value, operator: Option<u8>, right: Value) -> Value {
        if !self.lowering.spend(left.data.len() + right.data.len()) {
            return Value::unknown();
        }
        match operator {
            Some(b'+') if !left.items.is_empty() => {
                left.data.absorb(&right.data);
                left.items.extend(if right.items.is_empty() {
                    vec![Item { key: None, value: right }]
                } else {
                    right.items
                });
                left
            }
            Some(b'+') | None => Data::join([&left.data, &right.data], "").into(),
            Some(b'/') => Data::join([&left.data, &right.data], "/").into(),
            Some(b'%') => fill(&left.data, "%s", &right.parts()).into(),
            // A default, as in `process.env.URL || "https://…"`.
            Some(b'|') if left.data.chars().all(|it| GAPS.contains(&it)) && left.data.sources.is_empty() => right,
            Some(b'|') => left,
            _ => Data::derived([&left.data, &right.data]).into(),
        }
    }

    fn operand(&mut self) -> Value {
        let start = self.lexer.start;
        if self.starts_arrow() || self.token == Token::Name("function") {
            if self.token == Token::Name("function") {
                self.advance();
            }
            self.parameters();
            if self.token == Token::Arrow {
                self.advance();
            }
            // The body may be an assignment, as in `chunk => body += chunk`.
            let name = if let Token::Name(name) = self.token { name } else { "" };
            let body = self.expression();
            return Data::derived([&self.finish_assignment(name, body).data]).into();
        }
        let mut variable = "";
        let mut value = match self.advance() {
            Token::Text(text, quoting) => self.string(text, quoting),
            Token::Name(name) => {
                variable = name;
                self.recall(name).unwrap_or_else(|| {
                    self.named(name[..name.floor_char_boundary(LONGEST_NAME)].to_owned(), Value::unknown())
                })
            }
            Token::Mark(opener) => self.bracket(opener),
            _ => Value::unknown(),
        };
        loop {
            let takes_bare_arguments = !matches!(self.language, Language::Python | Language::JavaScript)
                && !value.name.is_empty()
                && !value.name.starts_with('$');
            value = match self.token {
                Token::Mark(b'\n')
                    if self.language != Language::Python && self.ahead().next() == Some(Token::Mark(b'.')) =>
                {
                    self.advance();
                    continue;
                }
                Token::Mark(b'.') if let Some(Token::Name(name)) = self.ahead().next() => {
                    self.advance();
                    self.advance();
                    self.member(value, name)
                }
                Token::Mark(b'(') => {
                    let callback = std::mem::replace(&mut self.callback, Data::derived([&value.data]));
                    self.advance();
                    let arguments = self.items(Some(b')'));
                    self.callback = callback;
                    self.invoke(value, &arguments, variable, start)
                }
                Token::Mark(b'[') => self.index(value),
                Token::Mark(b'{') if value.name == "$ENV" => self.index(value),
                // `$` of zx and Bun runs a template.
                Token::Text(text, _) if value.name.ends_with('$') => {
                    self.advance();
                    self.string(text, Quoting::Command)
                }
                Token::Text(..) | Token::Name(_) if takes_bare_arguments && !self.is_at_modifier() => {
                    let mut arguments = vec![Item { key: None, value: self.expression() }];
                    while self.eat(b',') {
                        arguments.push(Item { key: None, value: self.expression() });
                    }
                    self.invoke(value, &arguments, variable, start)
                }
                _ => return value,
            };
        }
    }

    fn is_at_modifier(&self) -> bool {
        matches!(self.token, Token::Name("if" | "unless" | "do" | "or" | "and" | "while" | "for"))
    }

    fn invoke(&mut self, callee: Value, arguments: &[Item], variable: &str, start: usize) -> Value {
        let span = self.lowering.span.clone();
        self.lowering.point_at(self.lexer.text.get(start..self.lexer.start).unwrap_or_default().trim_end());
        let result = self.call(callee, arguments, variable);
        self.lowering.span = span;
        result
    }

    fn bracket(&mut self, opener: u8) -> Value {
        let mut items = self.items(Some(if opener == b'(' { b')' } else { opener + 2 }));
        if opener == b'(' && items.len() == 1 {
            return items.remove(0).value;
        }
        let mut data = Data::unknown();
        for item in &items {
            data.absorb(&item.with_role());
        }
        Value { data, items, ..Value::default() }
    }

    fn index(&mut self, value: Value) -> Value {
        self.advance();
        let items = self.items(Some(b']'));
        let key =
            items.first().map(|item| if item.value.name.is_empty() { &*item.value.data } else { &item.value.name });
        match key {
            Some(key) if is_environment(&value.name) => self.lowering.variable(key).into(),
            Some(key) if let Some(item) = value.entry(key) => item.clone(),
            key => one_setting(Data::derived([&value.data]), key.unwrap_or_default()).into(),
        }
    }

    pub(super) fn member(&mut self, value: Value, member: &str) -> Value {
        let is_method = self.token == Token::Mark(b'(') || member.starts_with(|letter: char| letter.is_lowercase());
        if is_environment(&value.name) && !is_method {
            return self.lowering.variable(member).into();
        } else if let Some(item) = value.entry(member) {
            return item.clone();
        } else if member == "parent" && value.data.text.is_known() {
            return Data::from(crate::path::parent(&value.data)).into();
        }
        let base = if value.name.len() < LONGEST_NAME { &*value.name } else { "" };
        let name = [base, ".", member].concat();
        if let Some(field) = matches!(base, "self" | "this").then(|| self.fields.get(&name)).flatten() {
            return Value { name, ..field.clone().into() };
        }
        self.named(name, value)
    }

    /// `value` under `name`, which may be one that has a meaning.
    pub(super) fn named(&mut self, name: String, value: Value) -> Value {
        let data = match &*name {
            "sys.stdin" | "process.stdin" | "STDIN" | "$stdin" | "Bun.stdin" => self.stdin.clone(),
            "Dir.home" => self.lowering.variable("HOME"),
            _ if is_environment(&name) => programs::environment(),
            _ if name.starts_with(GAPS) => self.code.with_text(crate::data::UNKNOWN),
            _ => return Value { name, ..value },
        };
        Value { data, name, items: Vec::new(), kind: Kind::Plain }
    }

    fn string(&mut self, text: &'c str, quoting: Quoting) -> Value {
        let data = match quoting {
            Quoting::Raw => self.literal(text),
            Quoting::Plain => self.literal(&unescape(text)),
            Quoting::Template => self.template(text),
            Quoting::Command => {
                let line = self.template(text);
                self.run_line(&line)
            }
        };
        data.into()
    }

    /// A gap in a string is what the shell put into the code.
    fn literal(&self, text: &str) -> Data {
        let is_inherited = self.code.sources.iter().any(|it| it.origin != Origin::File) && text.contains(GAPS);
        if is_inherited { self.code.with_text(text) } else { self.code.text.part(text).into() }
    }

    fn template(&mut self, text: &'c str) -> Data {
        let opener = match self.language {
            Language::Python => "{",
            Language::JavaScript => "${",
            Language::Ruby => "#{",
            _ => "$",
        };
        let (mut parts, mut rest) = (Vec::new(), text);
        while let Some((before, after)) = rest.split_once(opener) {
            parts.push(self.literal(&unescape(before)));
            let end = match opener {
                "$" if after.starts_with("ENV{") => after.find('}').map(|at| at + 1),
                "$" => after.find(|it: char| !it.is_alphanumeric() && it != '_'),
                _ => after.find('}'),
            };
            let end = end.unwrap_or(after.len());
            let inner = if opener == "$" { &rest[before.len()..][..=end] } else { &after[..end] };
            rest = if opener == "$" { &after[end..] } else { after.get(end + 1..).unwrap_or_default() };
            let outer = (std::mem::replace(&mut self.lexer, Lexer::new(inner, self.language)), self.token);
            self.advance();
            let value = self.expression().data;
            (self.lexer, self.token) = outer;
            if !self.lowering.spend(value.len()) {
                return Data::unknown();
            }
            parts.push(value);
        }
        parts.push(self.literal(&unescape(rest)));
        Data::join(&parts, "")
    }
}

/// One value out of a settings file is as secret as a variable, and may be used to sign in as one is.
pub(super) fn one_setting(mut data: Data, key: &str) -> Data {
    for source in data.sources.iter_mut().filter(|source| source.origin == Origin::Settings) {
        source.origin = Origin::Variable;
        source.name = if is_secret_name(key) { key } else { "SETTING" }.into();
    }
    data
}

/// `format` with one of `values` in place of each `marker`.
pub(super) fn fill(format: &Data, marker: &str, values: &[Data]) -> Data {
    let mut text = String::new();
    let mut given = values.iter().map(|value| &**value);
    for (index, piece) in format.split(marker).enumerate() {
        text.extend([if index == 0 { "" } else { given.next().unwrap_or(crate::data::UNKNOWN) }, piece]);
    }
    let mut filled = format.with_text(&text);
    values.iter().for_each(|value| filled.inherit(value));
    filled
}

impl Value {
    pub(super) fn entry(&self, key: &str) -> Option<&Self> {
        self.items.iter().find(|item| item.key.as_deref() == Some(key)).map(|item| &item.value)
    }

    /// The items of a list, or else the value itself.
    pub(super) fn parts(&self) -> Vec<Data> {
        match &self.items[..] {
            [] => vec![self.data.clone()],
            items => items.iter().map(|item| item.value.data.clone()).collect(),
        }
    }
}

impl Item {
    /// Its data, in the role that its key gives it in a request.
    pub(super) fn with_role(&self) -> Data {
        let data = &self.value.data;
        match self.key.as_deref().filter(|_| !data.sources.is_empty() || data.len() >= crate::data::SHORTEST_SECRET) {
            Some("headers" | "auth" | "cookies") => data.used_as(Use::Login),
            Some(key) if key == "key" || (key.len() < LONGEST_NAME && is_secret_name(key)) => {
                data.used_as(Use::LoginField)
            }
            _ => data.clone(),
        }
    }
}
