//! Windsurf.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// Windsurf.
pub static HOST: Host = Host {
    id: "windsurf",
    name: "Windsurf",
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    sessions: &sessions::SESSIONS,
};
