//! Gemini CLI.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// Gemini CLI.
pub static HOST: Host = Host {
    id: "gemini",
    name: "Gemini CLI",
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    sessions: &sessions::SESSIONS,
};
