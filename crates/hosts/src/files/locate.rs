//! Finds the hosts' files on a machine.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::install::At;
use super::place::{APPLICATIONS, fits};
use super::{Base, Kind, Scope};
use crate::{HOSTS, Host};

/// This platform's index in a list for Linux, macOS and Windows.
const PLATFORM: usize = cfg!(target_os = "macos") as usize + 2 * cfg!(windows) as usize;

/// Where to look for a user's files.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The home folder.
    pub home: PathBuf,
    isolated: bool,
}

impl Machine {
    /// This machine: its environment variables and managed files count.
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), isolated: false }
    }

    /// Only what is at its default place below `home`.
    pub fn isolated(home: &Path) -> Self {
        Self { home: home.to_owned(), isolated: true }
    }

    /// The folder that `base` stands for; none for the project, or if this machine has no such folder to look in.
    pub fn folder(&self, base: Base) -> Option<PathBuf> {
        let user = |folder: &str, variable: Option<&str>| {
            variable.and_then(|name| self.variable(name)).unwrap_or_else(|| self.home.join(folder))
        };
        match base {
            Base::User { folder, moved_by } => Some(user(folder, moved_by)),
            Base::Applications => {
                Some(user(APPLICATIONS[PLATFORM], [Some("XDG_CONFIG_HOME"), None, Some("APPDATA")][PLATFORM]))
            }
            Base::Managed(folders) => (!self.isolated).then(|| folders[PLATFORM].into()),
            Base::Project => None,
        }
    }

    /// The path that `at` stands for, whether or not it exists.
    pub fn path(&self, (base, path): At) -> Option<PathBuf> {
        let names = path.split('/').filter(|name| !name.is_empty());
        Some(names.fold(self.folder(base)?, |folder, name| folder.join(name)))
    }

    /// What exists at `at`, whose names may hold a `*`.
    pub fn find(&self, (base, pattern): At) -> Vec<PathBuf> {
        self.folder(base).map(|folder| expand(&folder, pattern)).unwrap_or_default()
    }

    /// The folder that an environment variable names, if variables count.
    pub(crate) fn variable(&self, name: &str) -> Option<PathBuf> {
        moved(name).filter(|_| !self.isolated)
    }

    /// Every file on the `PATH` that runs as `program`, first choice first.
    pub fn programs(&self, program: &str) -> Vec<PathBuf> {
        let extensions: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
        let path = std::env::var_os("PATH").filter(|_| !self.isolated).unwrap_or_default();
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        let files =
            folders.flat_map(|folder| extensions.iter().map(move |end| folder.join(program).with_extension(end)));
        files.filter(|file| file.is_file()).collect()
    }
}

/// The folder that an environment variable names.
pub(super) fn moved(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// A file or folder of a host that exists, or is a link, or cannot be looked at.
#[derive(Clone, Debug)]
pub struct Found {
    /// The host that it is named after. Others may read it too.
    pub host: &'static Host,
    /// Whose it is.
    pub scope: Scope,
    /// What it is.
    pub kind: Kind,
    /// Where it is.
    pub path: PathBuf,
}

/// The user's and the managed files and folders of every host, each once.
pub fn of_user(machine: &Machine) -> Vec<Found> {
    find(|base| machine.folder(base))
}

/// The files and folders of every host in a project's root, each once.
pub fn in_project(root: &Path) -> Vec<Found> {
    find(|base| matches!(base, Base::Project).then(|| root.to_owned()))
}

fn find(folder_of: impl Fn(Base) -> Option<PathBuf>) -> Vec<Found> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for &host in HOSTS {
        for &(base, places) in host.files.places {
            let Some(folder) = folder_of(base) else { continue };
            for place in places {
                let paths = expand(&folder, place.path).into_iter().filter(|path| seen.insert(path.clone()));
                found.extend(paths.map(|path| Found { host, scope: base.scope(), kind: place.kind, path }));
            }
        }
    }
    found
}

fn expand(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut paths = vec![folder.to_owned()];
    for name in pattern.split('/') {
        if name.contains('*') {
            let entries = paths.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
            let fitting = entries.filter(|entry| fits(name, entry.file_name().as_encoded_bytes()));
            paths = fitting.map(|entry| entry.path()).collect();
            paths.sort();
        } else {
            paths.iter_mut().for_each(|path| path.push(name));
        }
    }
    // What cannot be looked at stays in, so that its reader reports it.
    paths.retain(|path| {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        !path.symlink_metadata().is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
    });
    paths
}
