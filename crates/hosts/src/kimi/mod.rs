//! Kimi Code.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// Kimi Code.
pub static HOST: Host = Host {
    id: "kimi",
    name: "Kimi Code",
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    sessions: &sessions::SESSIONS,
};
