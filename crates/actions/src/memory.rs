//! What a session's earlier actions left in files.

use chaperon_model::{Redacted, Verdict};
use serde::{Deserialize, Serialize};

use crate::data::{Origin, Source};
use crate::{Data, Text};

/// The files that are remembered for what they hold.
const MOST_NOTES: usize = 96;
/// The files whose text is kept, when nothing is stored, in case a later action runs or sends them.
const MOST_UNREAD: usize = 16;

/// A session's chain state: which files hold credentials, downloads or risky scripts. It stores no file's contents
/// and no secret, and stays small however long the session is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub(crate) notes: Vec<Note>,
}

/// What is known of one file or folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Note {
    pub(crate) path: Text,
    /// Whether this is true of everything below the path too.
    pub(crate) is_tree: bool,
    /// Where it leads, if it is a link.
    pub(crate) link: Option<Text>,
    pub(crate) sources: Vec<Source>,
    /// What the rules found in it as a script.
    pub(crate) risks: Vec<Risk>,
    /// Whether it is a script too long to judge when it was written, to be read from the disk if it is run.
    pub(crate) is_long_script: bool,
    /// Its text and the literals that this comes from, until they have been analysed.
    #[serde(skip)]
    pub(crate) unread: Option<Data>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Risk {
    pub(crate) rule: Text,
    pub(crate) verdict: Verdict,
    pub(crate) title: Redacted,
    pub(crate) quote: Redacted,
}

impl Note {
    pub(crate) fn is_risky_script(&self) -> bool {
        self.is_long_script || !self.risks.is_empty()
    }

    pub(crate) fn is_marked(&self) -> bool {
        self.link.is_some() || !self.sources.is_empty() || self.is_risky_script()
    }

    fn holds_credentials(&self) -> bool {
        self.sources.iter().any(|source| matches!(source.origin, Origin::Credentials | Origin::Settings))
    }
}

impl Memory {
    /// Whether there is nothing to store.
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }

    pub(crate) fn remember(&mut self, note: Note) {
        self.notes.retain(|earlier| earlier.path != note.path);
        if !note.is_marked() && note.unread.is_none() {
            return;
        }
        self.notes.push(note);
        if self.notes.iter().filter(|note| !note.is_marked()).count() > MOST_UNREAD {
            self.forget(|note| !note.is_marked());
        } else if self.notes.len() > MOST_NOTES {
            // A flood of downloads must not push out the copy of a key.
            self.forget(|note| !note.holds_credentials());
        }
    }

    /// Forgets the oldest note that is `dispensable`, or else the oldest.
    fn forget(&mut self, dispensable: impl Fn(&Note) -> bool) {
        self.notes.remove(self.notes.iter().position(dispensable).unwrap_or(0));
    }
}
