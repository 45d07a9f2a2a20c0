//! Remembers which blocks of which files hold secrets, so that the others need not be scanned again.
//!
//! It holds hashes of file names and numbers of blocks: no secret, and nothing derived from one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chaperon_policy::Policy;
use chaperon_store::{Dirs, files};
use serde::{Deserialize, Serialize};

use super::message::hash;
use crate::StoreFile;

/// The name carries the version of the format.
const FILE: &str = "recall-cache-v1.json";

/// Where recall keeps its notes. Losing them only costs time.
#[derive(Debug)]
pub struct Cache {
    path: PathBuf,
    /// Changes with the program and with the user's rules, either of which may find other secrets.
    rules: u64,
}

/// The numbers of the blocks with secrets, by [`version`] of a file.
pub(super) type Notes = BTreeMap<u64, Vec<u32>>;

#[derive(Serialize, Deserialize)]
struct Stored<N> {
    rules: u64,
    notes: N,
}

/// Names a file as it is now.
pub(super) fn version(file: &StoreFile) -> u64 {
    hash((file.path.as_os_str(), file.size, file.modified))
}

impl Cache {
    /// The cache for a scanner that has the rules of `policy`.
    pub fn new(dirs: &Dirs, policy: &Policy) -> Self {
        let program = std::env::current_exe().and_then(std::fs::metadata).ok();
        let program = program.map(|file| (file.len(), file.modified().ok()));
        let custom = Vec::from_iter(policy.secrets().map(|rule| (&rule.pattern, &rule.keywords, rule.severity)));
        Self { path: dirs.state.join(FILE), rules: hash((env!("CARGO_PKG_VERSION"), program, custom)) }
    }

    pub(super) fn load(&self) -> Notes {
        let bytes = files::read(&self.path, files::CONFIG_LIMIT).ok().flatten().unwrap_or_default();
        let stored = serde_json::from_slice::<Stored<Notes>>(&bytes).ok();
        stored.filter(|stored| stored.rules == self.rules).map(|stored| stored.notes).unwrap_or_default()
    }

    pub(super) fn save(&self, notes: &Notes) {
        if let Ok(bytes) = serde_json::to_vec(&Stored { rules: self.rules, notes }) {
            // Recall works all the same in a home that cannot be written.
            files::replace(&self.path, &bytes).ok();
        }
    }
}
