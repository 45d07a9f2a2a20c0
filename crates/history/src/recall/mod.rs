//! Lists, shows, searches and counts past sessions. Everything that comes out is masked.

mod cache;
mod events;
mod masker;
mod message;
mod needle;
mod read;
mod search;
mod sessions;
mod show;
mod stats;

use chaperon_secrets::Scanner;

pub use cache::Cache;
pub use events::Counts;
pub use message::{Message, Speaker};
pub use search::{Hit, Line, Matches, Query};
pub use sessions::{Session, Sessions, Titles};
pub use show::{Conversation, Said, View};
pub use stats::{Group, Grouping, Stats};

use crate::{Filter, Machine, StoreFile, Timeline};

/// A machine's history, or the part of it that a filter leaves.
#[derive(Clone, Copy)]
pub struct Recall<'a> {
    /// Where the sessions are.
    pub machine: &'a Machine,
    /// Which of them count.
    pub filter: &'a Filter,
    /// Finds what must be masked.
    pub scanner: &'a Scanner,
    /// Spares scanning what has not changed. Without one, nothing is written.
    pub cache: Option<&'a Cache>,
    /// Asked, from any thread, before each block that is read.
    pub cancelled: &'a (dyn Fn() -> bool + Sync),
}

/// The part of a long list that is wanted. The default is all of it.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// How many items to skip.
    pub offset: usize,
    /// How many to give at most.
    pub limit: usize,
}

impl Default for Window {
    fn default() -> Self {
        Self { offset: 0, limit: usize::MAX }
    }
}

impl Window {
    fn of<T>(self, items: Vec<T>) -> Vec<T> {
        items.into_iter().skip(self.offset).take(self.limit).collect()
    }
}

/// Why there is no answer. A file that cannot be read is not one of these: it is a gap in the answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller lost interest.
    #[error("cancelled")]
    Cancelled,
    /// The query cannot be searched for.
    #[error("{0}")]
    Pattern(String),
    /// No session has this id.
    #[error("no session has the id `{0}`; `chaperon sessions` lists them")]
    NoSession(String),
    /// Several ids start this way. A few of them are given.
    #[error("several sessions match, such as {}; give more of the id, or --agent", .0.join(" and "))]
    Ambiguous(Vec<String>),
}

impl Recall<'_> {
    /// Whether the filter leaves the entry that `timeline` is at.
    fn wants(&self, file: &StoreFile, timeline: &Timeline) -> bool {
        self.filter.has_time(timeline.time.unwrap_or(file.modified))
            && self.filter.has_session(&timeline.session)
            && self.filter.has_project(&timeline.project)
    }
}
