//! The first pass: which credentials there are, and which files the filter lets us change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Mutex;

use chaperon_secrets::Secret;
use foldhash::{HashMap, HashSet};

use crate::workers::{self, Outcome, Work, lock};
use crate::{Block, Filter, Listing, Scan, StoreFile, Timeline};

#[derive(Default)]
pub(super) struct Survey {
    /// The worst sighting of each wanted credential, by fingerprint.
    pub(super) secrets: BTreeMap<String, Secret>,
    /// The files that the filter wants, or a record of which it wants, by their index in the listing.
    pub(super) files: BTreeSet<usize>,
    /// The records that hold any credential, by their file's index and their own.
    pub(super) records: HashSet<(usize, u64)>,
    pub(super) gaps: Vec<(PathBuf, String)>,
    /// The directory of each session, which its side files do not name.
    projects: HashMap<String, String>,
}

pub(super) fn run(listing: &Listing, scan: &Scan<'_>, wants: &(dyn Fn(&str) -> bool + Sync)) -> Survey {
    let files = if picks_records(scan.filter) { BTreeSet::new() } else { (0..listing.files.len()).collect() };
    let pass = Pass { listing, scan, wants, survey: Mutex::new(Survey { files, ..Survey::default() }) };
    workers::run_transcripts_first(&listing.files, &pass);
    std::mem::take(&mut lock(&pass.survey))
}

struct Pass<'a> {
    listing: &'a Listing,
    scan: &'a Scan<'a>,
    wants: &'a (dyn Fn(&str) -> bool + Sync),
    survey: Mutex<Survey>,
}

struct Position {
    file: usize,
    record: u64,
    timeline: Timeline,
}

impl Pass<'_> {
    /// Whether the filter wants the record that `timeline` has reached.
    fn is_wanted(&self, file: &StoreFile, Timeline { session, project, time, .. }: &Timeline) -> bool {
        let projects = &mut lock(&self.survey).projects;
        if !session.is_empty() && !project.is_empty() && !projects.contains_key(session) {
            projects.insert(session.clone(), project.clone());
        }
        let project = projects.get(session).filter(|_| project.is_empty()).unwrap_or(project);
        self.scan.filter.has(session, project, time.unwrap_or(file.modified))
    }
}

impl Work for Pass<'_> {
    /// The secrets of each record.
    type Notes = Vec<Vec<Secret>>;
    type State = Position;

    fn examine(&self, _: &StoreFile, block: &Block) -> Self::Notes {
        block.records().map(|record| record.secrets(self.scan.scanner)).collect()
    }

    fn begin(&self, file: usize, block: &Block) -> Position {
        let listed = &self.listing.files[file];
        let timeline = if picks_records(self.scan.filter) { block.opening_timeline(listed) } else { listed.timeline() };
        Position { file, record: 0, timeline }
    }

    fn absorb(&self, at: &mut Position, block: &Block, notes: Self::Notes) {
        let (file, mut has_wanted) = (&self.listing.files[at.file], false);
        for (record, secrets) in block.records().zip(notes) {
            let is_wanted = !picks_records(self.scan.filter) || {
                record.read(file.host, &mut at.timeline, |_, _| ());
                self.is_wanted(file, &at.timeline)
            };
            has_wanted |= is_wanted;
            for secret in secrets {
                let fingerprint = self.scan.scanner.fingerprint(&secret);
                let mut survey = lock(&self.survey);
                survey.records.insert((at.file, at.record));
                let is_worst = survey.secrets.get(&fingerprint).is_none_or(|seen| rank(seen) < rank(&secret));
                if is_wanted && is_worst && (self.wants)(&fingerprint) {
                    survey.secrets.insert(fingerprint, secret);
                }
            }
            at.record += 1;
        }
        lock(&self.survey).files.extend(has_wanted.then_some(at.file));
    }

    fn finish(&self, file: &StoreFile, outcome: Outcome) {
        lock(&self.survey).gaps.extend(outcome.failure.map(|reason| (file.path.clone(), reason)));
    }

    fn advance(&self, bytes: u64) {
        (self.scan.progress)(bytes / 2);
    }
}

/// Whether records must be parsed to apply the filter.
fn picks_records(filter: &Filter) -> bool {
    filter.project.is_some() || filter.session.is_some() || filter.since.is_some()
}

fn rank(secret: &Secret) -> impl Ord {
    (secret.severity, secret.confidence, &secret.rule)
}
