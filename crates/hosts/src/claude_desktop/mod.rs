//! Claude Desktop.

pub(crate) mod files;
pub(crate) mod sessions;

use crate::Host;

/// Claude Desktop.
pub static HOST: Host = Host {
    id: "claude-desktop",
    name: "Claude Desktop",
    files: &files::FILES,
    hooks: None,
    sessions: &sessions::SESSIONS,
};
