//! The built-in rules, as the build script compiled them from `rules/`.

use crate::Severity;
use crate::format::{BUCKET_COUNT, trigram_bit};

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// A range of `BLOB`. A `&str` would be a relocation, which every start of the program pays for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Text(u32, u32);

impl Text {
    pub(crate) fn get(self) -> &'static str {
        &BLOB[self.0 as usize..self.1 as usize]
    }
}

/// What is done with a token once it has its format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Check {
    Crc32Base62,
    Crc32Hex,
    Bech32,
    Jwt,
    AwsPair,
    Firebase,
}

/// A kind of credential that is built in.
#[derive(Debug)]
pub struct Kind {
    id: Text,
    title: Text,
    revoke: Text,
    pub(crate) example: Text,
    pub(crate) formats: Text,
    pub(crate) values: Text,
    pub(crate) hosts: Text,
    severity: Severity,
    pub(crate) check: Option<Check>,
}

impl Kind {
    /// Every kind, by id.
    pub fn all() -> &'static [Self] {
        &KINDS
    }

    /// The kind with this rule id.
    pub fn find(id: &str) -> Option<&'static Self> {
        KINDS.binary_search_by(|kind| kind.id().cmp(id)).ok().map(|index| &KINDS[index])
    }

    /// A kind that a detector refers to by id.
    pub(crate) fn of(id: &str) -> &'static Self {
        Self::find(id).expect("every detector has a rule")
    }

    /// The rule id.
    pub fn id(&self) -> &'static str {
        self.id.get()
    }

    /// What the credential is called.
    pub fn title(&self) -> &'static str {
        self.title.get()
    }

    /// Where to revoke it.
    pub fn revoke(&self) -> &'static str {
        self.revoke.get()
    }

    /// The severity of a finding that is not in doubt.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The words of which one must be in a variable's name for this kind's `values` to count.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        names().filter(|(_, kind)| std::ptr::eq(*kind, self)).map(|(name, _)| name)
    }
}

/// One format of a kind, split around its fixed text.
#[derive(Debug)]
pub(crate) struct Keyword {
    trigram: [u8; 3],
    pub(crate) before: Text,
    pub(crate) text: Text,
    pub(crate) after: Text,
    kind: u16,
}

impl Keyword {
    pub(crate) fn kind(&self) -> &'static Kind {
        &KINDS[usize::from(self.kind)]
    }
}

/// False for nearly all bytes that start no keyword, and true for all that do.
#[inline]
pub(crate) fn may_start_keyword(trigram: [u8; 3]) -> bool {
    let bit = trigram_bit(trigram);
    TRIGRAMS[bit / 8] & (1 << (bit % 8)) != 0
}

/// The keywords that `text` starts with, longest first.
pub(crate) fn keywords_at(text: &[u8]) -> impl Iterator<Item = &'static Keyword> {
    let trigram = text.first_chunk().copied().unwrap_or_default();
    let bucket = trigram_bit(trigram) % BUCKET_COUNT;
    let candidates = KEYWORDS[usize::from(BUCKETS[bucket])..usize::from(BUCKETS[bucket + 1])].iter();
    candidates.filter(move |keyword| keyword.trigram == trigram && text.starts_with(keyword.text.get().as_bytes()))
}

struct Name {
    text: Text,
    kind: u16,
}

/// The words in a variable's name that point to a kind, longest first.
pub(crate) fn names() -> impl Iterator<Item = (&'static str, &'static Kind)> {
    NAMES.iter().map(|name| (name.text.get(), &KINDS[usize::from(name.kind)]))
}

#[cfg(test)]
mod tests {
    use aho_corasick::AhoCorasick;

    use super::*;

    #[test]
    fn the_keyword_table_agrees_with_aho_corasick() {
        let words: Vec<_> = KEYWORDS.iter().map(|keyword| keyword.text.get()).collect();
        let oracle = AhoCorasick::new(&words).unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text = Vec::new();
        for _ in 0..20_000 {
            let word = words[rng.usize(..words.len())].as_bytes();
            text.extend(if rng.bool() { word } else { &word[..rng.usize(..word.len())] });
            text.extend(rng.bool().then(|| rng.u8(..)));
        }
        let mut expected: Vec<_> =
            oracle.find_overlapping_iter(&text).map(|hit| (hit.start(), words[hit.pattern()])).collect();
        let mut found = Vec::new();
        for (at, _) in text.array_windows().enumerate().filter(|(_, trigram)| may_start_keyword(**trigram)) {
            found.extend(keywords_at(&text[at..]).map(|keyword| (at, keyword.text.get())));
        }
        expected.sort_unstable();
        found.sort_unstable();
        assert!(found.len() > 10_000 && found == expected);
    }
}
