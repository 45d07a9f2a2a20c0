//! Reading that cannot hang or exhaust memory, and replacing that cannot leave half a file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub use crate::platform::{create_private_dir, is_executable, make_executable, open_options};
use crate::{Error, Result, platform};

/// The largest configuration, policy or baseline file that is read.
pub const CONFIG_LIMIT: u64 = 64 << 20;

/// Opens a regular file for reading, and gives its size; none if it does not exist.
pub fn open(path: &Path) -> Result<Option<(File, u64)>> {
    let file = match open_options().open(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        opened => opened.map_err(Error::io(path))?,
    };
    let metadata = file.metadata().map_err(Error::io(path))?;
    if !metadata.is_file() {
        return Err(Error::invalid(path, "not a regular file; replace it with one or move it away"));
    }
    Ok(Some((file, metadata.len())))
}

/// A file's bytes, if there are at most `limit`; none if it does not exist.
pub fn read(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let Some((file, size)) = open(path)? else { return Ok(None) };
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve_exact(size as usize + 1);
        file.take(limit + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    }
    if size.max(bytes.len() as u64) > limit {
        return Err(Error::invalid(path, format!("larger than the limit of {} MiB; split or shorten it", limit >> 20)));
    }
    Ok(Some(bytes))
}

/// A file's text without its byte-order mark; none if it does not exist. Invalid bytes become U+FFFD.
pub fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    Ok(read(path, limit)?.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// Replaces or creates a file atomically. See [`replace_with`].
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    replace_with(path, |file| file.write_all(contents))
}

/// Replaces a file with what `write` produces, so that a crash leaves it wholly old or wholly new.
///
/// A symlink is followed, and owner and mode are kept. A new file, and any folder made for it, is private.
pub fn replace_with(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let replace = || {
        let target = follow_links(path)?;
        let folder = target.parent().unwrap_or(&target);
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("not a regular file"));
        }
        create_private_dir(folder)?;
        let mut new = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(folder)?;
        write(new.as_file_mut())?;
        if let Some(old) = old {
            platform::inherit(new.as_file(), &old)?;
        }
        new.as_file().sync_all()?;
        new.persist(&target).map(drop).map_err(|error| error.error)
    };
    replace().map_err(Error::io(path))
}

/// Starts the name of the file that [`replace_with`] writes first, and that a kill may leave behind.
pub const TEMPORARY_PREFIX: &str = ".chaperon-tmp";

/// Unlike `canonicalize`, this also follows a link whose target is yet to be created.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
