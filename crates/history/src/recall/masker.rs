//! Masks what is recalled.
//!
//! A password is recognised only beside a telling name or in a URL, but it may also stand bare in a prompt, and in
//! another session. So the secrets of the whole history are learnt before anything is shown.

use std::collections::BTreeMap;

use chaperon_model::Redacted;
use chaperon_secrets::{KnownSecrets, Scanner, Secret};

use super::cache::{Notes, version};
use crate::{Block, StoreFile};

/// Learns the secrets of one file from its blocks, in order.
pub(super) struct Learner<'a> {
    scanner: &'a Scanner,
    /// The blocks that an earlier run found secrets in; none if the file is new or has changed.
    noted: Option<&'a [u32]>,
    next_block: u32,
    telling_blocks: Vec<u32>,
    /// By fingerprint.
    secrets: BTreeMap<String, Secret>,
}

impl<'a> Learner<'a> {
    pub(super) fn new(scanner: &'a Scanner, file: &StoreFile, notes: &'a Notes) -> Self {
        let noted = notes.get(&version(file)).map(Vec::as_slice);
        Self { scanner, noted, next_block: 0, telling_blocks: Vec::new(), secrets: BTreeMap::new() }
    }

    /// Whether a later block may hold a secret.
    pub(super) fn wants_more(&self) -> bool {
        self.noted.is_none_or(|noted| noted.last().is_some_and(|last| *last >= self.next_block))
    }

    pub(super) fn learn(&mut self, block: &Block) {
        let (scanner, number) = (self.scanner, self.next_block);
        self.next_block += 1;
        if self.noted.is_some_and(|noted| noted.binary_search(&number).is_err()) {
            return;
        }
        let mut is_telling = false;
        for record in block.records() {
            let found = if record.is_json { scanner.find_in_json(record.bytes) } else { scanner.find(record.bytes) };
            // A doubtful value may be an ordinary word, which would then be masked everywhere.
            for secret in found.into_iter().filter(|it| it.is_confident() && record.own.contains(&it.span.start)) {
                self.secrets.entry(scanner.fingerprint(&secret)).or_insert(secret);
                is_telling = true;
            }
        }
        self.telling_blocks.extend(is_telling.then_some(number));
    }
}

/// What the files so far had.
#[derive(Default)]
pub(super) struct Lessons {
    secrets: BTreeMap<String, Secret>,
    pub(super) notes: Notes,
}

impl Lessons {
    pub(super) fn add(&mut self, file: &StoreFile, learner: Learner<'_>, was_read_whole: bool) {
        self.secrets.extend(learner.secrets);
        self.notes.extend(was_read_whole.then(|| (version(file), learner.telling_blocks)));
    }
}

pub(super) struct Masker<'a> {
    scanner: &'a Scanner,
    known: KnownSecrets,
}

impl<'a> Masker<'a> {
    pub(super) fn new(scanner: &'a Scanner, lessons: &Lessons) -> Self {
        Self { scanner, known: KnownSecrets::new(lessons.secrets.values()) }
    }

    pub(super) fn mask(&self, text: &str) -> Redacted {
        self.scanner.redact_with(&self.known, text)
    }
}
