//! Trouble with a file.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a file operation.
pub type Result<T> = std::result::Result<T, Error>;

/// Trouble with a file. The message names the file, the cause and the next step.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is nowhere to look for files.
    #[error("cannot find the home folder; set HOME")]
    NoHome,
    /// The system refused.
    #[error("{}: {cause}{}", path.display(), next_step(cause))]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file is not what it should be.
    #[error("{}: {cause}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, and what to do.
        cause: String,
    },
}

impl Error {
    /// For `map_err` on an operation on `path`.
    pub fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    /// A file whose kind or contents are wrong.
    pub fn invalid(path: &Path, cause: impl Into<String>) -> Self {
        Self::Invalid { path: path.to_owned(), cause: cause.into() }
    }

    /// The message without the path, for a coverage gap.
    pub fn cause(&self) -> String {
        match self {
            Self::NoHome => self.to_string(),
            Self::Io { cause, .. } => format!("{cause}{}", next_step(cause)),
            Self::Invalid { cause, .. } => cause.clone(),
        }
    }
}

fn next_step(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::PermissionDenied => "; check its owner and mode",
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "; free some space and try again",
        io::ErrorKind::ReadOnlyFilesystem => "; make it writable and try again",
        io::ErrorKind::NotFound => "; check the path",
        _ => "",
    }
}
