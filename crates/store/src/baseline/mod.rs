//! The findings that the user has judged: false alarms, which are suppressed, and real leaks, which never are.

mod index;

use std::collections::BTreeMap;
use std::path::Path;

use chaperon_model::{Finding, Redacted, Report};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use index::Index;

use crate::locked::Locked;
use crate::{Dirs, Error, Result, files};

const VERSION: u32 = 1;
const SHAPE: &str = "expected only the number `version` and `entries`, each with a `fingerprint`, the `status` \
    \"accepted\" or \"confirmed\", and perhaps a `reason`, `rule` and `time`";

/// What the user made of a finding. Ordered, so that of two entries for one finding the greater counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A false alarm.
    Accepted,
    /// A real leak or attack.
    Confirmed,
}

/// One judged finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The finding's fingerprint.
    pub fingerprint: String,
    /// What it is.
    pub status: Status,
    /// Why, in the user's words.
    #[serde(default)]
    pub reason: Redacted,
    /// The finding's rule, as a reminder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Redacted>,
    /// When it was judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Timestamp>,
}

impl Entry {
    /// The user's judgement of `finding`, made now.
    pub fn of(finding: &Finding, status: Status, reason: Redacted) -> Self {
        let (fingerprint, rule) = (finding.fingerprint.clone(), Some(finding.rule.clone()));
        Self { fingerprint, status, reason, rule, time: Some(Timestamp::now()) }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<T> {
    version: u32,
    #[serde(default = "Vec::new")]
    entries: Vec<T>,
}

/// The contents of a baseline file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline {
    entries: BTreeMap<String, Entry>,
}

impl Baseline {
    /// Reads `path`; the baseline is empty if the file is missing or empty.
    pub fn load(path: &Path) -> Result<Self> {
        let text = files::read_text(path, files::CONFIG_LIMIT)?.unwrap_or_default();
        let mut baseline = Self::default();
        if text.trim().is_empty() {
            return Ok(baseline);
        }
        let stored = serde_json::from_str::<Stored<Entry>>(&text).map_err(|error| {
            // serde's own message may quote the file, which nothing has masked.
            let kind =
                if error.is_data() { SHAPE } else { "not valid JSON (which has no comments or trailing commas)" };
            let (line, column) = (error.line(), error.column());
            Error::invalid(path, format!("line {line}, column {column}: {kind}; fix the file or move it away"))
        })?;
        if stored.version > VERSION {
            return Err(Error::invalid(path, format!("format version {} needs a newer Chaperon", stored.version)));
        }
        for mut entry in stored.entries {
            entry.fingerprint.make_ascii_lowercase();
            baseline.record(entry);
        }
        Ok(baseline)
    }

    /// Lets `change` edit the baseline in `path`, and saves it. A file that does not parse is left alone.
    pub fn edit<R>(dirs: &Dirs, path: &Path, change: impl FnOnce(&mut Self) -> R) -> Result<R> {
        let _one_at_a_time = Locked::create(&dirs.state.join("baseline.lock"))?;
        let before = Self::load(path)?;
        let mut baseline = before.clone();
        let result = change(&mut baseline);
        if baseline != before {
            let stored = Stored { version: VERSION, entries: baseline.entries().collect() };
            files::replace_with(path, |file| {
                std::io::Write::write_all(file, (serde_json::to_string_pretty(&stored)? + "\n").as_bytes())
            })?;
        }
        Ok(result)
    }

    /// Adds or replaces an entry. False, and nothing changes, if that would accept what was confirmed.
    pub fn record(&mut self, entry: Entry) -> bool {
        let is_allowed = self.status(&entry.fingerprint).is_none_or(|known| known <= entry.status);
        if is_allowed {
            self.entries.insert(entry.fingerprint.clone(), entry);
        }
        is_allowed
    }

    /// Forgets a finding, and returns what was known of it.
    pub fn remove(&mut self, fingerprint: &str) -> Option<Entry> {
        self.entries.remove(fingerprint)
    }

    /// What the user made of a finding, if anything.
    pub fn status(&self, fingerprint: &str) -> Option<Status> {
        self.entries.get(fingerprint).map(|entry| entry.status)
    }

    /// Whether a finding is a false alarm.
    pub fn accepts(&self, fingerprint: &str) -> bool {
        self.status(fingerprint) == Some(Status::Accepted)
    }

    /// Every entry, by fingerprint.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    /// Takes the false alarms out of `report`, and returns how many there were.
    pub fn apply(&self, report: &mut Report) -> usize {
        report.findings.extract_if(.., |finding| self.accepts(&finding.fingerprint)).count()
    }
}
