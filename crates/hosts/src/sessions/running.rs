//! How a host that keeps no file open says that a session is running.

use std::path::PathBuf;

use chaperon_json::Document;

use crate::files::Machine;
use crate::{Host, claude};

/// The folders in which a host keeps one JSON file for each of its processes.
pub fn announcement_folders(machine: &Machine) -> impl Iterator<Item = (&'static Host, PathBuf)> {
    claude::sessions::roots(machine).into_iter().map(|root| (&claude::HOST, root.join("sessions")))
}

/// What such a file says. It outlasts a process that was killed.
#[derive(Debug)]
pub struct Announcement {
    /// The id of the process.
    pub process: u32,
    /// The id of its session.
    pub session: String,
}

impl Announcement {
    /// None if `json` is something else.
    pub fn parse(json: &[u8]) -> Option<Self> {
        let document = Document::parse(json);
        let root = document.root();
        Some(Self { process: root.get("pid").scalar()?, session: root.get("sessionId").text()?.into_owned() })
    }
}
