//! The log that the guard and the gateway share: one JSON record a line, rotated, and whole under parallel writers.

mod lines;
mod record;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use chaperon_model::Redacted;
use jiff::Timestamp;
use memchr::memmem::Finder;
use serde::Deserialize;

pub use record::{Outcome, Record, Source};

use crate::files::{self, open_options};
use crate::locked::{create, lock, regular};
use crate::{Dirs, Error, Result};

/// The environment variable that moves the log.
pub const VARIABLE: &str = "CHAPERON_GUARD_LOG";

/// The size from which the log is rotated.
pub const ROTATE_AT: u64 = 32 << 20;

/// How many rotated files are kept.
const OLD_FILES: u32 = 4;

/// A writer that stays open looks this often whether the log is full, or was rotated or removed by someone else.
const REOPEN_AFTER: Duration = Duration::from_secs(1);

/// The log, for reading and appending.
#[derive(Debug)]
pub struct Log {
    path: PathBuf,
    open: Option<(File, Instant)>,
}

impl Log {
    /// The log in `path`. Nothing is opened yet.
    pub fn at(path: PathBuf) -> Self {
        Self { path, open: None }
    }

    /// The log in `named`, or else where the environment says, or else in its usual place.
    pub fn locate(dirs: &Dirs, named: Option<&Path>) -> Self {
        let moved = || std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = named.map(Path::to_owned).or_else(moved).unwrap_or_else(|| dirs.state.join("log.jsonl"));
        // No shell expands the `~` in a host's settings.
        Self::at(path.strip_prefix("~").map(|rest| dirs.home.join(rest)).unwrap_or(path))
    }

    /// The file that is appended to.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends `record` with one write. The file stays open for the next.
    pub fn append(&mut self, record: &Record) -> Result<()> {
        self.append_unless(record, |_| Ok(false))
    }

    /// Appends `record`, unless one with the same `call` was written less than `within` before it.
    pub fn append_once(&mut self, record: &Record, within: Duration) -> Result<()> {
        let Some(call) = &record.call else { return self.append(record) };
        self.append_unless(record, |file| has_call(file, call, record.time, within))
    }

    fn append_unless(&mut self, record: &Record, is_known: impl FnOnce(&File) -> io::Result<bool>) -> Result<()> {
        let append = || {
            let mut line = Vec::with_capacity(1024);
            let (mut file, opened) = match self.open.take().filter(|(_, opened)| opened.elapsed() < REOPEN_AFTER) {
                Some((file, opened)) => {
                    lock_or_go_on(&file);
                    (file, opened)
                }
                None => {
                    let (file, ends_in_line) = open_locked(&self.path)?;
                    line.extend(ends_in_line.then_some(b'\n'));
                    (file, Instant::now())
                }
            };
            if !is_known(&file)? {
                serde_json::to_writer(&mut line, record)?;
                line.push(b'\n');
                file.write_all(&line)?;
            }
            // After an error the file is closed instead, so that the next append mends a half-written line.
            self.open = file.unlock().ok().map(|()| (file, opened));
            Ok(())
        };
        append().map_err(Error::io(&self.path))
    }

    /// Calls `visit` with each line of the log and of its rotated files, newest first, until it breaks.
    pub fn visit_lines(&self, mut visit: impl FnMut(&[u8]) -> ControlFlow<()>) -> Result<()> {
        for path in (0..=OLD_FILES).map(|age| rotated(&self.path, age)) {
            let Some((file, size)) = files::open(&path)? else { continue };
            if lines::visit_backwards(&file, size, &mut visit).map_err(Error::io(&path))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// The latest `limit` records that are `wanted`, oldest first, and how many of the lines read were no records.
    pub fn latest(&self, limit: usize, wanted: impl Fn(&Record) -> bool) -> Result<(Vec<Record>, u64)> {
        let (mut records, mut damaged) = (Vec::new(), 0);
        self.visit_lines(|line| {
            if records.len() == limit {
                return ControlFlow::Break(());
            }
            match serde_json::from_slice::<Record>(line) {
                Ok(record) => records.extend(Some(record).filter(&wanted)),
                Err(_) => damaged += 1,
            }
            ControlFlow::Continue(())
        })?;
        records.reverse();
        Ok((records, damaged))
    }

    /// The rule of the latest record with this fingerprint.
    pub fn rule_of(&self, fingerprint: &str) -> Result<Option<Redacted>> {
        let (finder, mut rule) = (Finder::new(fingerprint), None);
        self.visit_lines(|line| {
            let record = finder.find(line).and_then(|_| serde_json::from_slice::<Record>(line).ok());
            rule =
                record.filter(|record| record.fingerprint.as_deref() == Some(fingerprint)).and_then(|found| found.rule);
            if rule.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(rule)
    }
}

/// Whether the log has a record of `call` from less than `within` before `now`.
fn has_call(file: &File, call: &str, now: Timestamp, within: Duration) -> io::Result<bool> {
    #[derive(Deserialize)]
    struct Seen {
        time: Timestamp,
        call: Option<Redacted>,
    }
    /// Bounds the search, whatever the times in the log say.
    const MOST_RECORDS: u32 = 256;

    let (finder, mut position, mut found) = (Finder::new(call), 0_u32, false);
    let _ = lines::visit_backwards(file, file.metadata()?.len(), |line| {
        position += 1;
        // Parsing every record of a burst would take longer than the whole call.
        if !position.is_power_of_two() && finder.find(line).is_none() {
            return ControlFlow::Continue(());
        }
        let seen = serde_json::from_slice::<Seen>(line).ok();
        let is_old = seen.as_ref().is_some_and(|seen| now.duration_since(seen.time).unsigned_abs() >= within);
        found = !is_old && seen.is_some_and(|seen| seen.call.as_deref() == Some(call));
        if found || is_old || position >= MOST_RECORDS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(found)
}

/// The lock orders rotation and the search for a repeat. One append is whole without it, and better than none.
fn lock_or_go_on(file: &File) {
    lock(file).ok();
}

/// Opens and locks the log, after rotating it if it is full. Also says whether its last line was left unfinished.
fn open_locked(path: &Path) -> io::Result<(File, bool)> {
    let open = || {
        let file = create(open_options().append(true), path)?;
        lock_or_go_on(&file);
        regular(&file).map(|metadata| (file, metadata.len()))
    };
    let (mut file, mut size) = open()?;
    if size >= ROTATE_AT {
        // Whoever held the lock before may have rotated it already, and then the path names a small file.
        if fs::metadata(path).is_ok_and(|current| current.len() >= ROTATE_AT) {
            for age in (0..OLD_FILES).rev() {
                // Older files need not exist, and a log that cannot be rotated can still grow.
                fs::rename(rotated(path, age), rotated(path, age + 1)).ok();
            }
        }
        drop(file);
        (file, size) = open()?;
    }
    let mut last = *b"\n";
    if size > 0 {
        file.seek(SeekFrom::Start(size - 1))?;
        file.read_exact(&mut last)?;
    }
    Ok((file, last != *b"\n"))
}

fn rotated(path: &Path, age: u32) -> PathBuf {
    if age == 0 { path.to_owned() } else { path.with_added_extension(age.to_string()) }
}
