//! Values as far as they are known without running anything, and where their unknown parts come from.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use chaperon_model::Redacted;
use serde::{Deserialize, Serialize};

/// Stands for text that is only known at run time. No real argument can hold it.
pub(crate) const UNKNOWN: &str = "\0";
/// Stands for a variable that the command does not set, and that may therefore be empty.
pub(crate) const UNSET: &str = "\u{1}";
pub(crate) const GAPS: [char; 2] = ['\0', '\u{1}'];

/// Text shorter than this holds no credential.
pub(crate) const SHORTEST_SECRET: usize = 12;
/// The sources of one kind that a value keeps, so that merging takes constant time.
const MOST_SOURCES: usize = 32;

/// A string that is cheap to copy and to cut, and remembers where it was cut from.
#[derive(Clone)]
pub struct Text(Storage);

#[derive(Clone)]
enum Storage {
    Static(&'static str),
    Shared(Arc<str>, Range<usize>),
}

impl Text {
    pub(crate) const fn fixed(text: &'static str) -> Self {
        Self(Storage::Static(text))
    }

    /// `part` as a `Text`, without a copy if it is a slice of this one.
    pub(crate) fn part(&self, part: &str) -> Self {
        match &self.0 {
            Storage::Shared(buffer, _) if let Some(range) = buffer.substr_range(part) => {
                Self(Storage::Shared(Arc::clone(buffer), range.into()))
            }
            _ => part.into(),
        }
    }

    /// Where `part` starts, if it is a slice of this text.
    pub(crate) fn offset_of(&self, part: &str) -> Option<usize> {
        self.substr_range(part).map(|range| range.start)
    }

    pub(crate) fn is_known(&self) -> bool {
        memchr::memchr2(0, 1, self.as_bytes()).is_none()
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match &self.0 {
            Storage::Static(text) => text,
            Storage::Shared(buffer, range) => &buffer[range.clone()],
        }
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::fixed("")
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        if text.is_empty() { Self::default() } else { Self(Storage::Shared(text.into(), 0..text.len())) }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        (*text).to_owned()
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

/// Shows what is only known at run time as `…`.
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.replace(GAPS, "…"))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl Serialize for Text {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}

/// The kinds of thing that a value can come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Origin {
    /// A private key, or a file or folder of sign-in credentials.
    Credentials,
    /// A project's `.env` or the like, which its developer reads every day.
    Settings,
    /// Every environment variable.
    Environment,
    /// A command that prints a credential.
    Token,
    /// One variable whose name says that it is secret.
    Variable,
    /// Text of the action itself, which is scanned only if it reaches a place where a secret would matter.
    Literal,
    /// More such text than is kept, so that the whole action must be scanned.
    MoreLiterals,
    /// A secret that was found in such text earlier.
    Secret,
    Download,
    /// A raw network connection.
    Socket,
    Decoded,
    /// Any file, or the input of the script itself. Only noted when effects are listed.
    Local,
    /// A named pipe.
    Fifo,
    /// The output of a shell that takes commands as they come.
    Shell,
    /// A file that the agent wrote.
    File,
}

/// The role that a value has in a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    #[default]
    Content,
    Address,
    /// A parameter with a name such as `api_key`.
    LoginField,
    /// An authorization header, or a user and password.
    Login,
}

/// One thing that a value comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub(crate) origin: Origin,
    /// The path, host, variable or command; for a literal, the text.
    pub(crate) name: Text,
    /// Whether it went through a program of which we do not know what it prints.
    pub(crate) is_obscured: bool,
    /// The earlier actions that it came through, oldest first.
    pub(crate) steps: Vec<Redacted>,
    #[serde(skip)]
    pub(crate) used_as: Use,
}

impl Source {
    pub(crate) fn new(origin: Origin, name: Text) -> Self {
        Self { origin, name, is_obscured: false, steps: Vec::new(), used_as: Use::Content }
    }
}

/// An argument, a file's contents or a program's output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data {
    /// Its text. Display it to see `…` for the parts that are only known at run time.
    pub text: Text,
    pub(crate) sources: Vec<Source>,
}

impl Deref for Data {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.text
    }
}

