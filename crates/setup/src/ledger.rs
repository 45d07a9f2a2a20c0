//! What undoing an edit needs to know, and cannot tell from the edited file. It holds no value of the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use chaperon_store::{Dirs, Error, Result, files};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// What was at a place of a file before we wrote there: an empty list or table as it was spelt, or `""` for nothing.
///
/// Without a note, a container that our removal empties goes too, and anything else stays.
pub(crate) type Notes = BTreeMap<String, String>;

/// The name of a place in the [`Notes`].
pub(crate) fn pointer(keys: &[&str]) -> String {
    keys.iter().flat_map(|key| ["/", key]).collect()
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    version: u32,
    /// The files and folders that we made.
    created: BTreeSet<String>,
    notes: BTreeMap<String, Notes>,
}

impl Ledger {
    /// A lost or damaged ledger costs only exactness, and must not keep anyone from taking Chaperon out.
    pub(crate) fn load(dirs: &Dirs) -> Self {
        let bytes = files::read(&location(dirs), files::CONFIG_LIMIT).ok().flatten().unwrap_or_default();
        serde_json::from_slice(&bytes).ok().filter(|ledger: &Self| ledger.version == VERSION).unwrap_or_default()
    }

    pub(crate) fn save(&mut self, dirs: &Dirs) -> Result<()> {
        let path = location(dirs);
        if self.created.is_empty() && self.notes.is_empty() {
            fs::remove_file(&path).ok();
            return Ok(());
        }
        self.version = VERSION;
        let json = serde_json::to_vec_pretty(self).map_err(|error| Error::invalid(&path, error.to_string()))?;
        files::replace(&path, &json)
    }

    pub(crate) fn notes(&self, file: &Path) -> Notes {
        self.notes.get(&key(file)).cloned().unwrap_or_default()
    }

    pub(crate) fn files_with(&self, note: &str) -> impl Iterator<Item = &Path> {
        self.notes.iter().filter(move |(_, notes)| notes.contains_key(note)).map(|(file, _)| Path::new(file))
    }

    pub(crate) fn set_notes(&mut self, file: &Path, notes: Notes) {
        self.notes.insert(key(file), notes);
        self.notes.retain(|_, notes| !notes.is_empty());
    }

    pub(crate) fn has_created(&self, path: &Path) -> bool {
        self.created.contains(&key(path))
    }

    /// Records which of `file` and its folders are about to be made.
    pub(crate) fn will_create(&mut self, file: &Path) {
        self.created.extend(file.ancestors().take_while(|path| !path.exists()).map(key));
    }

    /// Removes the folders that were made for `file`, which is gone, as far as they are empty.
    pub(crate) fn clear_away(&mut self, file: &Path) {
        self.created.remove(&key(file));
        for folder in file.ancestors().skip(1) {
            if !self.has_created(folder) || fs::remove_dir(folder).is_err() {
                break;
            }
            self.created.remove(&key(folder));
        }
    }
}

fn location(dirs: &Dirs) -> PathBuf {
    dirs.state.join("edits.json")
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
