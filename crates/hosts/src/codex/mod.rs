//! Codex CLI.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// Codex CLI.
pub static HOST: Host = Host {
    id: "codex",
    name: "Codex CLI",
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    sessions: &sessions::SESSIONS,
};
