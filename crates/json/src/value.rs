//! A cheap view of one value in a document.

use std::borrow::Cow;
use std::ops::Range;

use crate::document::Node;
use crate::{Document, unescape};

/// What a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `{…}`
    Object,
    /// `[…]`
    Array,
    /// A string.
    String,
    /// A string that the input ends in.
    CutString,
    /// A number, `true`, `false`, `null`, or a bare word that is none of these.
    Scalar,
    /// The result of looking up what is not there, so that look-ups can be chained.
    Missing,
}

const MISSING: Node = Node { kind: Kind::Missing, start: 0, end: 0, next: 0 };

/// One value of a [`Document`].
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    document: &'a Document<'a>,
    index: usize,
}

impl<'a> Value<'a> {
    pub(crate) fn new(document: &'a Document<'a>, index: usize) -> Self {
        Self { document, index }
    }

    #[inline]
    fn node(self) -> Node {
        self.document.nodes.get(self.index).copied().unwrap_or(MISSING)
    }

    fn missing(self) -> Self {
        Self::new(self.document, usize::MAX)
    }

    /// What this value is.
    #[inline]
    pub fn kind(self) -> Kind {
        self.node().kind
    }

    /// Whether the value is there and not `null`.
    pub fn exists(self) -> bool {
        self.kind() != Kind::Missing && self.raw() != b"null"
    }

    /// Where the value lies in the input, quotes and brackets included.
    #[inline]
    pub fn span(self) -> Range<usize> {
        self.node().start..self.node().end
    }

    /// The value's JSON text.
    #[inline]
    pub fn raw(self) -> &'a [u8] {
        &self.document.input[self.span()]
    }

    /// What stands between a string's quotes, still escaped.
    #[inline]
    pub fn escaped(self) -> Option<&'a [u8]> {
        let raw = self.raw();
        match self.kind() {
            Kind::String => Some(&raw[1..raw.len() - 1]),
            Kind::CutString => Some(&raw[1..]),
            _ => None,
        }
    }

    /// A string's text.
    pub fn text(self) -> Option<Cow<'a, str>> {
        self.escaped().map(unescape)
    }

    /// Whether this is a string that reads `text`, however it is escaped.
    #[inline]
    pub fn is(self, text: &str) -> bool {
        // An escape only makes a string longer.
        self.escaped().is_some_and(|raw| match raw.len().checked_sub(text.len()) {
            None => false,
            Some(0) => raw == text.as_bytes() && !raw.contains(&b'\\'),
            Some(_) => raw.contains(&b'\\') && unescape(raw) == text,
        })
    }

    /// A number or boolean, as the type asked for.
    pub fn scalar<T: std::str::FromStr>(self) -> Option<T> {
        std::str::from_utf8(self.raw()).ok()?.parse().ok()
    }

    /// An object's member. Of two equal keys the last counts, as in the hosts' own parsers.
    pub fn get(self, key: &str) -> Self {
        let Document { input, nodes, .. } = self.document;
        let end = if self.kind() == Kind::Object { self.node().next } else { 0 };
        let (mut index, mut found) = (self.index.saturating_add(1), self.missing());
        while index < end {
            let name = &nodes[index];
            let value = if name.next < end { name.next } else { usize::MAX };
            // Readers of transcripts spend their time here, and most keys differ in their first byte.
            let initial = input.get(name.start + 1).filter(|&&byte| byte != b'\\');
            let may_be = initial.zip(key.as_bytes().first()).is_none_or(|(byte, wanted)| byte == wanted);
            if may_be && Self::new(self.document, index).is(key) {
                found = Self::new(self.document, value);
            }
            index = nodes.get(value).map_or(end, |value| value.next);
        }
        found
    }

    /// An object's keys and values, duplicates included.
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children(Kind::Object);
        std::iter::from_fn(move || Some((children.next()?, children.next().unwrap_or(self.missing()))))
    }

    /// An array's items.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(Kind::Array)
    }

    /// This value and everything inside it, keys included, in document order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.node().next).map(move |index| Self::new(self.document, index))
    }

    #[inline]
    fn children(self, container: Kind) -> impl Iterator<Item = Self> {
        let end = if self.kind() == container { self.node().next } else { 0 };
        let mut index = self.index.saturating_add(1);
        std::iter::from_fn(move || {
            let child = (index < end).then(|| Self::new(self.document, index))?;
            index = child.node().next;
            Some(child)
        })
    }
}
