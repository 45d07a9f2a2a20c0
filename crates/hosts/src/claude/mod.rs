//! Claude Code.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// Claude Code.
pub static HOST: Host = Host {
    id: "claude",
    name: "Claude Code",
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    sessions: &sessions::SESSIONS,
};
