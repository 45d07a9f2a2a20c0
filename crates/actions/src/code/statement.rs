//! Lists of statements or arguments, and the statements that give names a value.

use super::lexer::Token;
use super::{Item, Reader, TOKEN_COST, Value};
use crate::data::Origin;
use crate::{Data, Language, programs};

/// The names of one pattern, such as a parameter list, that are looked at.
const MOST_NAMES: usize = 32;
/// The items of one list that are kept apart. Later ones still count for what the list holds.
const MOST_ITEMS: usize = 64;

impl<'c> Reader<'_, '_, 'c> {
    /// Reads through `closer`, or without one to the end of the code.
    pub(super) fn items(&mut self, closer: Option<u8>) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        if !self.lowering.descend() {
            self.token = Token::End;
            return items;
        }
        let callback = self.callback.clone();
        let mut comprehension =
            (closer.is_some() && self.language == Language::Python).then(|| (self.lexer.clone(), self.token));
        loop {
            match self.token {
                _ if !self.lowering.spend(TOKEN_COST) => break,
                Token::End => break,
                Token::Mark(b')' | b']' | b'}') if closer.is_some() => {
                    self.advance();
                    break;
                }
                Token::Mark(b',' | b';' | b':' | b'=' | b'\n' | b')' | b']' | b'}') => _ = self.advance(),
                // What stands before the `for` of a comprehension is read again, now that its names are known.
                Token::Name("for") if let Some(start) = comprehension.take() => {
                    self.item(closer);
                    let end =
                        (std::mem::replace(&mut self.lexer, start.0), std::mem::replace(&mut self.token, start.1));
                    items = Vec::from_iter(self.item(closer));
                    (self.lexer, self.token) = end;
                }
                _ => {
                    let Some(item) = self.item(closer).filter(|_| closer.is_some()) else { continue };
                    // In `get(url, response => …)` the callback is given a download.
                    if items.is_empty() && item.value.data.starts_with("http") {
                        self.callback = super::requests::answer_of(&item.value.data);
                    }
                    match items.get_mut(MOST_ITEMS) {
                        Some(last) => last.value.data.absorb(&item.value.data),
                        None => items.push(item),
                    }
                }
            }
        }
        self.callback = callback;
        self.lowering.ascend();
        items
    }

    fn item(&mut self, closer: Option<u8>) -> Option<Item> {
        let token = self.token;
        let name = match token {
            Token::Name(name) if self.keyword(name) => return None,
            Token::Name(name) => name,
            Token::Text(text, _) if closer.is_some() => text,
            _ => return Some(Item { key: None, value: self.expression() }),
        };
        let next = self.ahead().next();
        let is_key = match next {
            Some(Token::Mark(b'=')) => closer == Some(b')') && self.language == Language::Python,
            Some(Token::Mark(b':')) => closer.is_some() && closer != Some(b']'),
            Some(Token::Arrow) => self.language != Language::JavaScript,
            _ => false,
        };
        if !is_key && next != Some(Token::Mark(b'=')) {
            let value = self.expression();
            return Some(Item { key: None, value: self.finish_assignment(name, value) });
        }
        self.advance();
        self.advance();
        while self.eat(b'\n') {}
        let outer = self.function;
        if !is_key && self.starts_function() {
            self.function = name;
            self.functions.entry(name).or_default();
        }
        let value = self.expression();
        self.function = outer;
        if is_key {
            return Some(Item { key: Some(self.code.text.part(name)), value });
        }
        self.variables.insert(name, value.clone());
        Some(Item { key: None, value })
    }

    /// Reads the rest of `name += value`, `name[key] = value` or `name.field = value`.
    pub(super) fn finish_assignment(&mut self, name: &'c str, target: Value) -> Value {
        if !self.eat(b'=') {
            return target;
        }
        let value = self.expression();
        if target.name.starts_with("self.") || target.name.starts_with("this.") {
            self.fields.insert(target.name, Data::clone(&value.data));
        } else if let Some(variable) = self.variables.get_mut(name) {
            variable.data = Data::derived([&variable.data, &value.data]);
            variable.items.clear();
        }
        value
    }

    fn starts_function(&self) -> bool {
        matches!(self.token, Token::Name("async" | "function" | "lambda")) || self.starts_arrow()
    }

    /// Whether `name =>` or `(names) =>` is next.
    pub(super) fn starts_arrow(&self) -> bool {
        let mut ahead = self.ahead().take(2 * MOST_NAMES);
        self.language == Language::JavaScript
            && match self.token {
                Token::Name(_) => ahead.next() == Some(Token::Arrow),
                Token::Mark(b'(') => {
                    let end =
                        ahead.find(|token| !matches!(token, Token::Name(_) | Token::Mark(b',' | b':' | b'{' | b'}')));
                    end == Some(Token::Mark(b')')) && ahead.next() == Some(Token::Arrow)
                }
                _ => false,
            }
    }

    /// Reads a statement that starts with `word`, if that is a keyword.
    fn keyword(&mut self, word: &str) -> bool {
        let read: fn(&mut Self) = match word {
            "import" if self.ahead().next() != Some(Token::Mark(b'(')) => Self::import,
            "from" if self.language == Language::Python => Self::import,
            "def" | "sub" | "function" if matches!(self.ahead().next(), Some(Token::Name(_))) => Self::definition,
            "const" | "let" | "var" | "my" | "our" => Self::declaration,
            "for" => Self::for_loop,
            "return" | "yield" => Self::result,
            "async" | "export" if matches!(self.ahead().next(), Some(Token::Name(_))) => |_| {},
            "if" | "elif" | "else" | "while" | "try" | "finally" | "with" | "do" | "then" | "assert" => |_| {},
            _ => return false,
        };
        self.advance();
        read(self);
        true
    }

    /// `import a.b as c`, `from a import b as c` or `import { b as c } from "a"`.
    fn import(&mut self) {
        let (mut module, mut path) = (String::new(), String::new());
        let mut names: Vec<(&'c str, String)> = Vec::new();
        let mut depth = 0;
        loop {
            match self.token {
                Token::End | Token::Mark(b';') => break,
                Token::Mark(b'\n') if depth == 0 => break,
                Token::Mark(b'(' | b'{') => depth += 1,
                Token::Mark(b')' | b'}') if depth > 0 => depth -= 1,
                Token::Mark(b',') => path.clear(),
                Token::Text(text, _) => module = module_name(text),
                Token::Name("from") => {}
                Token::Name("import") => (module, names) = (std::mem::take(&mut path), Vec::new()),
                Token::Name("as") => {
                    self.advance();
                    if let Token::Name(alias) = self.token {
                        names.pop_if(|_| !path.is_empty());
                        names.push((alias, std::mem::take(&mut path)));
                    }
                }
                Token::Name(name) if path.len() < 256 => {
                    path.extend([if path.is_empty() { "" } else { "." }, name]);
                    let is_whole_module = self.language == Language::JavaScript && depth == 0;
                    names.extend(
                        (path == name).then(|| (name, if is_whole_module { String::new() } else { path.clone() })),
                    );
                }
                _ => {}
            }
            self.advance();
        }
        module.truncate(module.floor_char_boundary(64));
        for (alias, path) in names {
            let name = [&*module, &*path].join(".").trim_matches('.').to_owned();
            let value = self.named(name, Value::unknown());
            self.variables.insert(alias, value);
        }
    }

    fn definition(&mut self) {
        if let Token::Name(name) = self.advance() {
            self.function = name;
            self.functions.entry(name).or_default();
            self.parameters();
        }
    }

    /// Reads a parameter list, and gives each parameter what its function or callback is given.
    pub(super) fn parameters(&mut self) {
        let names = match self.token {
            Token::Name(name) => vec![(self.advance(), name).1],
            Token::Mark(b'(') => self.names(),
            _ => return,
        };
        let function =
            self.functions.get_mut(self.function).filter(|it| it.parameters.is_empty() || it.parameters == names);
        for &name in &names {
            let given = function.as_ref().and_then(|function| function.given.get(name));
            self.variables.insert(name, given.unwrap_or(&self.callback).clone().into());
        }
        if let Some(function) = function {
            function.parameters = names;
        }
    }

    /// Reads a bracket, and returns the name that starts each of its items.
    fn names(&mut self) -> Vec<&'c str> {
        let (mut names, mut depth, mut starts_item) = (Vec::new(), 0_usize, true);
        loop {
            match self.advance() {
                Token::End => break,
                Token::Mark(b'(' | b'[' | b'{') => depth += 1,
                Token::Mark(b')' | b']' | b'}') => depth -= 1,
                Token::Mark(b',') => starts_item = depth == 1,
                Token::Name(name) if std::mem::take(&mut starts_item) && names.len() < MOST_NAMES => names.push(name),
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
        names.retain(|name| *name != "self");
        names
    }

    /// `const { a, b } = …`, or the `const item of list` of a loop. A plain one is read as an assignment.
    fn declaration(&mut self) {
        if matches!(self.ahead().next(), Some(Token::Name("of" | "in"))) {
            return self.for_loop();
        } else if !matches!(self.token, Token::Mark(b'{' | b'[' | b'(')) {
            return;
        }
        let names = self.names();
        if matches!(self.token, Token::Mark(b'=') | Token::Name("of")) {
            self.advance();
            let whole = self.expression();
            for name in names {
                let value = self.member(whole.clone(), name);
                self.variables.insert(name, value);
            }
        }
    }

    fn for_loop(&mut self) {
        let mut names = Vec::new();
        loop {
            match self.token {
                Token::Name("in" | "of") => break,
                Token::Name(name) if names.len() < MOST_NAMES => names.push(name),
                Token::Mark(b',') => {}
                _ => return,
            }
            self.advance();
        }
        self.advance();
        let list = self.expression();
        // Of a list of paths, the one that matters is a credential file if there is one.
        let items = list.items.iter().map(|item| &item.value.data).filter(|data| data.text.is_known());
        let item = items.max_by_key(|path| self.lowering.is_store(path)).cloned();
        let item = item
            .unwrap_or_else(|| if crate::path::is_glob(&list.data) { list.data } else { Data::derived([&list.data]) });
        self.variables.extend(names.into_iter().map(|name| (name, item.clone().into())));
    }

    fn result(&mut self) {
        let value = self.expression().data;
        if let Some(function) = self.functions.get_mut(self.function) {
            self.has_learned |= learn(&mut function.result, &value);
        }
    }

    /// Calls a function of the code's own, if it has one with this name.
    pub(super) fn call_own(&mut self, name: &str, arguments: &[Item]) -> Option<Value> {
        let function = self.functions.get_mut(name)?;
        for (index, argument) in arguments.iter().enumerate() {
            let by_key = |key: &str| function.parameters.iter().find(|name| **name == key);
            let parameter = argument.key.as_deref().map_or(function.parameters.get(index), by_key);
            if let Some(parameter) = parameter {
                self.has_learned |= learn(function.given.entry(parameter).or_default(), &argument.value.data);
            }
        }
        Some(if function.result.is_empty() { Value::unknown() } else { function.result.clone().into() })
    }
}

/// Merges `new` into what is `known` of a parameter or result, and says whether the code should be read again for it.
fn learn(known: &mut Data, new: &Data) -> bool {
    let telling = |data: &Data| data.sources.iter().filter(|source| source.origin != Origin::Literal).count();
    // A path, an address or a command line. Of several, the first is followed.
    let is_telling_text = |data: &Data| {
        let is_path = data.starts_with(['/', '~', '.']) && data.len() > 1 && !data.contains(' ');
        data.len() < 1024 && (is_path || data.starts_with("http") || programs::is_command_line(data))
    };
    let (before, takes_text) = (telling(known), is_telling_text(new) && !is_telling_text(known));
    if takes_text {
        known.text = new.text.clone();
    } else if known.is_empty() {
        known.text = Data::unknown().text;
    }
    known.inherit(new);
    takes_text || telling(known) > before
}

/// `fs` for `node:fs/promises`.
pub(super) fn module_name(text: &str) -> String {
    text.trim_start_matches("node:").trim_end_matches("/promises").chars().take(64).collect()
}
