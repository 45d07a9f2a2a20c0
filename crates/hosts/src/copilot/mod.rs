//! Copilot CLI.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// Copilot CLI.
pub static HOST: Host = Host {
    id: "copilot",
    name: "Copilot CLI",
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    sessions: &sessions::SESSIONS,
};
