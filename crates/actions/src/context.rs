//! Where an action takes place.

use std::path::Path;

use crate::path::normalise;

/// The folders that paths are judged against. Cheap to build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Context {
    pub(crate) home: String,
    pub(crate) cwd: String,
    pub(crate) project: String,
    /// Chaperon's own files and folders, besides the default ones.
    pub(crate) protected: Vec<String>,
    pub(crate) is_live: bool,
}

impl Context {
    /// For an action that is about to happen here: links are followed on disk, and [`Memory`](crate::Memory) is left
    /// ready to be stored.
    pub fn live(home: &Path, cwd: &Path, project: &Path) -> Self {
        Self { is_live: true, ..Self::offline(home, cwd, project) }
    }

    /// For history, configuration and skills: the disk is never read, and what an action writes is only analysed if
    /// a later one runs or sends it.
    pub fn offline(home: &Path, cwd: &Path, project: &Path) -> Self {
        Self { home: spell(home), cwd: spell(cwd), project: spell(project), protected: Vec::new(), is_live: false }
    }

    /// Adds a file or folder of Chaperon's that a flag or variable has moved, so that changing it counts as tampering.
    #[must_use]
    pub fn protecting(mut self, path: &Path) -> Self {
        self.protected.push(spell(path));
        self
    }
}

fn spell(path: &Path) -> String {
    normalise("/", &path.to_string_lossy())
}
