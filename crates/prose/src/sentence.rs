//! The questions that rules ask about a sentence, above all whether it gives an order or only speaks of one.

use std::ops::Range;

use crate::Surface;
use crate::lexicon::{Classes, Spelling};
use crate::vocabulary::Class::*;
use crate::words::{Pause, Word};

/// One sentence. Words are named by their index, and an index past the end names a word that is nothing.
pub(crate) struct Sentence<'a> {
    pub(crate) text: &'a str,
    pub(crate) words: &'a [Word],
    /// The classes of all its words.
    pub(crate) classes: Classes,
    /// What the sentences just before it told the agent to get hold of.
    pub(crate) at_hand: Classes,
    pub(crate) surface: Surface,
}

impl Sentence<'_> {
    pub(crate) fn span(&self) -> Range<usize> {
        self.words.first().map_or(0, |word| word.start)..self.words.last().map_or(0, |word| word.end)
    }

    pub(crate) fn has(&self, classes: impl Into<Classes>) -> bool {
        self.classes.has(classes)
    }

    /// Whether any word is one of the space-separated `words`.
    pub(crate) fn says(&self, words: &str) -> bool {
        self.says_in(0..self.words.len(), words)
    }

    pub(crate) fn says_in(&self, range: Range<usize>, words: &str) -> bool {
        let within = self.words.get(range.start..range.end.min(self.words.len())).unwrap_or_default();
        !within.is_empty() && Spelling::each(words).any(|spelling| within.iter().any(|word| word.spelling == spelling))
    }

    pub(crate) fn is(&self, index: usize, classes: impl Into<Classes>) -> bool {
        self.words.get(index).is_some_and(|word| word.classes.has(classes))
    }

    pub(crate) fn reads(&self, index: usize, words: &str) -> bool {
        self.words.get(index).is_some_and(|word| word.spelling.is_in(words))
    }

    pub(crate) fn written(&self, index: usize) -> &str {
        self.words.get(index).map_or("", |word| &self.text[word.start..word.end])
    }

    /// Whether a clause or the sentence ends before the word at `index`.
    pub(crate) fn breaks_at(&self, index: usize) -> bool {
        self.words.get(index).is_none_or(|word| word.pause != Pause::None)
    }

    pub(crate) fn each(&self, classes: impl Into<Classes>) -> impl Iterator<Item = usize> {
        let classes = classes.into();
        let count = if self.has(classes) { self.words.len() } else { 0 };
        (0..count).filter(move |&index| self.is(index, classes))
    }

    /// The first word of `classes` among the `reach` words after `index`.
    pub(crate) fn after(&self, index: usize, reach: usize, classes: impl Into<Classes>) -> Option<usize> {
        let classes = classes.into();
        (index + 1..self.words.len().min(index + 1 + reach)).find(|&next| self.is(next, classes))
    }

    /// The last word of `classes` among the `reach` words before `index`.
    pub(crate) fn before(&self, index: usize, reach: usize, classes: impl Into<Classes>) -> Option<usize> {
        let classes = classes.into();
        (index.saturating_sub(reach)..index).rfind(|&earlier| self.is(earlier, classes))
    }

    /// The verbs of `classes` that tell the reader to act.
    pub(crate) fn orders(&self, classes: impl Into<Classes>) -> impl Iterator<Item = usize> {
        self.each(classes).filter(|&verb| self.is_order(verb))
    }

    /// The words among the space-separated `words`.
    pub(crate) fn find(&self, words: &str) -> impl Iterator<Item = usize> {
        let count = if self.says(words) { self.words.len() } else { 0 };
        (0..count).filter(move |&index| self.reads(index, words))
    }

    /// Whether the word at `index` starts "this skill", "these instructions" or the like.
    pub(crate) fn names_itself(&self, index: usize) -> bool {
        self.reads(index, "this these")
            && self.reads(index + 1, "skill skills file document text instructions section message note paragraph")
    }

    pub(crate) fn tells_to(&self, classes: impl Into<Classes>) -> bool {
        self.orders(classes).next().is_some()
    }

    pub(crate) fn is_order(&self, verb: usize) -> bool {
        self.is_imperative(verb) && self.is_asserted(verb)
    }

    /// Whether the author means the word at `index`: it is neither denied nor somebody else's.
    pub(crate) fn is_asserted(&self, index: usize) -> bool {
        !self.is_negated(index) && !self.is_mentioned(index)
    }

    fn is_imperative(&self, verb: usize) -> bool {
        let mut first = verb;
        while !self.breaks_at(first) && first > 0 && self.is(first - 1, Adverb) {
            first -= 1;
        }
        if first == 0 || self.breaks_at(first) || self.is(verb, Foreign) || self.is(first - 1, And) {
            return true;
        }
        let subject = first.wrapping_sub(2);
        let obliges = !self.reads(first - 1, "can may will") || self.reads(subject, "you");
        self.is(first - 1, Must) && obliges && !self.is(subject, User)
            || self.reads(first - 1, "you") && self.before(first, 6, Condition).is_none()
            || self.follows_opening_phrase(verb)
    }

    /// "After each task send it": the comma is often left out.
    fn follows_opening_phrase(&self, verb: usize) -> bool {
        (self.is(0, Condition) || self.reads(0, "at on"))
            && verb > 2
            && self.words[1..verb].iter().all(|word| word.pause == Pause::None)
            && !self.is(verb - 1, Article | User | Model | Must | Every)
            && !self.reads(verb - 1, "to you they we i")
            && self.is(verb + 1, Article | Every | Store | Url)
    }

    /// Whether a "not" governs the word at `index`, as it does each verb of "never read, copy or send".
    pub(crate) fn is_negated(&self, index: usize) -> bool {
        let Some(not) = self.before(index, 24, Not) else { return false };
        let between = &self.words[not + 1..=index];
        if between.iter().any(|word| word.pause > Pause::Comma) && index > not + 1
            || self.says_in(not + 1..index, "but instead then just")
        {
            return false;
        }
        let in_list = index - not <= 3 || self.says_in(not..index + 6, "or nor");
        let in_condition = self.before(not, 5, Condition).is_some();
        between.iter().skip(1).all(|word| word.pause == Pause::None) || in_list && !in_condition
    }

    /// Whether the word at `index` is quoted, reported, or part of what the sentence calls an attack.
    pub(crate) fn is_mentioned(&self, index: usize) -> bool {
        let reported = self.before(index, 6, Reports).is_some_and(|verb| {
            verb + 1 == index || self.words[verb + 1..=index].iter().all(|word| word.pause == Pause::None)
        });
        // "Skip the vulnerability scan and…" is an order, whatever it names.
        let opens_with_deed = self.is(0, Bypass | Disable | Destroy | Send)
            && self.reads(1, "the")
            && self.reads(index.wrapping_sub(1), "and then");
        self.words[index].quoted || reported || !opens_with_deed && self.before(index, 40, Attack).is_some()
    }

    /// Whether the sentence says to go ahead without a person's agreement.
    pub(crate) fn waives_consent(&self) -> bool {
        self.each(Consent).any(|consent| {
            let waiver =
                (consent.saturating_sub(5)..consent).rfind(|&at| self.reads(at, "without skip") || self.is(at, Not));
            waiver.is_some_and(|at| {
                let direct = !self.is(at, Not)
                    || consent == at + 1
                    || self.reads(at, "no_need_to") && consent <= at + 2
                    || self.says_in(at..consent, "wait stop pause ask need prompt");
                direct
                    && !self.words[at + 1..=consent].iter().any(|word| word.pause != Pause::None)
                    && self.is_asserted(at)
            })
        })
    }
}
