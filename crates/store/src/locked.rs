//! Small state files that parallel processes change in place.
//!
//! Replacing a file by renaming makes the file system flush it, which takes longer than a whole guard call. These files
//! hold nothing that a crash could not spare, so they are overwritten under a lock instead, and never synced.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::{CONFIG_LIMIT, create_private_dir, open_options};
use crate::{Error, Result};

const VERSION: u32 = 1;

/// A host runs the action if its hook times out, so whoever holds a lock must not be able to stall the guard.
const PATIENCE: Duration = Duration::from_secs(2);

const SWEEP_INTERVAL: Duration = Duration::from_secs(60 * 60);

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    state: T,
}

/// A state file, locked until this is dropped.
pub(crate) struct Locked {
    file: File,
    path: PathBuf,
}

impl Locked {
    /// None if the file does not exist.
    pub(crate) fn open(path: &Path) -> Result<Option<Self>> {
        match open_options().write(true).open(path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            opened => Self::new(opened, path).map(Some),
        }
    }

    /// Creates the file, empty, if it does not exist.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        Self::new(create(open_options().write(true), path), path)
    }

    fn new(opened: io::Result<File>, path: &Path) -> Result<Self> {
        let file = opened.and_then(|file| lock(&file).map(|()| file)).map_err(Error::io(path))?;
        Ok(Self { file, path: path.to_owned() })
    }

    /// None if the file is empty, damaged, of another version, or was last written more than `lifetime` ago.
    pub(crate) fn read<T: DeserializeOwned>(&mut self, lifetime: Duration) -> Result<Option<T>> {
        let metadata = regular(&self.file).map_err(Error::io(&self.path))?;
        if is_older(&metadata, lifetime) || metadata.len() > CONFIG_LIMIT {
            return Ok(None);
        }
        let mut bytes = vec![0; metadata.len() as usize];
        self.file.read_exact(&mut bytes).map_err(Error::io(&self.path))?;
        // A kill between the write and the truncation leaves the end of the old state behind the new one.
        let first = serde_json::Deserializer::from_slice(&bytes).into_iter::<Versioned<T>>().next();
        Ok(first.and_then(std::result::Result::ok).filter(|read| read.version == VERSION).map(|read| read.state))
    }

    pub(crate) fn write<T: Serialize>(&mut self, state: &T) -> Result<()> {
        let mut write = || {
            let bytes = serde_json::to_vec(&Versioned { version: VERSION, state })?;
            self.file.rewind()?;
            self.file.write_all(&bytes)?;
            self.file.set_len(bytes.len() as u64)
        };
        write().map_err(Error::io(&self.path))
    }
}

/// Opens `path`, and creates it and its folder if need be.
pub(crate) fn create(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    match options.create(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            create_private_dir(path.parent().unwrap_or(path))?;
            options.open(path)
        }
        opened => opened,
    }
}

/// The metadata of a file that is no FIFO or device.
pub(crate) fn regular(file: &File) -> io::Result<fs::Metadata> {
    let not_regular = || io::Error::other("not a regular file; replace it with one or move it away");
    Some(file.metadata()?).filter(fs::Metadata::is_file).ok_or_else(not_regular)
}

/// Locks `file`, or gives up after a short while. On a file system without locks, goes on without.
pub(crate) fn lock(file: &File) -> io::Result<()> {
    let mut started = None;
    let mut pause = Duration::from_micros(50);
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if started.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "another process keeps it locked; end that process"));
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(5));
    }
    Ok(())
}

/// Removes the files of `folder` that were last written more than `lifetime` ago, unless that was done lately.
pub(crate) fn sweep(folder: &Path, lifetime: Duration) {
    let marker = folder.join(".swept");
    if fs::metadata(&marker).is_ok_and(|marker| !is_older(&marker, SWEEP_INTERVAL)) {
        return;
    }
    // What cannot be removed now is tried again the next time.
    create(open_options().write(true), &marker).and_then(|mut marker| marker.write_all(b"\n")).ok();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.metadata().is_ok_and(|metadata| is_older(&metadata, lifetime)) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

fn is_older(metadata: &fs::Metadata, age: Duration) -> bool {
    metadata.modified().is_ok_and(|modified| modified.elapsed().is_ok_and(|elapsed| elapsed > age))
}

/// A name for `parts` that is safe in a path, and different for any other way to split the same bytes.
pub fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
