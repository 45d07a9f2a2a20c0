//! Masks what is recalled.
//!
//! A password is recognised only beside a telling name or in a URL, but it may also stand bare in a prompt, and in
//! another session. So the secrets of the whole history are learnt before anything is shown.

use std::collections::BTreeMap;

use chaperon_model::Redacted;
use chaperon_secrets::{KnownSecrets, Scanner, Secret};

use crate::Block;

/// The secrets seen so far, by fingerprint.
#[derive(Default)]
pub(super) struct Lessons(BTreeMap<String, Secret>);

impl Lessons {
    pub(super) fn learn(&mut self, scanner: &Scanner, block: &Block) {
        for record in block.records() {
            let found = if record.is_json { scanner.find_in_json(record.bytes) } else { scanner.find(record.bytes) };
            // A doubtful value may be an ordinary word, which would then be masked everywhere.
            for secret in found.into_iter().filter(Secret::is_confident) {
                self.0.entry(scanner.fingerprint(&secret)).or_insert(secret);
            }
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

pub(super) struct Masker<'a> {
    scanner: &'a Scanner,
    known: KnownSecrets,
}

impl<'a> Masker<'a> {
    pub(super) fn new(scanner: &'a Scanner, lessons: &Lessons) -> Self {
        Self { scanner, known: KnownSecrets::new(lessons.0.values()) }
    }

    pub(super) fn mask(&self, text: &str) -> Redacted {
        self.scanner.redact_with(&self.known, text)
    }
}
