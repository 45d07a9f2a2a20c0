//! The tool definitions that each MCP server had when they were first used, and those that wait for review.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use chaperon_secrets::Redacted;
use serde::{Deserialize, Serialize};

use crate::{Dirs, Error, Result, files};

const VERSION: u32 = 1;

/// How many accepted definitions of one tool are remembered. A server may show each client its own.
const ACCEPTED_LIMIT: usize = 8;

/// The pins of one server: one name with one launch command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pins {
    version: u32,
    /// The configured name.
    pub server: Redacted,
    /// The launch command.
    pub command: Redacted,
    /// By the tool's name.
    pub tools: BTreeMap<Redacted, Pin>,
}

/// What is known about one tool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    /// The definition in force; none if the tool was held from the start.
    pub pinned: Option<Definition>,
    /// A definition that waits for the user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<Held>,
    /// The digests that the user has looked at and accepted, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<String>,
}

/// One version of a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    /// The hash of its canonical form.
    pub digest: String,
    /// Its text, laid out for a diff.
    pub text: Redacted,
}

/// A definition that the gateway keeps from the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Held {
    /// The definition.
    pub definition: Definition,
    /// Why, as a clause.
    pub reason: Redacted,
}

impl Pin {
    /// Puts the held definition in force.
    pub fn accept(&mut self) {
        let Some(Held { definition, .. }) = self.held.take() else { return };
        self.accepted.push(definition.digest.clone());
        self.accepted.drain(..self.accepted.len().saturating_sub(ACCEPTED_LIMIT));
        self.pinned = Some(definition);
    }
}

impl Pins {
    /// A server that has not been seen yet.
    pub fn new(server: Redacted, command: Redacted) -> Self {
        Self { version: VERSION, server, command, tools: BTreeMap::new() }
    }

    /// What is stored for this server now.
    pub fn reload(&self, dirs: &Dirs) -> Result<Self> {
        Ok(read(&self.path(dirs))?.unwrap_or_else(|| Self::new(self.server.clone(), self.command.clone())))
    }

    /// The pins of every server, by name, and the files that could not be read.
    pub fn load_all(dirs: &Dirs) -> (Vec<Self>, Vec<Error>) {
        let folder = folder(dirs);
        let entries = match fs::read_dir(&folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == ErrorKind::NotFound => return Default::default(),
            Err(error) => return (Vec::new(), vec![Error::io(&folder)(error)]),
        };
        let paths =
            entries.flatten().map(|entry| entry.path()).filter(|path| path.extension() == Some("json".as_ref()));
        let mut errors = Vec::new();
        let mut all: Vec<_> = paths.filter_map(|path| read(&path).map_err(|error| errors.push(error)).ok()?).collect();
        all.sort_by(|a, b| (&a.server, &a.command).cmp(&(&b.server, &b.command)));
        (all, errors)
    }

    /// Stores the pins.
    pub fn save(&self, dirs: &Dirs) -> Result<()> {
        files::replace(&self.path(dirs), &serde_json::to_vec(self).expect("pins are plain data"))
    }

    /// Removes the pins, so that the next definitions are a first use again.
    pub fn forget(&self, dirs: &Dirs) -> Result<()> {
        let path = self.path(dirs);
        fs::remove_file(&path).map_err(Error::io(&path))
    }

    /// The tools that wait for the user.
    pub fn held(&self) -> impl Iterator<Item = (&Redacted, &Pin, &Held)> {
        self.tools.iter().filter_map(|(name, pin)| Some((name, pin, pin.held.as_ref()?)))
    }

    fn path(&self, dirs: &Dirs) -> PathBuf {
        folder(dirs).join(chaperon_model::fingerprint(&self.server, &self.command)).with_extension("json")
    }
}

fn folder(dirs: &Dirs) -> PathBuf {
    dirs.state.join("pins")
}

fn read(path: &Path) -> Result<Option<Pins>> {
    let Some(bytes) = files::read(path, files::CONFIG_LIMIT)? else { return Ok(None) };
    let cause = match serde_json::from_slice::<Pins>(&bytes) {
        Ok(pins) if pins.version <= VERSION => return Ok(Some(pins)),
        Ok(pins) => format!("format version {} needs a newer Chaperon", pins.version),
        Err(error) => format!("damaged at line {}, column {}", error.line(), error.column()),
    };
    Err(Error::invalid(path, format!("{cause}; delete the file to pin this server's tools afresh")))
}
