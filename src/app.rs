//! What every command starts from.

use std::path::{Path, PathBuf};

use anyhow::Context;
use chaperon_policy::Policy;
use chaperon_setup::Site;
use chaperon_store::policy::Sources;
use chaperon_store::{Dirs, project_root};

#[derive(Clone)]
pub struct App {
    pub dirs: Dirs,
    pub cwd: PathBuf,
    /// The repository that `cwd` is in, or else `cwd`.
    pub project: PathBuf,
    /// The value of `--policy`.
    pub named_policy: Option<PathBuf>,
}

impl App {
    pub fn new(named_policy: Option<&Path>) -> anyhow::Result<Self> {
        let dirs = Dirs::from_env()?;
        let cwd = std::env::current_dir().context("cannot find the current folder; change to one that exists")?;
        let project = project_root(&cwd, &dirs.home).to_owned();
        Ok(Self { named_policy: named_policy.map(|path| cwd.join(path)), dirs, cwd, project })
    }

    /// Where the hosts' configuration is.
    pub fn site(&self) -> Site {
        Site::new(&self.dirs, &self.project, &self.cwd)
    }

    pub fn policy_sources(&self) -> Sources {
        Sources::new(&self.dirs, self.named_policy.as_deref(), &self.project)
    }

    /// Reads the policy in force here.
    pub fn policy(&self) -> anyhow::Result<Policy> {
        Ok(self.policy_sources().load()?)
    }
}