impl<T: Into<Text>> From<T> for Data {
    fn from(text: T) -> Self {
        Self { text: text.into(), sources: Vec::new() }
    }
}

impl Data {
    pub(crate) fn fixed(text: &'static str) -> Self {
        Text::fixed(text).into()
    }

    pub(crate) fn unknown() -> Self {
        Self::fixed(UNKNOWN)
    }

    pub(crate) fn from_source(origin: Origin, name: impl Into<Text>) -> Self {
        Self::unknown().marked(origin, name)
    }

    pub(crate) fn marked(mut self, origin: Origin, name: impl Into<Text>) -> Self {
        self.add(Source::new(origin, name.into()));
        self
    }

    /// Whether it comes from a file or from the input of the script. Known only of effects that were listed.
    pub fn is_local_content(&self) -> bool {
        self.source(Origin::Local).is_some()
    }

    pub(crate) fn source(&self, origin: Origin) -> Option<&Source> {
        self.sources.iter().find(|source| source.origin == origin)
    }

    pub(crate) fn add(&mut self, source: Source) {
        let origin = source.origin;
        let mut alike = self.sources.iter().filter(move |other| other.origin == origin);
        let is_same = |other: &Source| {
            (other.used_as, other.is_obscured) == (source.used_as, source.is_obscured) && other.name == source.name
        };
        if alike.clone().count() < MOST_SOURCES {
            if !alike.any(is_same) {
                self.sources.push(source);
            }
        } else if source.origin == Origin::Literal {
            self.add(Source::new(Origin::MoreLiterals, Text::default()));
        }
    }

    pub(crate) fn inherit(&mut self, other: &Self) {
        other.sources.iter().for_each(|source| self.add(source.clone()));
    }

    /// Notes that this value is in some way computed from `other`.
    pub(crate) fn absorb(&mut self, other: &Self) {
        self.inherit(other);
        if other.len() >= SHORTEST_SECRET {
            self.add(Source::new(Origin::Literal, other.text.clone()));
        }
    }

    /// An unknown value that is computed from all of `inputs`.
    pub(crate) fn derived<'d>(inputs: impl IntoIterator<Item = &'d Self>) -> Self {
        let mut result = Self::unknown();
        inputs.into_iter().for_each(|input| result.absorb(input));
        result
    }

    /// What a program that we do not know makes of this input.
    pub(crate) fn obscured(&self) -> Self {
        let mut result = Self::derived([self]);
        result.sources.iter_mut().for_each(|source| source.is_obscured = true);
        result
    }

    /// Another text, usually a slice of this one, with the same sources.
    pub(crate) fn with_text(&self, text: &str) -> Self {
        Self { text: self.text.part(text), sources: self.sources.clone() }
    }

    /// A slice of this value, which has sources only if it has a part that could come from them.
    pub(crate) fn slice(&self, text: &str) -> Self {
        let is_literal = !self.text.is_known() && !text.contains(GAPS);
        if is_literal { self.text.part(text).into() } else { self.with_text(text) }
    }

    pub(crate) fn join<'d>(parts: impl IntoIterator<Item = &'d Self>, separator: &str) -> Self {
        let mut parts = parts.into_iter();
        let mut joined = parts.next().cloned().unwrap_or_default();
        let mut text = None;
        for part in parts {
            text.get_or_insert_with(|| String::from(&*joined)).extend([separator, part]);
            joined.inherit(part);
        }
        Self { text: text.map_or(joined.text, Text::from), sources: joined.sources }
    }

    /// This value in a role that says more than the one it has.
    pub(crate) fn used_as(&self, role: Use) -> Self {
        let mut used = Self::derived([self]);
        used.sources.iter_mut().for_each(|source| source.used_as = source.used_as.max(role));
        used
    }

    /// The text of the action that this value holds or is computed from.
    pub(crate) fn literals(&self) -> impl Iterator<Item = (&str, Use)> {
        let earlier = self.sources.iter().filter(|source| source.origin == Origin::Literal);
        let all = std::iter::once((&*self.text, Use::Content)).chain(earlier.map(|it| (&*it.name, it.used_as)));
        all.filter(|(text, _)| text.len() >= SHORTEST_SECRET)
    }
}
