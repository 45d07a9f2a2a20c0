//! Unpacks archives in memory, within an allowance that a bomb cannot exceed.

use std::io::{self, Cursor, Read};
use std::path::Path;

use super::content::{LONGEST_FILE, Packing};

/// What is left to spend on one archive and on those inside it.
pub(crate) struct Allowance {
    bytes: usize,
    members: usize,
    depth: usize,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { bytes: 64 << 20, members: 10_000, depth: 4 }
    }
}

type Visit<'v> = dyn FnMut(&Path, &[u8], &mut Allowance) + 'v;

/// Calls `visit` with each member of the archive at `path`, under a path below the archive's own.
pub(super) fn unpack(
    path: &Path,
    bytes: &[u8],
    packing: Packing,
    allowance: &mut Allowance,
    visit: &mut Visit,
) -> io::Result<()> {
    allowance.depth = allowance.depth.checked_sub(1).ok_or_else(|| io::Error::other("nested too deeply"))?;
    let mut member = |name: &str, reader: &mut dyn Read| {
        let mut contents = Vec::new();
        reader.take(LONGEST_FILE as u64 + 1).read_to_end(&mut contents)?;
        let left = allowance.bytes.checked_sub(contents.len()).zip(allowance.members.checked_sub(1));
        (allowance.bytes, allowance.members) = left.ok_or_else(|| io::Error::other("too large when unpacked"))?;
        visit(&path.join(name.trim_start_matches('/')), &contents, allowance);
        Ok(())
    };
    let outcome = match packing {
        Packing::Zip => zip_members(bytes, &mut member),
        Packing::Tar => tar::Archive::new(bytes).entries().and_then(|mut entries| {
            entries.try_for_each(|entry| {
                let mut entry = entry?;
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                member(&name, &mut entry)
            })
        }),
        Packing::Gzip => {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            member(&name, &mut flate2::read::MultiGzDecoder::new(bytes))
        }
    };
    allowance.depth += 1;
    outcome
}

fn zip_members(bytes: &[u8], member: &mut dyn FnMut(&str, &mut dyn Read) -> io::Result<()>) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    (0..archive.len()).try_for_each(|index| {
        let mut file = archive.by_index(index)?;
        let name = String::from_utf8_lossy(file.name_raw()).into_owned();
        member(&name, &mut file)
    })
}
