//! Everything about files and processes that differs between Unix and Windows.

pub mod process;
mod writers;

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

/// Options that create a file for its owner only, and never wait for the other end of a FIFO.
pub fn open_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600).custom_flags((rustix::fs::OFlags::NONBLOCK | rustix::fs::OFlags::NOCTTY).bits().cast_signed());
    options.read(true);
    options
}

/// Creates a folder and its parents for their owner only.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)
}

/// Lets its owner, and nobody else, run `file`.
pub fn make_executable(file: &File) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, 0o700);
    file.set_permissions(permissions)
}

/// Whether `path` is a file that can be run.
pub fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    let is_allowed = rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    let is_allowed = true;
    is_allowed && path.is_file()
}

/// The mode of a file that other users may read, unless a folder above it keeps them out.
#[cfg(unix)]
pub fn exposed_mode(path: &Path) -> Option<u32> {
    let real = path.canonicalize().ok()?;
    let mode = |path: &Path| path.metadata().map_or(0, |metadata| metadata.mode() & 0o777);
    let is_open = |read: u32, enter: u32| {
        mode(&real) & read != 0 && real.ancestors().skip(1).all(|folder| mode(folder) & enter != 0)
    };
    (is_open(0o004, 0o001) || is_open(0o040, 0o010)).then(|| mode(&real))
}

/// Access lists are not read.
#[cfg(not(unix))]
pub fn exposed_mode(_: &Path) -> Option<u32> {
    None
}

/// Gives `file` the owner and mode of the one that it replaces.
pub fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        // Only root may give a file away, and for anyone else the owner is already right.
        std::os::unix::fs::fchown(file, Some(old.uid()), Some(old.gid())).ok();
    }
    file.set_permissions(old.permissions())
}
