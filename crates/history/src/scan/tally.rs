//! Gathers sightings into findings, in bounded memory and whatever order they come in.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use chaperon_model::{Category, Finding, Location, Redacted, Route, fingerprint};
use chaperon_secrets::{KnownSecrets, Scanner, Secret};
use foldhash::HashMap;
use jiff::Timestamp;

use crate::StoreFile;

/// A finding keeps its first and last place in time, this many of its first on disk,
const FIRST_PLACES: usize = 20;
/// and one for each of this many combinations of file, session and route.
const DISTINCT_PLACES: usize = 200;

/// Where something was seen. The strings are not masked yet.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    /// The index of the file.
    pub(super) file: usize,
    pub(super) position: Position,
    pub(super) route: Route,
    pub(super) time: Timestamp,
    pub(super) session: String,
    pub(super) project: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Position {
    Line(u64),
    DecompressedLine(u64),
    Row(Arc<str>, i64),
}

#[derive(Default)]
pub(super) struct Tally {
    sightings: HashMap<(Category, String), Sightings>,
    secrets: HashMap<String, Secret>,
}

struct Sightings {
    finding: Finding,
    earliest: Arc<Place>,
    latest: Arc<Place>,
    first: Vec<Arc<Place>>,
    distinct: Vec<Arc<Place>>,
}

impl Tally {
    pub(super) fn learn(&mut self, fingerprint: &str, secret: &Secret) {
        if !self.secrets.contains_key(fingerprint) {
            self.secrets.insert(fingerprint.to_owned(), secret.clone());
        }
    }

    pub(super) fn add(&mut self, finding: Finding, place: Place) {
        let place = Arc::new(place);
        let seen = match self.sightings.entry((finding.category, finding.fingerprint.clone())) {
            Entry::Occupied(seen) => seen.into_mut(),
            Entry::Vacant(new) => {
                let (first, distinct) = (vec![place.clone()], vec![place.clone()]);
                new.insert(Sightings { finding, earliest: place.clone(), latest: place, first, distinct });
                return;
            }
        };
        let occurrences = seen.finding.occurrences + 1;
        if rank(&finding) > rank(&seen.finding) {
            seen.finding = finding;
        }
        seen.finding.occurrences = occurrences;
        if (place.time, &place) < (seen.earliest.time, &seen.earliest) {
            seen.earliest = place.clone();
        }
        if (place.time, &place) > (seen.latest.time, &seen.latest) {
            seen.latest = place.clone();
        }
        keep_least(&mut seen.first, &place, FIRST_PLACES, |a, b| a.cmp(b));
        keep_least(&mut seen.distinct, &place, DISTINCT_PLACES, |a, b| {
            (a.file, &a.session, a.route).cmp(&(b.file, &b.session, b.route))
        });
    }

    /// The findings, each with its locations oldest first.
    pub(super) fn into_findings(self, files: &[StoreFile], scanner: &Scanner) -> Vec<Finding> {
        let known = KnownSecrets::new(self.secrets.values());
        let findings = self.sightings.into_values().map(|Sightings { finding, earliest, latest, first, distinct }| {
            let mut places = [vec![earliest, latest], first, distinct].concat();
            places.sort_by(|a, b| (a.time, a).cmp(&(b.time, b)));
            places.dedup();
            let locations = places.iter().map(|place| place.location(&files[place.file], scanner)).collect();
            hide_known(Finding { locations, ..finding }, scanner, &known)
        });
        findings.collect()
    }
}

/// The sighting that stands for all: the worst, and beyond that the same one in every run.
fn rank(finding: &Finding) -> impl Ord {
    (finding.severity, finding.confidence, &finding.rule, &finding.preview, &finding.chain)
}

/// Keeps `places` sorted by `order`, with the least place of each of the `limit` least groups.
fn keep_least(
    places: &mut Vec<Arc<Place>>,
    place: &Arc<Place>,
    limit: usize,
    order: fn(&Place, &Place) -> std::cmp::Ordering,
) {
    match places.binary_search_by(|kept| order(kept, place)) {
        Ok(index) if *place < places[index] => places[index] = place.clone(),
        Err(index) if index < limit => {
            places.truncate(limit - 1);
            places.insert(index, place.clone());
        }
        _ => {}
    }
}

/// A password that its name gave away in one place may stand bare in the command that another finding quotes.
fn hide_known(mut finding: Finding, scanner: &Scanner, known: &KnownSecrets) -> Finding {
    let hide = |text: &Redacted| scanner.redact_with(known, text);
    if finding.category == Category::Secret {
        finding.preview = hide(&finding.preview);
        return finding;
    }
    let hide_cut = |text: &Redacted| match text.strip_suffix('…') {
        // Half a value would not be recognised.
        Some(cut) => {
            let whole_words = cut.trim_end_matches(|character: char| !character.is_whitespace());
            scanner.redact_with(known, &format!("{whole_words}…"))
        }
        None => hide(text),
    };
    if finding.chain.iter().chain([&finding.preview]).any(|text| hide(text) != *text) {
        // The old one is a hash of text with the value in it, from which a weak password could be guessed.
        finding.fingerprint = fingerprint(&finding.rule, &hide(&finding.preview));
    }
    finding.title = hide_cut(&finding.title);
    finding.preview = hide_cut(&finding.preview);
    finding.chain = finding.chain.iter().map(hide_cut).collect();
    finding
}

impl Place {
    /// So many lines further down.
    pub(super) fn below(mut self, lines: u64) -> Self {
        if let Position::Line(line) | Position::DecompressedLine(line) = &mut self.position {
            *line += lines;
        }
        self
    }

    fn location(&self, file: &StoreFile, scanner: &Scanner) -> Location {
        let known = |text: &str| (!text.is_empty()).then(|| scanner.redact(text));
        let (line, key) = match &self.position {
            Position::Line(line) => (Some(*line), None),
            Position::DecompressedLine(line) => (None, known(&format!("line {line} when decompressed"))),
            Position::Row(table, id) => (None, known(&format!("{table} row {id}"))),
        };
        Location {
            path: scanner.redact(&file.path.to_string_lossy()),
            line,
            agent: file.host.map(|host| host.id),
            session: known(&self.session),
            project: known(&self.project),
            key,
            route: file.host.map(|_| self.route),
            time: Some(self.time),
        }
    }
}
