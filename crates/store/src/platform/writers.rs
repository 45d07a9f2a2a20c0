//! Which files other processes have open for writing.

use std::path::{Path, PathBuf};

/// The files that processes are writing, as far as this user may see.
#[derive(Debug)]
pub struct Writers(Vec<PathBuf>);

impl Writers {
    /// Asks the system.
    pub fn now() -> Self {
        Self(open_for_writing())
    }

    /// Whether the file that `path` leads to is one of them.
    #[cfg(unix)]
    pub fn have(&self, path: &Path) -> bool {
        let is_likely = path.is_symlink() || self.0.iter().any(|open| open.file_name() == path.file_name());
        is_likely && path.canonicalize().is_ok_and(|path| self.0.contains(&path))
    }

    /// Windows has no list to give, but refuses a reader that does not tolerate writers.
    #[cfg(windows)]
    pub fn have(&self, path: &Path) -> bool {
        const FILE_SHARE_READ: u32 = 1;
        const ERROR_SHARING_VIOLATION: i32 = 32;
        let mut options = super::open_options();
        let opened = std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, FILE_SHARE_READ).open(path);
        self.0.is_empty() && opened.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
    }
}

#[cfg(target_os = "linux")]
fn open_for_writing() -> Vec<PathBuf> {
    let list = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
    let descriptors = list("/proc".into()).flat_map(|process| list(process.path().join("fd")));
    // The link's own mode is that in which the file was opened.
    let writable = descriptors.filter(|link| link.metadata().is_ok_and(|link| !link.permissions().readonly()));
    writable.filter_map(|link| link.path().read_link().ok()).filter(|path| path.is_absolute()).collect()
}

#[cfg(all(unix, not(target_os = "linux")))]
fn open_for_writing() -> Vec<PathBuf> {
    let lsof = std::process::Command::new("/usr/sbin/lsof").args(["-w", "-n", "-P", "-F", "an"]).output();
    let fields = lsof.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let pairs = fields.lines().zip(fields.lines().skip(1));
    pairs
        .filter(|(access, _)| ["aw", "au"].contains(access))
        .filter_map(|(_, name)| Some(name.strip_prefix('n')?.into()))
        .collect()
}

#[cfg(windows)]
fn open_for_writing() -> Vec<PathBuf> {
    Vec::new()
}
