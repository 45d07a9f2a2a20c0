//! The second pass: every copy of the credentials, and the bytes that are to replace it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use chaperon_model::Redacted;
use chaperon_secrets::{KnownSecrets, Scanner, Secret};
use foldhash::{HashMap, HashSet};
use serde::de::IgnoredAny;

use super::database;
use super::survey::Survey;
use crate::workers::{self, Outcome, Work, lock};
use crate::{Block, Format, Listing, Record, Scan, StoreFile};

/// Masks the credentials that a survey found.
pub(super) struct Masker {
    fingerprints: HashSet<String>,
    /// Those that are masked wherever they stand, and not only where a rule finds them.
    known: KnownSecrets,
}

/// A record with its credentials masked.
pub(super) struct Masked {
    pub(super) bytes: Vec<u8>,
    secrets: Vec<Secret>,
}

/// The mask would turn valid JSON into something else, which no host could read.
pub(super) struct BreaksRecord;

impl BreaksRecord {
    pub(super) const REASON: &str = "a mask would damage one of its records; delete the session instead";
}

impl Masker {
    pub(super) fn new(scanner: &Scanner, survey: &Survey, listing: &Listing) -> Self {
        // A doubtful password may be an ordinary word, and a value in a file's name is an id that its host relies on.
        let mut spread = Vec::from_iter(survey.secrets.iter());
        spread.retain(|(_, secret)| secret.is_confident() || !secret.is_guessable());
        let all = KnownSecrets::new(spread.iter().map(|(_, secret)| *secret));
        let in_names = listing.files.iter().flat_map(|file| all.find(file.path.as_os_str().as_encoded_bytes()));
        let ids = HashSet::from_iter(in_names.filter(Secret::is_guessable).map(|id| scanner.fingerprint(&id)));
        spread.retain(|(fingerprint, _)| !ids.contains(*fingerprint));
        let known = KnownSecrets::new(spread.into_iter().map(|(_, secret)| secret));
        Self { fingerprints: survey.secrets.keys().cloned().collect(), known }
    }

    /// None if `record` holds none of the credentials.
    pub(super) fn mask(&self, scanner: &Scanner, record: &[u8]) -> Result<Option<Masked>, BreaksRecord> {
        let mut bytes = record.to_owned();
        let is_chosen = |secret: &Secret| self.fingerprints.contains(&scanner.fingerprint(secret));
        let secrets = scanner.overwrite(&mut bytes, &self.known, &is_chosen);
        let is_json = |bytes| serde_json::from_slice::<IgnoredAny>(bytes).is_ok();
        match secrets.is_empty() {
            true => Ok(None),
            false if !is_json(&bytes) && is_json(record) => Err(BreaksRecord),
            false => Ok(Some(Masked { bytes, secrets })),
        }
    }

    pub(super) fn redact(&self, scanner: &Scanner, text: &str) -> Redacted {
        scanner.redact_with(&self.known, text)
    }
}

/// Bytes that replace as many others, at an offset in a file's decoded text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Patch {
    pub(super) offset: u64,
    pub(super) bytes: Vec<u8>,
}

/// What is to be done with one file.
#[derive(Default)]
pub(super) struct Edits {
    pub(super) is_database: bool,
    /// In order, and they may overlap. A database has none, since it is changed through SQL.
    pub(super) patches: Vec<Patch>,
    pub(super) copies: u64,
    /// The copies that stay, since a host may restore them.
    pub(super) rewind_copies: u64,
    /// Whether a database holds a copy outside its rows.
    has_residue: bool,
    pub(super) failure: Option<String>,
}

impl Edits {
    pub(super) fn changes_file(&self) -> bool {
        self.copies > 0 || self.has_residue || self.failure.is_some()
    }
}

#[derive(Default)]
pub(super) struct Found {
    /// By the file's index in the listing.
    pub(super) edits: BTreeMap<usize, Edits>,
    /// By fingerprint.
    pub(super) copies: HashMap<String, u64>,
    pub(super) gaps: Vec<(PathBuf, String)>,
}

pub(super) fn find(listing: &Listing, scan: &Scan<'_>, survey: &Survey, masker: &Masker, rewind: bool) -> Found {
    if survey.secrets.is_empty() {
        return Found::default();
    }
    let pass = Pass { listing, scan, survey, masker, includes_rewind: rewind, found: Mutex::default() };
    workers::run(&listing.files, survey.files.iter().copied().collect(), &pass);
    let mut found = std::mem::take(&mut *lock(&pass.found));
    for &index in &survey.files {
        let file = &listing.files[index];
        let is_database = matches!(file.format, Format::Database(_));
        if is_database && !found.edits.contains_key(&index) && database::holds_any(&file.path, &masker.known) {
            found.edits.insert(index, Edits { is_database, has_residue: true, ..Edits::default() });
        }
    }
    found.edits.values_mut().for_each(|edits| edits.patches.sort_unstable());
    found
}

struct Pass<'a> {
    listing: &'a Listing,
    scan: &'a Scan<'a>,
    survey: &'a Survey,
    masker: &'a Masker,
    includes_rewind: bool,
    found: Mutex<Found>,
}

impl Pass<'_> {
    fn edit(&self, file: usize, record: &Record<'_>) {
        let Some(masked) = self.masker.mask(self.scan.scanner, record.bytes).transpose() else { return };
        let found = &mut *lock(&self.found);
        let edits = found.edits.entry(file).or_default();
        edits.is_database = record.row.is_some();
        let Ok(Masked { bytes, secrets }) = masked else {
            edits.failure = Some(BreaksRecord::REASON.to_owned());
            return;
        };
        let is_restored = self.listing.files[file].restored || record.row.is_some_and(|row| row.restored);
        let is_kept = is_restored && !self.includes_rewind;
        for secret in secrets {
            if record.own.contains(&secret.span.start) {
                *found.copies.entry(self.scan.scanner.fingerprint(&secret)).or_default() += 1;
                *if is_kept { &mut edits.rewind_copies } else { &mut edits.copies } += 1;
            }
            // The opening of a later piece of JSON is not in the file.
            let is_made_up = record.is_json && secret.span.start < record.own.start;
            if !is_kept && !edits.is_database && !is_made_up {
                let offset = record.offset + secret.span.start as u64;
                edits.patches.push(Patch { offset, bytes: bytes[secret.span].to_owned() });
            }
        }
    }
}

impl Work for Pass<'_> {
    /// For each record, whether it holds a known value.
    type Notes = Vec<bool>;
    /// The index of the file, and that of its next record.
    type State = (usize, u64);

    fn examine(&self, _: &StoreFile, block: &Block) -> Vec<bool> {
        block.records().map(|record| !self.masker.known.find(record.bytes).is_empty()).collect()
    }

    fn begin(&self, file: usize, _: &Block) -> Self::State {
        (file, 0)
    }

    fn absorb(&self, at: &mut Self::State, block: &Block, notes: Vec<bool>) {
        for (record, has_copy) in block.records().zip(notes) {
            if has_copy || self.survey.records.contains(at) {
                self.edit(at.0, &record);
            }
            at.1 += 1;
        }
    }

    fn finish(&self, file: &StoreFile, outcome: Outcome) {
        lock(&self.found).gaps.extend(outcome.failure.map(|reason| (file.path.clone(), reason)));
    }

    fn advance(&self, bytes: u64) {
        (self.scan.progress)(bytes / 2);
    }
}
