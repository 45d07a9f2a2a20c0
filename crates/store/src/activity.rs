//! Counts the guard's calls, clean ones included, at the cost of one short append each.
//!
//! There is a file for each host and day. An entry is two little-endian `u32`s: the second of the day, and a tag that
//! is the same for every hook that saw the call, or zero.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use crate::files::{self, open_options};
use crate::locked::{create, sweep};
use crate::{Dirs, Error, Result};

const DAY: i64 = 24 * 60 * 60;
const LIFETIME: Duration = Duration::from_secs(400 * DAY as u64);

/// Entries with one tag count as one call if they are at most this many seconds apart.
const SAME_CALL: u32 = 30;

/// How much the guard has seen of one host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calls {
    /// The number of prompts and tool calls in the period asked for.
    pub count: u64,
    /// The first call on record, in that period or before it.
    pub first: Timestamp,
    /// The latest call.
    pub last: Timestamp,
}

fn folder(dirs: &Dirs) -> PathBuf {
    dirs.state.join("calls-v1")
}

/// Counts one call of the host with this id.
pub fn count(dirs: &Dirs, host: &str, time: Timestamp, tag: u32) -> Result<()> {
    let (day, second) = (time.as_second().div_euclid(DAY), time.as_second().rem_euclid(DAY));
    let mut path = folder(dirs);
    path.push(format!("{host}.{day}"));
    let opened = match open_options().append(true).open(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            sweep(&folder(dirs), LIFETIME);
            create(open_options().append(true), &path)
        }
        opened => opened,
    };
    let entry = second.cast_unsigned() | u64::from(tag) << 32;
    opened.and_then(|mut file| file.write_all(&entry.to_le_bytes())).map_err(Error::io(&path))
}

/// When the host with this id last called the guard.
pub fn last_seen(dirs: &Dirs, host: &str) -> Option<Timestamp> {
    calls(dirs, host, Timestamp::MAX).ok()?.map(|calls| calls.last)
}

/// The calls of the host with this id from `since` on; none if it has never called.
pub fn calls(dirs: &Dirs, host: &str, since: Timestamp) -> Result<Option<Calls>> {
    let folder = folder(dirs);
    let names = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut days: Vec<i64> =
        names.filter_map(|name| name.to_str()?.strip_prefix(host)?.strip_prefix('.')?.parse().ok()).collect();
    days.sort_unstable();
    let (mut count, mut first, mut last) = (0, i64::MAX, i64::MIN);
    for (index, &day) in days.iter().enumerate() {
        let start = day.saturating_mul(DAY);
        if start < since.as_second() - DAY && index != 0 && index != days.len() - 1 {
            continue;
        }
        let bytes = files::read(&folder.join(format!("{host}.{day}")), files::CONFIG_LIMIT)?.unwrap_or_default();
        let mut latest: HashMap<u32, u32> = HashMap::new();
        for entry in bytes.as_chunks().0.iter().map(|entry| u64::from_le_bytes(*entry)) {
            let (second, tag) = (entry as u32, (entry >> 32) as u32);
            let time = start.saturating_add(second.into());
            (first, last) = (first.min(time), last.max(time));
            let is_repeat = |earlier: u32| tag != 0 && earlier.abs_diff(second) <= SAME_CALL;
            count += u64::from(time >= since.as_second() && !latest.insert(tag, second).is_some_and(is_repeat));
        }
    }
    let span = Timestamp::from_second(first).ok().zip(Timestamp::from_second(last).ok());
    Ok(span.map(|(first, last)| Calls { count, first, last }))
}
