//! What the threads of a scan write down together, and how they name a place.

use std::path::Path;
use std::sync::Mutex;

use chaperon_hosts::sessions::{Entry, Timeline};
use chaperon_model::{Coverage, Finding, Gap, Report, Route};
use chaperon_secrets::Secret;
use foldhash::HashMap;
use jiff::Timestamp;

use super::Scan;
use super::tally::{Place, Position, Tally};
use crate::workers::{Outcome, lock};
use crate::{Listing, Record, StoreFile};

pub(super) struct Ledger<'a> {
    pub(super) listing: &'a Listing,
    pub(super) scan: &'a Scan<'a>,
    tally: Mutex<Tally>,
    coverage: Mutex<Coverage>,
    /// The directory of each session, which its side files do not name.
    projects: Mutex<HashMap<Box<str>, Box<str>>>,
}

/// A record, and the file that it is in.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    /// The file's index in the listing.
    pub(super) index: usize,
    pub(super) file: &'a StoreFile,
    pub(super) record: &'a Record<'a>,
    pub(super) is_compressed: bool,
}

impl Spot<'_> {
    pub(super) fn time(&self, timeline: &Timeline) -> Timestamp {
        timeline.time.unwrap_or(self.file.modified)
    }
}

impl<'a> Ledger<'a> {
    pub(super) fn new(listing: &'a Listing, scan: &'a Scan<'a>) -> Self {
        Self { listing, scan, tally: Mutex::default(), coverage: Mutex::default(), projects: Mutex::default() }
    }

    /// The start of a record.
    pub(super) fn place(&self, spot: Spot<'_>, timeline: &Timeline, route: Route) -> Place {
        let position = match (spot.record.row, spot.record.line.unwrap_or(1)) {
            (Some(row), _) => Position::Row(row.table.clone(), row.id),
            (_, line) if spot.is_compressed => Position::DecompressedLine(line),
            (_, line) => Position::Line(line),
        };
        let mut project = timeline.project.clone();
        if project.is_empty() && !spot.file.is_transcript() {
            project.extend(lock(&self.projects).get(timeline.session.as_str()).map(AsRef::<str>::as_ref));
        }
        let (session, time) = (timeline.session.clone(), spot.time(timeline));
        Place { file: spot.index, position, route, time, session, project }
    }

    /// The start of an entry.
    pub(super) fn place_of(&self, spot: Spot<'_>, timeline: &Timeline, entry: &Entry<'_>) -> Place {
        self.place(spot, timeline, entry.route).below(count_lines(&spot.record.bytes[..entry.body.span().start]))
    }

    /// Records a sighting, unless the filter leaves its place out.
    pub(super) fn report(&self, finding: Finding, place: Place) {
        if self.scan.filter.has(&place.session, &place.project, place.time) {
            lock(&self.tally).add(finding, place);
        }
    }

    /// Keeps a secret's value out of every preview, whether or not it is reported.
    pub(super) fn learn(&self, fingerprint: &str, secret: &Secret) {
        lock(&self.tally).learn(fingerprint, secret);
    }

    pub(super) fn note_session(&self, Timeline { session, project, .. }: &Timeline) {
        let mut projects = lock(&self.projects);
        if !session.is_empty() && projects.get(session.as_str()).is_none_or(|known| known.is_empty()) {
            projects.insert(session.as_str().into(), project.as_str().into());
        }
    }

    pub(super) fn note_file(&self, file: &StoreFile, outcome: Outcome) {
        let mut coverage = lock(&self.coverage);
        if outcome.was_opened {
            coverage.files += 1;
            coverage.bytes += file.size;
        }
        coverage.gaps.extend(outcome.failure.map(|reason| self.gap(&file.path, &reason)));
        coverage.partly_understood.extend(outcome.not_understood.map(|reason| self.gap(&file.path, &reason)));
    }

    fn gap(&self, path: &Path, reason: &str) -> Gap {
        Gap { path: self.scan.scanner.redact(&path.to_string_lossy()), reason: self.scan.scanner.redact(reason) }
    }

    /// How many of the sessions that were read the filter wants.
    pub(super) fn sessions(&self) -> u64 {
        let filter = self.scan.filter;
        let projects = lock(&self.projects);
        projects.iter().filter(|(id, project)| filter.has_session(id) && filter.has_project(project)).count() as u64
    }

    pub(super) fn into_report(self) -> Report {
        let mut coverage = std::mem::take(&mut *lock(&self.coverage));
        coverage.gaps.extend(self.listing.gaps.iter().map(|(path, reason)| self.gap(path, reason)));
        let findings = std::mem::take(&mut *lock(&self.tally)).into_findings(&self.listing.files, self.scan.scanner);
        let mut report = Report { findings, coverage };
        report.sort();
        report
    }
}

pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}
