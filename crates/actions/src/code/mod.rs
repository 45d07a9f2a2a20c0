//! Follows the data in Python, JavaScript, Ruby, Perl and PHP.
//!
//! No grammar is enforced: the code is read as assignments, calls and brackets, with every branch taken and one scope
//! for all names. That is enough to see a key reach a request or a download reach `exec`, and nothing is rejected.

mod calls;
mod expression;
mod language;
mod lexer;
mod requests;
mod statement;

use std::collections::BTreeMap;

pub use self::language::Language;
use self::lexer::{Lexer, Token};
use crate::lower::Lowering;
use crate::{Data, Hazard, Text};

/// How often the code is read, so that what a function is given and returns can reach calls that stand before it.
const MOST_PASSES: usize = 3;
/// What reading one token costs.
const TOKEN_COST: usize = 100;

/// What is known of an expression.
#[derive(Clone, Default)]
struct Value {
    data: Data,
    /// The dotted name that it was reached by, with imports resolved.
    name: String,
    /// The items of a list, or the entries of a table.
    items: Vec<Item>,
    kind: Kind,
}

#[derive(Clone, Default)]
enum Kind {
    #[default]
    Plain,
    /// An open file; the data is its contents.
    File(Text),
    /// A connection to this address.
    Connection(Text),
    /// A database that holds nothing of worth.
    Scratch,
}

/// An argument, or an entry of a list or table.
#[derive(Clone)]
struct Item {
    key: Option<Text>,
    value: Value,
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, ..Self::default() }
    }
}

impl Value {
    fn unknown() -> Self {
        Data::unknown().into()
    }
}

/// A function of the code's own.
#[derive(Default)]
struct Function<'c> {
    parameters: Vec<&'c str>,
    /// What each parameter has been given, in any call.
    given: BTreeMap<&'c str, Data>,
    result: Data,
}

struct Reader<'r, 'a, 'c> {
    lowering: &'r mut Lowering<'a>,
    code: &'c Data,
    language: Language,
    stdin: &'c Data,
    is_shown: bool,
    lexer: Lexer<'c>,
    token: Token<'c>,
    variables: BTreeMap<&'c str, Value>,
    /// What has been assigned to `self.name` or `this.name`.
    fields: BTreeMap<String, Data>,
    functions: BTreeMap<&'c str, Function<'c>>,
    /// The function that a `return` belongs to.
    function: &'c str,
    /// What the parameters of a callback are given.
    callback: Data,
    /// Whether a function was given or returned something that the next pass should see.
    has_learned: bool,
    socket: Option<Text>,
    has_open_shell: bool,
    output: Data,
}

/// Runs `code` and returns what it prints. If that is `shown` to the model, it is printed instead.
pub(crate) fn run(lowering: &mut Lowering, code: &Data, language: Language, stdin: &Data, is_shown: bool) -> Data {
    let (effects, span) = (lowering.effects.len(), lowering.span.clone());
    let mut reader = Reader {
        lowering,
        code,
        language,
        stdin,
        is_shown,
        lexer: Lexer::new(code, language),
        token: Token::End,
        variables: BTreeMap::new(),
        fields: BTreeMap::new(),
        functions: BTreeMap::new(),
        function: "",
        callback: Data::unknown(),
        has_learned: false,
        socket: None,
        has_open_shell: false,
        output: Data::unknown(),
    };
    for pass in 1.. {
        reader.lexer = Lexer::new(code, language);
        reader.advance();
        reader.items(None);
        let is_last = pass == MOST_PASSES || !std::mem::take(&mut reader.has_learned);
        if is_last || !reader.lowering.spend(code.len()) {
            break;
        }
        reader.lowering.effects.truncate(effects);
    }
    let Reader { lowering, socket, has_open_shell, output, .. } = reader;
    lowering.span = span;
    if let Some(host) = socket.filter(|_| has_open_shell) {
        lowering.hazard(Hazard::RemoteShell, format!("a shell beside a connection to {host}"));
    }
    output
}

impl<'c> Reader<'_, '_, 'c> {
    /// Moves on, and returns the token that was next. Once the fuel is gone the code seems to end.
    fn advance(&mut self) -> Token<'c> {
        let next = if self.lowering.spend(TOKEN_COST) { self.lexer.next() } else { Token::End };
        std::mem::replace(&mut self.token, next)
    }

    fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.token == Token::Mark(mark);
        if is_next {
            self.advance();
        }
        is_next
    }

    /// The tokens after the next one.
    fn ahead(&self) -> impl Iterator<Item = Token<'c>> + use<'c> {
        let mut lexer = self.lexer.clone();
        std::iter::repeat_with(move || lexer.next())
    }

    /// A copy of a variable's value, which costs as much as it holds.
    fn recall(&mut self, name: &str) -> Option<Value> {
        let value = self.variables.get(name)?;
        self.lowering.spend(value.weight()).then(|| value.clone())
    }
}

impl Value {
    fn weight(&self) -> usize {
        let items: usize = self.items.iter().map(|item| 2 * TOKEN_COST + item.value.weight()).sum();
        items + self.data.sources.len() * TOKEN_COST / 4
    }
}
