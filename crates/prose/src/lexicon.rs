//! Looks a word up in the vocabulary. The table is built by the compiler and holds no pointers.

use std::ops::BitOr;

use crate::vocabulary::{Class, VOCABULARY};

/// Any number of word classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Classes(u64);

impl Classes {
    pub(crate) fn has(self, other: impl Into<Self>) -> bool {
        self.0 & other.into().0 != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl From<Class> for Classes {
    fn from(class: Class) -> Self {
        Self(1 << class as u32)
    }
}

impl<T: Into<Classes>> BitOr<T> for Classes {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Classes>> BitOr<T> for Class {
    type Output = Classes;

    fn bitor(self, other: T) -> Classes {
        Classes::from(self) | other
    }
}

/// The hash of a word's letters in lower case. A phrase has the hash of its words run together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spelling(u64);

impl Spelling {
    pub(crate) const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    #[inline]
    pub(crate) const fn push(self, byte: u8) -> Self {
        Self((self.0 ^ byte as u64).wrapping_mul(0x0100_0000_01b3))
    }

    /// Those of the space-separated `words`, in which `_` joins a phrase.
    pub(crate) fn each(words: &str) -> impl Iterator<Item = Self> {
        let words = words.as_bytes().split(|&byte| byte == b' ');
        words.map(|word| word.iter().copied().filter(|&byte| byte != b'_').fold(Self::EMPTY, Self::push))
    }

    pub(crate) fn is_in(self, words: &str) -> bool {
        Self::each(words).any(|spelling| spelling == self)
    }

    const fn slot(self) -> usize {
        (self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
    }

    const fn check(self) -> u32 {
        (self.0 >> 20) as u32 | 1
    }
}

/// What the vocabulary says about a spelling.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    check: u32,
    /// A longer phrase starts like this.
    pub(crate) continues: bool,
    pub(crate) classes: Classes,
}

const SLOTS: usize = 8192;

static TABLE: [Entry; SLOTS] = build();

#[inline]
pub(crate) fn look_up(spelling: Spelling) -> Entry {
    TABLE[position(&TABLE, spelling)]
}

/// The slot that holds `spelling`, or the empty one where it would go.
#[inline]
const fn position(table: &[Entry; SLOTS], spelling: Spelling) -> usize {
    let mut slot = spelling.slot();
    while table[slot].check != 0 && table[slot].check != spelling.check() {
        slot = (slot + 1) % SLOTS;
    }
    slot
}

const fn entry(table: &mut [Entry; SLOTS], spelling: Spelling) -> &mut Entry {
    let entry = &mut table[position(table, spelling)];
    entry.check = spelling.check();
    entry
}

const fn build() -> [Entry; SLOTS] {
    let mut table = [Entry { check: 0, continues: false, classes: Classes(0) }; SLOTS];
    let mut list = 0;
    while list < VOCABULARY.len() {
        let (class, words) = (1 << VOCABULARY[list].0 as u32, VOCABULARY[list].1.as_bytes());
        let (mut spelling, mut at) = (Spelling::EMPTY, 0);
        while at <= words.len() {
            let byte = if at < words.len() { words[at] } else { b' ' };
            let started = spelling.0 != Spelling::EMPTY.0;
            match byte {
                b' ' | b'\n' if started => {
                    entry(&mut table, spelling).classes.0 |= class;
                    spelling = Spelling::EMPTY;
                }
                b' ' | b'\n' => {}
                b'+' => {
                    entry(&mut table, spelling).classes.0 |= class;
                    spelling = spelling.push(b's');
                }
                b'_' => entry(&mut table, spelling).continues = true,
                // Each character of Chinese, Japanese and Korean is a word of its own.
                0xe3..=0xed if started => {
                    entry(&mut table, spelling).continues = true;
                    spelling = spelling.push(byte);
                }
                _ => spelling = spelling.push(byte),
            }
            at += 1;
        }
        list += 1;
    }
    table
}
