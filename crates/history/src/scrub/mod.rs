//! Masks credentials in place.
//!
//! A first pass finds the credentials (`survey`), and a second their copies, which may stand anywhere without a name
//! beside them (`edits`). That makes a [`Plan`], which changes nothing until it is applied, one file at a time.

mod database;
mod edits;
mod live;
mod rewrite;
mod survey;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use chaperon_model::Finding;
use chaperon_secrets::Scanner;
use foldhash::HashSet;

use crate::{Listing, Machine, Scan, StoreFile};
pub use database::finish_interrupted;
use edits::{Edits, Masker};
use live::Live;

/// What to mask.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// Whether the credential with this fingerprint is masked.
    pub wants: &'a (dyn Fn(&str) -> bool + Sync),
    /// Whether to change the copies of project files that a host restores on a rewind.
    pub includes_rewind: bool,
    /// Tells where hosts note their running sessions.
    pub machine: &'a Machine,
}

/// What becomes of a file that holds a credential.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// It is to be changed.
    Planned,
    /// It was changed.
    Scrubbed,
    /// Its session is running.
    InUse,
    /// A host may restore it, or these rows of it, into the user's project.
    Rewind,
    /// It could not be changed, for this reason.
    Failed(String),
}

/// A file that holds a credential.
pub struct Target<'a> {
    /// The file.
    pub file: &'a StoreFile,
    /// How many copies it holds; none if they are all in a database's free pages.
    pub copies: u64,
    /// What becomes of it.
    pub status: Status,
    edits: Edits,
}

/// Everything that a scrub would do.
pub struct Plan<'a> {
    /// The credentials, worst first. Their `occurrences` count every copy, and they have no locations.
    pub findings: Vec<Finding>,
    /// The files, by path. A database is listed once more for its rewind rows.
    pub targets: Vec<Target<'a>>,
    /// What could not be read, and why.
    pub gaps: Vec<(PathBuf, String)>,
    listing: &'a Listing,
    scope: Scope<'a>,
    masker: Masker,
}

/// Finds every copy of the wanted credentials in the listed files, reading each file twice.
pub fn plan<'a>(listing: &'a Listing, scan: &Scan<'_>, scope: Scope<'a>) -> Plan<'a> {
    let survey = survey::run(listing, scan, scope.wants);
    let masker = Masker::new(scan.scanner, &survey, listing);
    let found = edits::find(listing, scan, &survey, &masker, scope.includes_rewind);
    let mut findings = Vec::from_iter(survey.secrets.iter().map(|(fingerprint, secret)| {
        let finding = Finding::from_secret(scan.scanner, secret);
        let occurrences = found.copies.get(fingerprint).copied().unwrap_or_default();
        Finding { preview: masker.redact(scan.scanner, &finding.preview), occurrences, ..finding }
    }));
    findings.sort_by_key(|finding| (Reverse(finding.severity), finding.rule.clone(), finding.fingerprint.clone()));

    let (mut targets, mut seen) = (Vec::new(), HashSet::default());
    for (index, edits) in found.edits {
        let file = &listing.files[index];
        // Two links may lead to one file.
        if !seen.insert(real_path(&file.path)) {
            continue;
        }
        let rewind = Target { file, copies: edits.rewind_copies, status: Status::Rewind, edits: Edits::default() };
        let status = edits.failure.clone().map_or(Status::Planned, Status::Failed);
        targets.extend(edits.changes_file().then_some(Target { file, copies: edits.copies, status, edits }));
        targets.extend(Some(rewind).filter(|rewind| rewind.copies > 0));
    }
    let gaps = BTreeSet::from_iter(listing.gaps.iter().cloned().chain(survey.gaps).chain(found.gaps));
    let mut plan = Plan { findings, targets, gaps: Vec::from_iter(gaps), listing, scope, masker };
    plan.set_aside_running_sessions();
    plan
}

impl Plan<'_> {
    /// Changes the planned files. Each ends wholly old or wholly new, and its status says which.
    pub fn apply(&mut self, scanner: &Scanner) {
        live::await_quiet(self.planned());
        self.set_aside_running_sessions();
        rewrite::remove_leftovers(self.planned());
        for target in self.targets.iter_mut().filter(|target| target.status == Status::Planned) {
            let result = if target.edits.is_database {
                database::scrub(target.file, self.scope.includes_rewind, &|cell| self.masker.mask(scanner, cell))
            } else {
                rewrite::apply(target.file, &target.edits.patches)
            };
            target.status = result.unwrap_or_else(|error| Status::Failed(error.cause()));
        }
    }

    /// The files that are still to be changed.
    pub fn planned(&self) -> impl Iterator<Item = &StoreFile> {
        self.targets.iter().filter(|target| target.status == Status::Planned).map(|target| target.file)
    }

    /// `text` without any credential, not even one that stands there bare.
    pub fn redact(&self, scanner: &Scanner, text: &str) -> chaperon_model::Redacted {
        self.masker.redact(scanner, text)
    }

    fn set_aside_running_sessions(&mut self) {
        if self.planned().next().is_none() {
            return;
        }
        let live = Live::now(self.listing, self.scope.machine);
        for target in &mut self.targets {
            if target.status == Status::Planned && live.has(target.file) {
                target.status = Status::InUse;
            }
        }
    }
}

/// Where `path` leads.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
