//! What the parsers produce. Text borrows from the input wherever it stands there verbatim.

use std::borrow::Cow;
use std::ops::Range;

/// A parsed text.
#[derive(Debug, Default)]
pub struct Script<'a> {
    /// Its pipelines, in order.
    pub body: Vec<Pipeline<'a>>,
    /// The bodies that [`Redirect::Heredoc`] refers to.
    pub heredocs: Vec<Word<'a>>,
    /// Why `body` may lack something.
    pub problem: Option<Problem>,
}

/// Why a text was not wholly parsed. Ordered by how much may be missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Problem {
    /// A quote or bracket is never closed.
    Unclosed,
    /// It nests deeper than [`MAX_DEPTH`](crate::MAX_DEPTH).
    TooDeep,
    /// It has more than [`MAX_WORDS`](crate::MAX_WORDS) words and expansions.
    TooLong,
}

/// Commands joined by `|`.
#[derive(Debug)]
pub struct Pipeline<'a> {
    /// At least one.
    pub commands: Vec<Command<'a>>,
    /// Where it stands, without the bodies of its heredocs.
    pub span: Range<usize>,
}

/// One stage of a pipeline.
#[derive(Debug)]
pub struct Command<'a> {
    /// What it runs.
    pub form: Form<'a>,
    /// Where its input and output go.
    pub redirects: Vec<Redirect<'a>>,
}

impl<'a> From<Form<'a>> for Command<'a> {
    fn from(form: Form<'a>) -> Self {
        Self { form, redirects: Vec::new() }
    }
}

/// The kinds of command.
#[derive(Debug)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Form<'a> {
    /// A program and its arguments, after any assignments. Either list may be empty.
    Simple { assignments: Vec<Assignment<'a>>, words: Vec<Word<'a>> },
    /// Braces, parentheses, or every condition and branch of `if`, `while` or `case`.
    Group { body: Vec<Pipeline<'a>>, subshell: bool },
    /// `for variable in items`.
    Loop { variable: &'a str, items: Vec<Word<'a>>, body: Vec<Pipeline<'a>> },
    /// A function's definition.
    Function { name: &'a str, body: Vec<Pipeline<'a>> },
    /// Words that are expanded and not run, as in `[[ … ]]`.
    Test(Vec<Word<'a>>),
    /// A PowerShell expression, whose value is its output.
    Expression(Vec<Word<'a>>),
}

/// `name=value`, or an array's `name=(values)`.
#[derive(Debug)]
pub struct Assignment<'a> {
    /// The variable.
    pub name: &'a str,
    /// Whether it is written `+=`.
    pub appends: bool,
    /// One value, or an array's.
    pub values: Vec<Word<'a>>,
}

/// A redirection. Those that only close a descriptor are dropped.
#[derive(Debug)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Redirect<'a> {
    /// `< target`, `<> target` or `<& target`.
    Read { descriptor: u32, target: Word<'a> },
    /// `> target`, `>> target` or `>& target`.
    Write { descriptor: u32, target: Word<'a>, appends: bool },
    /// `descriptor>&source` or `descriptor<&source`.
    Duplicate { descriptor: u32, source: u32 },
    /// `<<< word`.
    Text(Word<'a>),
    /// An index into [`Script::heredocs`].
    Heredoc(usize),
}

/// One word before expansion.
pub type Word<'a> = Vec<Part<'a>>;

/// A piece of a word.
#[derive(Debug)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Part<'a> {
    /// Unquoted text, in which braces expand.
    Bare(&'a str),
    /// Quoted or escaped text.
    Quoted(Cow<'a, str>),
    /// `~` or `~user`.
    Home { user: &'a str },
    /// `$name` or `${name<operator><operand>}`. The operator of `${#name}` is `length`.
    Variable { name: &'a str, operator: &'a str, operand: Word<'a>, quoted: bool },
    /// `$(body)`.
    Output { body: Vec<Pipeline<'a>>, quoted: bool },
    /// The code between backquotes, unescaped and still to be parsed.
    Backquoted { code: Cow<'a, str>, quoted: bool },
    /// `<(body)`.
    ReadFrom(Vec<Pipeline<'a>>),
    /// `>(body)`.
    WriteTo(Vec<Pipeline<'a>>),
    /// `$((…))`, whose expansions still run.
    Arithmetic(Word<'a>),
}
