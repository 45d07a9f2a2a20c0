//! The machine and the project that are set up.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use chaperon_hosts::Host;
use chaperon_hosts::files::{self, Found, Machine, Scope};
use chaperon_store::Dirs;

/// The machine and the project that are set up.
pub struct Site {
    /// Chaperon's own folders.
    pub dirs: Dirs,
    /// Where the hosts' files are.
    pub machine: Machine,
    /// The project's root.
    pub project: PathBuf,
    /// The current folder, which some hosts take for the project.
    pub cwd: PathBuf,
}

impl Site {
    /// This machine, seen from `cwd` in `project`.
    pub fn new(dirs: &Dirs, project: &Path, cwd: &Path) -> Self {
        Self { dirs: dirs.clone(), machine: Machine::new(&dirs.home), project: project.into(), cwd: cwd.into() }
    }

    /// Whether the host has hooks, and is on the `PATH` or has been used.
    pub fn is_installed(&self, host: &Host) -> bool {
        let Some(install) = host.files.install else { return false };
        let is_its_own = |folder: &PathBuf| {
            let Ok(entries) = fs::read_dir(folder) else { return false };
            let names: Vec<_> = entries.flatten().map(|entry| entry.file_name()).collect();
            names.is_empty() || names.iter().any(|name| !install.lodgers.iter().any(|lodger| name == lodger))
        };
        self.machine.find(install.folder).iter().any(is_its_own) || !self.machine.programs(install.program).is_empty()
    }

    /// Whether there is a project. In the home, the paths of a project's files are those of the user's.
    pub fn has_project(&self) -> bool {
        !is_same_file(&self.project, &self.dirs.home)
    }

    /// The file that gets the host's hooks in `scope`, if the host has one.
    pub fn hook_file(&self, host: &Host, scope: Scope) -> Option<PathBuf> {
        let install = host.files.install?;
        match scope {
            Scope::User => self.machine.path(install.user),
            Scope::Project if self.has_project() => Some(self.project.join(install.project?)),
            Scope::Project | Scope::Managed => None,
        }
    }

    /// `path` as people write it.
    pub fn show(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.cwd).ok().filter(|_| !self.dirs.home.starts_with(&self.cwd));
        inside.map_or_else(|| self.dirs.shorten(path), |path| path.display().to_string())
    }

    /// The hosts' files that apply here, each once: the user's, then the project's, then an administrator's.
    pub(crate) fn files(&self) -> Vec<Found> {
        let mut found = files::of_user(&self.machine);
        // A project's file may be the user's, in the home or through a link.
        let real = |file: &Found| file.path.canonicalize().unwrap_or_else(|_| file.path.clone());
        let mut seen: HashSet<_> = found.iter().map(real).collect();
        let of_project = [&self.project, &self.cwd].into_iter().flat_map(|folder| files::in_project(folder));
        found.extend(of_project.filter(|file| seen.insert(real(file))));
        found.sort_by_key(|file| file.scope as u8);
        found
    }
}

/// Whether two paths lead to the same file, which exists.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
