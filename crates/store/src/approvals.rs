//! Actions that wait for `chaperon approve`, because their host or client could not ask.
//!
//! Each has a file of its own, found from the action, so that the guard never lists the folder.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use chaperon_model::Redacted;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::locked::{Locked, sweep};
use crate::{Dirs, Error, Result, digest};

/// How long an action can be approved after it was last held.
pub const HOLD_LIFETIME: Duration = Duration::from_secs(60 * 60);

/// How long an approval waits for the action to be tried again.
pub const APPROVAL_LIFETIME: Duration = Duration::from_secs(10 * 60);

/// All that the person who approves is shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// Who wants to act: a host's name, or an MCP server's.
    pub origin: Redacted,
    /// Where.
    pub directory: Redacted,
    /// The whole action, never cut short.
    pub action: Redacted,
    /// Why it was held.
    pub reason: Redacted,
}

/// An action that was held.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Held {
    /// What `chaperon approve` takes. It is random.
    pub id: String,
    /// What is asked for.
    pub request: Request,
    /// When it was last held, approved or used.
    pub since: Timestamp,
    status: Status,
    /// Ties the approval to the unmasked action.
    exact: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Waiting,
    Approved,
    Used { by: Option<String> },
}

/// A call that more than one hook may see.
#[derive(Clone, Debug)]
pub struct Sighting {
    /// The same for every hook that sees the call.
    pub call: String,
    /// How long after the first hook another may follow.
    pub within: Duration,
}

/// Whether an action may run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It was approved, and the approval is now used up.
    Approved,
    /// It waits under this id.
    Held(String),
}

/// The actions that wait for approval.
#[derive(Clone, Debug)]
pub struct Approvals {
    folder: PathBuf,
}

impl Approvals {
    /// The user's approvals. Nothing is read yet.
    pub fn new(dirs: &Dirs) -> Self {
        Self { folder: dirs.state.join("approvals") }
    }

    /// Uses up the approval of an action, if there is one. `exact` is the action unmasked; only a digest of it is kept.
    ///
    /// Other hooks that see the same call may use the same approval. Without a `sighting` it works strictly once.
    pub fn take(&self, request: &Request, exact: &[u8], sighting: Option<&Sighting>) -> Result<bool> {
        let Some(mut file) = Locked::open(&self.path(request))? else { return Ok(false) };
        read_exact(&mut file, exact)?.map_or(Ok(false), |mut held| held.take(&mut file, sighting))
    }

    /// Like [`take`](Self::take), but holds the action if it is not approved. It keeps its id while it waits.
    pub fn take_or_hold(&self, request: &Request, exact: &[u8], sighting: Option<&Sighting>) -> Result<Standing> {
        sweep(&self.folder, HOLD_LIFETIME);
        let path = self.path(request);
        let mut file = Locked::create(&path)?;
        let mut known = read_exact(&mut file, exact)?;
        if known.as_mut().map_or(Ok(false), |held| held.take(&mut file, sighting))? {
            return Ok(Standing::Approved);
        }
        let id = match known.filter(|held| held.status == Status::Waiting) {
            Some(held) => held.id,
            None => random_id().map_err(Error::io(&path))?,
        };
        let exact = digest([id.as_bytes(), exact]);
        let held = Held { id, request: request.clone(), since: Timestamp::now(), status: Status::Waiting, exact };
        file.write(&held)?;
        Ok(Standing::Held(held.id))
    }

    /// The actions that can be approved, newest first.
    pub fn waiting(&self) -> Result<Vec<Held>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listed => listed.map_err(Error::io(&self.folder))?,
        };
        let mut waiting = Vec::new();
        for entry in entries {
            let Some(mut file) = Locked::open(&entry.map_err(Error::io(&self.folder))?.path())? else { continue };
            waiting.extend(file.read::<Held>(HOLD_LIFETIME)?.filter(Held::is_waiting));
        }
        waiting.sort_by_key(|held| std::cmp::Reverse(held.since));
        Ok(waiting)
    }

    /// Approves the action that was `shown`. False if it no longer waits.
    pub fn approve(&self, shown: &Held) -> Result<bool> {
        let Some(mut file) = Locked::open(&self.path(&shown.request))? else { return Ok(false) };
        let held = file.read::<Held>(HOLD_LIFETIME)?.filter(|held| held.is_waiting() && held.id == shown.id);
        let Some(held) = held else { return Ok(false) };
        file.write(&Held { status: Status::Approved, since: Timestamp::now(), ..held })?;
        Ok(true)
    }

    fn path(&self, Request { origin, directory, action, reason }: &Request) -> PathBuf {
        self.folder.join(digest([origin, directory, action, reason].map(|part| part.as_bytes())))
    }
}

impl Held {
    fn is_waiting(&self) -> bool {
        self.status == Status::Waiting && self.is_younger(HOLD_LIFETIME)
    }

    fn is_younger(&self, age: Duration) -> bool {
        Timestamp::now().duration_since(self.since).unsigned_abs() < age
    }

    fn take(&mut self, file: &mut Locked, sighting: Option<&Sighting>) -> Result<bool> {
        match (&self.status, sighting) {
            (Status::Approved, _) if self.is_younger(APPROVAL_LIFETIME) => {
                self.status = Status::Used { by: sighting.map(|sighting| sighting.call.clone()) };
                self.since = Timestamp::now();
                file.write(self).map(|()| true)
            }
            (Status::Used { by: Some(call) }, Some(again)) => Ok(*call == again.call && self.is_younger(again.within)),
            _ => Ok(false),
        }
    }
}

/// Two actions that differ only in a secret look alike when masked, and so share a file.
fn read_exact(file: &mut Locked, exact: &[u8]) -> Result<Option<Held>> {
    Ok(file.read::<Held>(HOLD_LIFETIME)?.filter(|held| held.exact == digest([held.id.as_bytes(), exact])))
}

fn random_id() -> io::Result<String> {
    let mut bytes = [0; 6];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}
