//! Lets the guard ask about one fingerprint without parsing the baseline, however large that is.
//!
//! The index is a cache: a stamp of the baseline that it was made from, then the sorted keys of the false alarms.

use std::cell::{Cell, OnceCell};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use super::Baseline;
use crate::{Dirs, Error, Result, digest, files};

type Key = [u8; 32];

const KEY_SIZE: u64 = size_of::<Key>() as u64;

/// After this many look-ups on disk, reading all the keys is cheaper than going on.
const LOOKUPS_ON_DISK: u32 = 16;

/// The false alarms of the user's baseline.
#[derive(Debug, Default)]
pub struct Index(Source);

#[derive(Debug)]
enum Source {
    Parsed(Baseline),
    Cached(Cache),
}

#[derive(Debug)]
struct Cache {
    file: File,
    /// The number of keys in the file, with the stamp.
    length: u64,
    lookups: Cell<u32>,
    whole: OnceCell<Vec<Key>>,
}

impl Default for Source {
    fn default() -> Self {
        Self::Parsed(Baseline::default())
    }
}

impl Index {
    /// Opens the index, and first rebuilds it if the baseline has changed.
    pub fn open(dirs: &Dirs) -> Result<Self> {
        let path = dirs.baseline();
        let Some((baseline, size)) = files::open(&path)? else { return Ok(Self::default()) };
        let metadata = baseline.metadata().map_err(Error::io(&path))?;
        let stamp = key(&format!("{} {size} {:?} {:?}", path.display(), metadata.modified(), metadata.created()));
        let cache = dirs.state.join("baseline-index-v1");
        if let Ok(Some((file, size))) = files::open(&cache)
            && key_at(&file, 0).is_ok_and(|made_from| made_from == stamp)
        {
            let cache = Cache { file, length: size / KEY_SIZE, lookups: Cell::new(0), whole: OnceCell::new() };
            return Ok(Self(Source::Cached(cache)));
        }
        let baseline = Baseline::load(&path)?;
        let accepted = baseline.entries.keys().filter(|fingerprint| baseline.accepts(fingerprint));
        let mut keys: Vec<Key> = accepted.map(|fingerprint| key(fingerprint)).collect();
        keys.sort_unstable();
        keys.insert(0, stamp);
        // Without the cache the next call is only slower.
        files::replace(&cache, keys.as_flattened()).ok();
        Ok(Self(Source::Parsed(baseline)))
    }

    /// Whether a finding is a false alarm.
    pub fn accepts(&self, fingerprint: &str) -> bool {
        match &self.0 {
            Source::Parsed(baseline) => baseline.accepts(fingerprint),
            Source::Cached(cache) => cache.contains(&key(fingerprint)),
        }
    }
}

impl Cache {
    /// What cannot be read accepts nothing.
    fn contains(&self, wanted: &Key) -> bool {
        if self.lookups.get() < LOOKUPS_ON_DISK {
            self.lookups.update(|count| count + 1);
            return search(&self.file, self.length, wanted).unwrap_or(false);
        }
        self.whole.get_or_init(|| all_keys(&self.file).unwrap_or_default()).binary_search(wanted).is_ok()
    }
}

fn all_keys(mut file: &File) -> io::Result<Vec<Key>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(KEY_SIZE))?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes.as_chunks().0.to_vec())
}

fn key(text: &str) -> Key {
    let mut key = Key::default();
    key.copy_from_slice(digest([text]).as_bytes());
    key
}

fn key_at(mut file: &File, position: u64) -> io::Result<Key> {
    let mut key = Key::default();
    file.seek(SeekFrom::Start(position * KEY_SIZE))?;
    file.read_exact(&mut key).map(|()| key)
}

fn search(file: &File, keys: u64, wanted: &Key) -> io::Result<bool> {
    let mut range = 1..keys;
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        match key_at(file, middle)?.cmp(wanted) {
            std::cmp::Ordering::Less => range.start = middle + 1,
            std::cmp::Ordering::Equal => return Ok(true),
            std::cmp::Ordering::Greater => range.end = middle,
        }
    }
    Ok(false)
}
