//! Grok Build CLI.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// Grok Build CLI.
pub static HOST: Host = Host {
    id: "grok",
    name: "Grok Build CLI",
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    sessions: &sessions::SESSIONS,
};
