//! Replaces a file by a patched copy. The copy is written in order, so it never holds what a patch replaces.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use chaperon_store::files::{self, TEMPORARY_PREFIX};
use chaperon_store::{Error, Result};

use super::edits::Patch;
use super::{Status, database, live, real_path};
use crate::{Container, StoreFile};

pub(super) fn apply(file: &StoreFile, patches: &[Patch]) -> Result<Status> {
    let path = &file.path;
    let Some((old, _)) = files::open(path)?.filter(|_| live::is_as_listed(file)) else { return Ok(Status::InUse) };
    let replaced = files::replace_with(path, |new| {
        write_copy(&old, file.size, patches, new)?;
        new.set_modified(old.metadata()?.modified()?)?;
        // Flushing takes a while, and whatever a host wrote in that time would be lost with the old file.
        new.sync_all()?;
        if live::is_as_listed(file) { Ok(()) } else { Err(io::ErrorKind::ResourceBusy.into()) }
    });
    match replaced {
        Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::ResourceBusy => Ok(Status::InUse),
        replaced => replaced.map(|()| Status::Scrubbed),
    }
}

fn write_copy(mut old: &File, size: u64, patches: &[Patch], new: &mut File) -> io::Result<()> {
    let mut head = Vec::new();
    old.take(Container::HEAD as u64).read_to_end(&mut head)?;
    old.rewind()?;
    match Container::of(&head) {
        Container::Plain | Container::Sqlite => copy_patched(old, patches, new),
        Container::Utf16 => copy_utf16(BufReader::new(old), patches, BufWriter::new(new)),
        Container::Zstd => {
            let mut encoder = zstd::Encoder::new(new, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            copy_patched(Container::Zstd.decode(old, size)?, patches, &mut encoder)?;
            encoder.finish().map(drop)
        }
        Container::Gzip => {
            let mut encoder = flate2::write::GzEncoder::new(new, flate2::Compression::default());
            copy_patched(Container::Gzip.decode(old, size)?, patches, &mut encoder)?;
            encoder.finish().map(drop)
        }
    }
}

/// Between two files, `io::copy` leaves the copying to the kernel.
fn copy_patched(mut old: impl Read, patches: &[Patch], new: &mut impl Write) -> io::Result<()> {
    let mut position = 0;
    for Patch { offset, bytes } in patches {
        position += io::copy(&mut old.by_ref().take(offset.saturating_sub(position)), new)?;
        let done = position.checked_sub(*offset).ok_or(io::ErrorKind::UnexpectedEof)?;
        let bytes = bytes.get(done as usize..).unwrap_or_default();
        position += io::copy(&mut old.by_ref().take(bytes.len() as u64), &mut io::sink())?;
        new.write_all(bytes)?;
    }
    io::copy(&mut old, new).map(drop)
}

/// The patches are for the text as UTF-8, without its byte-order mark.
fn copy_utf16(mut old: impl Read, mut patches: &[Patch], mut new: impl Write) -> io::Result<()> {
    let (mut unit, mut position, mut follows_high_surrogate) = (Vec::new(), 0, false);
    old.by_ref().take(2).read_to_end(&mut unit)?;
    let is_big_endian = unit == [0xfe, 0xff];
    loop {
        new.write_all(&unit)?;
        unit.clear();
        old.by_ref().take(2).read_to_end(&mut unit)?;
        let [first, second] = unit[..] else { return new.write_all(&unit).and_then(|()| new.flush()) };
        let code =
            if is_big_endian { u16::from_be_bytes([first, second]) } else { u16::from_le_bytes([first, second]) };
        patches =
            &patches[patches.iter().take_while(|patch| patch.offset + patch.bytes.len() as u64 <= position).count()..];
        let byte = patches.first().and_then(|patch| patch.bytes.get(position.checked_sub(patch.offset)? as usize));
        if let Some(&byte) = byte.filter(|byte| byte.is_ascii()) {
            unit.copy_from_slice(&if is_big_endian { [0, byte] } else { [byte, 0] });
        }
        // A pair of surrogates takes four bytes, and a lone one is read as U+FFFD, which takes three.
        position += match char::from_u32(code.into()) {
            Some(character) => character.len_utf8() as u64,
            None if follows_high_surrogate && code >= 0xdc00 => 1,
            None => 3,
        };
        follows_high_surrogate = (0xd800..0xdc00).contains(&code);
    }
}

/// Removes the half-written copies that a killed scrub left beside these files.
pub(super) fn remove_leftovers<'a>(files: impl Iterator<Item = &'a StoreFile>) {
    let folders = BTreeSet::from_iter(files.filter_map(|file| Some(real_path(&file.path).parent()?.to_owned())));
    for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(TEMPORARY_PREFIX) && !name.ends_with(database::MARKER_SUFFIX) {
            // One that stays holds nothing that was to be masked.
            fs::remove_file(entry.path()).ok();
        }
    }
}
