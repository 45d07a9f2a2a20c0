//! Antigravity CLI.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// Antigravity CLI.
pub static HOST: Host = Host {
    id: "antigravity",
    name: "Antigravity CLI",
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    sessions: &sessions::SESSIONS,
};
