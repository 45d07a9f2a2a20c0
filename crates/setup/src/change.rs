//! A change to one of the user's files, and how it is made safely.

use std::fs;
use std::path::{Path, PathBuf};

use chaperon_secrets::Scanner;
use chaperon_store::{Error, Result, digest, files};

use crate::Site;
use crate::ledger::{Ledger, Notes};

/// A change to a file that has been worked out, and not yet made.
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// Its text now; none if it does not exist.
    pub(crate) before: Option<String>,
    /// Its new text; none to delete it.
    pub(crate) after: Option<String>,
    pub(crate) notes: Notes,
}

impl Change {
    /// No change to the file yet.
    pub(crate) fn start(site: &Site, path: &Path) -> Result<Self> {
        let before = read(path)?;
        Ok(Self { path: path.to_owned(), after: before.clone(), before, notes: Ledger::load(&site.dirs).notes(path) })
    }

    /// Whether the file would stay as it is.
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    pub(crate) fn text(&self) -> &str {
        self.before.as_deref().unwrap_or_default()
    }
}

/// For `map_err` on what is wrong with the text of the file at `path`.
pub(crate) fn refusal<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::invalid(path, format!("{cause}; the file was left alone, so correct it and try again"))
}

/// A file's exact text, with its byte-order mark.
pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    let not_utf8 = || Error::invalid(path, "not UTF-8 text, which the agents need; save it as UTF-8");
    let text = |bytes| String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(not_utf8);
    files::read(path, files::CONFIG_LIMIT)?.map(text).transpose()
}

impl Site {
    /// The folder that holds a copy of each changed file, from just before its last change.
    pub fn backups(&self) -> PathBuf {
        self.dirs.state.join("backups")
    }

    /// Where the copy of one file goes.
    pub fn backup(&self, change: &Change) -> PathBuf {
        let name = change.path.file_name().unwrap_or_default().to_string_lossy();
        let tag = digest([change.path.as_os_str().as_encoded_bytes()]);
        self.backups().join(format!("{}-{}", &tag[..8], name.trim_start_matches('.')))
    }

    /// Backs the file up and changes it, unless someone else has changed it meanwhile.
    ///
    /// The backup has masks for what `scanner` finds. No change takes a credential out of the file itself.
    pub fn apply(&self, change: &Change, scanner: &Scanner) -> Result<()> {
        if change.is_empty() {
            return Ok(());
        }
        let path = &change.path;
        let backup = self.backup(change);
        let mut ledger = Ledger::load(&self.dirs);
        let after = change.after.as_ref().filter(|text| !text.is_empty() || !ledger.has_created(path));
        // A backup is not kept once it has nothing to give back.
        let is_restored = match after {
            Some(text) => read(&backup).is_ok_and(|saved| saved.as_deref() == Some(&scanner.redact(text))),
            None => ledger.has_created(path),
        };
        if let Some(before) = change.before.as_ref().filter(|_| !is_restored) {
            files::replace(&backup, scanner.redact(before).as_bytes())?;
        }

        // Until the file has changed, the old notes may be needed as well as the new ones.
        ledger.set_notes(path, ledger.notes(path).into_iter().chain(change.notes.clone()).collect());
        ledger.will_create(path);
        ledger.save(&self.dirs)?;

        if read(path)? != change.before {
            return Err(Error::invalid(path, "another program has just changed it; try again"));
        }
        match after {
            Some(text) => files::replace(path, text.as_bytes())?,
            None => {
                // A link that the user made stays.
                path.canonicalize().and_then(fs::remove_file).map_err(Error::io(path))?;
                ledger.clear_away(path);
            }
        }
        if is_restored {
            fs::remove_file(&backup).and_then(|()| fs::remove_dir(self.backups())).ok();
        }
        ledger.set_notes(path, change.notes.clone());
        ledger.save(&self.dirs)
    }
}
