//! Finds and reads the policy files.

use std::path::{Path, PathBuf};

use chaperon_policy::{Mistake, Policy, PolicyFile};

use crate::{Dirs, Error, Result, files};

/// The name of a repository's policy file, in its root.
pub const REPOSITORY_FILE: &str = ".chaperon.toml";

/// The largest policy file that is read.
pub const LIMIT: u64 = 1 << 20;

/// Where the two layers of the policy are.
#[derive(Clone, Debug)]
pub struct Sources {
    /// The user's file.
    pub user: PathBuf,
    /// The repository's file.
    pub repository: PathBuf,
    /// Whether the user named their file with `--policy`, so that it must exist.
    named: bool,
}

impl Sources {
    /// The files that apply in `project`. `named` is the value of `--policy`.
    pub fn new(dirs: &Dirs, named: Option<&Path>, project: &Path) -> Self {
        let user = named.map_or_else(|| dirs.policy(), Path::to_owned);
        Self { user, repository: project.join(REPOSITORY_FILE), named: named.is_some() }
    }

    /// The policy, with every pattern checked.
    pub fn load(&self) -> Result<Policy> {
        let checked = |path: &Path, file: Option<PolicyFile>| {
            let file = file.unwrap_or_default();
            file.mistakes().first().map(|mistake| invalid(path, mistake)).map_or(Ok(file), Err)
        };
        let user = checked(&self.user, self.read_user()?)?;
        Ok(Policy { user, repository: checked(&self.repository, self.read_repository()?)? })
    }

    /// The policy for the guard, which must go on: a broken layer is left out, and its error returned.
    pub fn load_or_built_in(&self) -> (Policy, Vec<Error>) {
        let mut errors = Vec::new();
        let [user, repository] = [self.read_user(), self.read_repository()]
            .map(|layer| layer.map_err(|error| errors.push(error)).ok().flatten().unwrap_or_default());
        (Policy { user, repository }, errors)
    }

    /// The user's layer, if there is one.
    pub fn read_user(&self) -> Result<Option<PolicyFile>> {
        let mut file = read(&self.user)?;
        if self.named {
            let missing = || Error::invalid(&self.user, "no such policy file; `chaperon policy init` writes one");
            file.as_mut().ok_or_else(missing)?.apply_skynt_defaults();
        }
        Ok(file)
    }

    /// The repository's layer, if there is one.
    pub fn read_repository(&self) -> Result<Option<PolicyFile>> {
        read(&self.repository)
    }

    /// The log that the user's file names: `~` is the home, and a relative path starts at the file.
    pub fn audit_log(&self, dirs: &Dirs, policy: &Policy) -> Option<PathBuf> {
        let path = Path::new(policy.user.audit_log()?);
        Some(
            path.strip_prefix("~")
                .map_or_else(|_| self.user.with_file_name("").join(path), |rest| dirs.home.join(rest)),
        )
    }
}

fn read(path: &Path) -> Result<Option<PolicyFile>> {
    files::read_text(path, LIMIT)?.map(PolicyFile::parse).transpose().map_err(|mistake| invalid(path, &mistake))
}

fn invalid(path: &Path, mistake: &Mistake) -> Error {
    Error::invalid(path, format!("{mistake}; fix it, then run `chaperon policy check`"))
}
