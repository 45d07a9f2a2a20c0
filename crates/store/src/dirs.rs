//! Where Chaperon keeps its files.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// The user's home and Chaperon's two folders, which follow XDG on every platform. None need exist.
#[derive(Clone, Debug)]
pub struct Dirs {
    /// The home folder.
    pub home: PathBuf,
    /// Holds what the user edits: the policy and the baseline.
    pub config: PathBuf,
    /// Holds what Chaperon writes: the log, approvals, pins and session state.
    pub state: PathBuf,
}

impl Dirs {
    /// The folders that the environment names.
    pub fn from_env() -> Result<Self> {
        let home = std::env::home_dir().filter(|home| home.is_absolute()).ok_or(Error::NoHome)?;
        let folder = |variable, default| {
            let moved = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
            moved.unwrap_or_else(|| home.join(default)).join("chaperon")
        };
        Ok(Self { config: folder("XDG_CONFIG_HOME", ".config"), state: folder("XDG_STATE_HOME", ".local/state"), home })
    }

    /// The default folders below `home`, whatever the environment says.
    pub fn under(home: &Path) -> Self {
        Self { home: home.to_owned(), config: home.join(".config/chaperon"), state: home.join(".local/state/chaperon") }
    }

    /// The user's policy file.
    pub fn policy(&self) -> PathBuf {
        self.config.join("policy.toml")
    }

    /// The user's baseline file.
    pub fn baseline(&self) -> PathBuf {
        self.config.join("baseline.json")
    }

    /// `path` as people write it, with `~` for the home.
    pub fn shorten(&self, path: &Path) -> String {
        path.strip_prefix(&self.home)
            .map_or_else(|_| path.to_owned(), |rest| Path::new("~").join(rest))
            .display()
            .to_string()
    }
}

/// The repository that `directory` is in, or else `directory`. A home kept in git is no project.
pub fn project_root<'a>(directory: &'a Path, home: &Path) -> &'a Path {
    let mut folders = directory.ancestors().take_while(|folder| *folder != home && folder.parent().is_some());
    folders.find(|folder| folder.join(".git").exists()).unwrap_or(directory)
}
