//! Where each host stores its sessions, and what their records mean. Nothing here reads a file.

mod entry;
mod layout;
mod places;
mod running;
mod timeline;

use std::path::{Path, PathBuf};

use chaperon_json::Value;
use chaperon_model::Route;

use crate::files::Machine;

pub use entry::{Entry, Kind, Tokens};
pub use layout::Layout;
pub use running::{Announcement, announcement_folders};
pub(crate) use timeline::Sink;
pub use timeline::{Timeline, parse_time};

/// Where a host stores its sessions.
pub struct Sessions {
    /// The folders to look in, on every platform. None need exist.
    pub stores: fn(&Machine) -> Vec<Store>,
}

/// A folder of a host, and the kinds of file in it that hold session content. The first kind that matches counts.
pub struct Store {
    /// Every place where the folder may be.
    pub roots: Vec<PathBuf>,
    /// What is in it.
    pub layouts: Vec<Layout>,
}

/// How a file is divided into records.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    /// One JSON record a line.
    Lines(&'static Shape),
    /// One JSON value.
    Document(&'static Shape),
    /// Plain text.
    Text,
    /// SQLite, with the tables whose meaning is known.
    Database(fn() -> Vec<Table>),
    /// Encrypted with a key that only the host has.
    Encrypted,
    /// Not documented: the contents decide.
    Unknown,
}

/// What a file is to its session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The conversation.
    Transcript,
    /// The conversation of a subagent.
    Subagent,
    /// A copy or an attachment, and how its contents got there unless a record says otherwise.
    Side(Route),
}

/// One kind of JSON record.
#[derive(Debug)]
pub struct Shape {
    pub(crate) read: fn(Value<'_>, &mut Sink<'_>),
    /// Space-separated byte strings, one of which is in every record that calls a tool, and in every record that
    /// names a session or directory on behalf of later ones. A scan parses only those. None if no record does.
    pub markers: Option<&'static str>,
    /// Whether the host writes an entry again, under the same id, as it changes.
    pub repeats: bool,
}

impl Shape {
    pub(crate) const fn new(read: fn(Value<'_>, &mut Sink<'_>)) -> Self {
        Self { read, markers: None, repeats: false }
    }

    pub(crate) const fn marked(self, markers: &'static str) -> Self {
        Self { markers: Some(markers), ..self }
    }

    pub(crate) const fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }
}

/// JSON that holds no conversation, or one that is not understood.
pub static ANY_JSON: Shape = Shape::new(|_, _| ());

/// Some rows of a table. Every text and blob in them is scanned; the strings below are SQL.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    /// The table's name.
    pub name: &'static str,
    /// The condition that selects the rows.
    pub rows: &'static str,
    /// A row's session id.
    pub session: &'static str,
    /// The session's directory.
    pub project: &'static str,
    /// When the row was written.
    pub time: &'static str,
    /// What `shape` needs to know of the row, such as who speaks in it.
    pub tag: &'static str,
    /// The column that holds a JSON record, and its shape.
    pub record: Option<(&'static str, &'static Shape)>,
    /// How the contents got there, unless the record says otherwise.
    pub route: Route,
    /// Whether the host may write the contents back into the user's project.
    pub restored: bool,
}

impl Table {
    /// Every row of a table, with nothing known of it.
    pub const fn named(name: &'static str) -> Self {
        let (session, project, time, tag) = ("NULL", "NULL", "NULL", "NULL");
        Self { name, rows: "1", session, project, time, tag, record: None, route: Route::Stored, restored: false }
    }
}

/// Where to learn the directory of a session whose records do not name it.
pub enum Project {
    /// The file's path spells it.
    Named(String),
    /// Another file names it.
    Listed {
        /// That file.
        file: PathBuf,
        /// Turns its text into pairs of session id and directory. An empty id stands for every session.
        read: fn(&str) -> Vec<(String, String)>,
    },
}

/// Finds a [`Project`] from a store's root and the segments of a file's path below it.
pub type FindProject = fn(&Path, &[&str]) -> Option<Project>;

/// The path that a `file:` URL names. Anything else is returned as it is.
pub(crate) fn path_of_url(text: &str) -> std::borrow::Cow<'_, str> {
    let Some(path) = text.strip_prefix("file://") else { return text.into() };
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    if path.get(2..3) == Some(":") { path[1..].to_owned().into() } else { path }
}

/// A string that needs no decoding, such as a record's type, for use in a `match`.
pub(crate) fn word(value: Value<'_>) -> &[u8] {
    value.escaped().unwrap_or_default()
}
