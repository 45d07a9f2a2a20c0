//! What is done with each record. Most are only searched; one is parsed if it calls a tool or has a hit.

use chaperon_hosts::sessions::{Entry, Role, Shape, Timeline};
use chaperon_model::{Finding, Route};
use chaperon_secrets::Secret;
use memchr::memmem::Finder;

use super::ledger::{Ledger, Spot, count_lines};
use super::tally::Place;
use crate::workers::{self, Outcome, Work};
use crate::{Block, Record, StoreFile};

/// What a pass is for. Every pass searches for secrets, so that none shows in what it quotes.
pub(super) trait Goal: Sync {
    /// What is carried from each record of a file to the next.
    type State: Default + Send;
    /// Whether secrets are findings.
    const REPORTS_SECRETS: bool;

    /// Whether a record needs a closer look for what it holds besides calls and secrets.
    fn suspects(&self, _file: &StoreFile, _record: &Record<'_>) -> bool {
        false
    }

    /// Sees each suspect record outside a transcript.
    fn text(&self, _spot: Spot<'_>, _timeline: &Timeline) {}

    /// Sees each entry, but for copies, of the records that call a tool, hold a secret or are suspect.
    fn entry(&self, state: &mut Self::State, step: Step<'_>);
}

/// An entry, with all that is known of it.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub(super) spot: Spot<'a>,
    pub(super) timeline: &'a Timeline,
    pub(super) entry: &'a Entry<'a>,
    /// The secrets in its body.
    pub(super) secrets: &'a [(Secret, Finding)],
    pub(super) is_suspect: bool,
}

/// Reads every listed file.
pub(super) fn run(ledger: &Ledger<'_>, goal: &impl Goal) {
    workers::run_transcripts_first(&ledger.listing.files, &Pass { ledger, goal });
}

struct Pass<'a, G> {
    ledger: &'a Ledger<'a>,
    goal: &'a G,
}

/// A record that must be parsed.
struct Note {
    /// Its index in the block.
    record: usize,
    secrets: Vec<(Secret, Finding)>,
    is_suspect: bool,
}

struct FileState<S> {
    index: usize,
    timeline: Timeline,
    /// The session that the ledger last heard of.
    noted: Option<String>,
    goal: S,
}

impl<G: Goal> Pass<'_, G> {
    fn read(&self, state: &mut FileState<G::State>, spot: Spot<'_>, Note { secrets, is_suspect, .. }: Note) {
        let Spot { file, record, .. } = spot;
        if is_suspect && !file.is_transcript() {
            self.goal.text(spot, &state.timeline);
        }
        // For each secret, the size of the smallest entry that holds it, and that entry's place.
        let mut places: Vec<Option<(usize, Place)>> = vec![None; secrets.len()];
        record.read(file.host, &mut state.timeline, |timeline, entry| {
            let body = entry.body.span();
            let [from, to] = [body.start, body.end].map(|at| secrets.partition_point(|hit| hit.0.span.start < at));
            for best in &mut places[from..to] {
                if best.as_ref().is_none_or(|(size, _)| body.len() < *size) {
                    *best = Some((body.len(), self.ledger.place(spot, timeline, entry.route)));
                }
            }
            if !entry.is_copy {
                let step = Step { spot, timeline, entry: &entry, secrets: &secrets[from..to], is_suspect };
                self.goal.entry(&mut state.goal, step);
            }
        });
        let side_route = if let Role::Side(route) = file.role { route } else { Route::Stored };
        let route = record.row.map_or(side_route, |row| row.route);
        let (mut counted, mut lines) = (0, 0);
        for ((secret, finding), best) in secrets.into_iter().zip(places) {
            self.ledger.learn(&finding.fingerprint, &secret);
            if G::REPORTS_SECRETS {
                lines += count_lines(&record.bytes[counted..secret.span.start]);
                counted = secret.span.start;
                let place = best.map_or_else(|| self.ledger.place(spot, &state.timeline, route), |(_, place)| place);
                self.ledger.report(finding, place.below(lines));
            }
        }
    }
}

impl<G: Goal> Work for Pass<'_, G> {
    type Notes = Vec<Note>;
    type State = FileState<G::State>;

    fn examine(&self, file: &StoreFile, block: &Block) -> Vec<Note> {
        let scanner = self.ledger.scan.scanner;
        let mut markers = Markers::default();
        let notes = block.records().enumerate().filter_map(|(index, record)| {
            let secrets = Vec::from_iter(record.secrets(scanner).into_iter().map(|secret| {
                let finding = Finding::from_secret(scanner, &secret);
                (secret, finding)
            }));
            let is_suspect = self.goal.suspects(file, &record);
            let matters = is_suspect || !secrets.is_empty() || markers.are_in(&record);
            matters.then_some(Note { record: index, secrets, is_suspect })
        });
        notes.collect()
    }

    fn begin(&self, index: usize, block: &Block) -> Self::State {
        let timeline = block.opening_timeline(&self.ledger.listing.files[index]);
        FileState { index, timeline, noted: None, goal: G::State::default() }
    }

    fn absorb(&self, state: &mut Self::State, block: &Block, notes: Vec<Note>) {
        let (index, is_compressed) = (state.index, block.is_compressed());
        let file = &self.ledger.listing.files[index];
        let mut notes = notes.into_iter().peekable();
        for (number, record) in block.records().enumerate() {
            record.locate(&mut state.timeline);
            if let Some(note) = notes.next_if(|note| note.record == number) {
                self.read(state, Spot { index, file, record: &record, is_compressed }, note);
            }
            if file.is_transcript() && state.noted.as_ref() != Some(&state.timeline.session) {
                self.ledger.note_session(&state.timeline);
                state.noted = Some(state.timeline.session.clone());
            }
        }
    }

    fn finish(&self, file: &StoreFile, outcome: Outcome) {
        self.ledger.note_file(file, outcome);
    }

    fn advance(&self, bytes: u64) {
        (self.ledger.scan.progress)(bytes);
    }

    fn is_cancelled(&self) -> bool {
        (self.ledger.scan.cancelled)()
    }
}

/// The searchers for the markers of the shape that was last seen.
#[derive(Default)]
struct Markers {
    shape: Option<&'static Shape>,
    finders: Vec<Finder<'static>>,
}

impl Markers {
    fn are_in(&mut self, record: &Record<'_>) -> bool {
        let Some((shape, markers)) = record.shape.and_then(|shape| Some((shape, shape.markers?))) else { return false };
        if self.shape.is_none_or(|last| !std::ptr::eq(last, shape)) {
            (self.shape, self.finders) = (Some(shape), markers.split(' ').map(Finder::new).collect());
        }
        self.finders.iter().any(|finder| finder.find(record.bytes).is_some())
    }
}
