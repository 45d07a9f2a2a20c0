//! The folders below which hosts keep their sessions.

use std::path::PathBuf;

use crate::files::{APPLICATIONS, Machine};

impl Machine {
    /// Where `variable` moves a folder, and its default place, which keeps the sessions from before the move.
    pub(crate) fn moved(&self, variable: &str, default: &str) -> Vec<PathBuf> {
        self.variable(variable).into_iter().chain([self.home.join(default)]).collect()
    }

    /// A desktop application's data folder. Every platform's is listed, so that a copied home can be scanned.
    pub(crate) fn application(&self, name: &str) -> Vec<PathBuf> {
        let moved = ["XDG_CONFIG_HOME", "APPDATA"].into_iter().filter_map(|variable| self.variable(variable));
        moved.chain(APPLICATIONS.map(|folder| self.home.join(folder))).map(|folder| folder.join(name)).collect()
    }
}
