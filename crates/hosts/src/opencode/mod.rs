//! OpenCode.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// OpenCode.
pub static HOST: Host = Host {
    id: "opencode",
    name: "OpenCode",
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    sessions: &sessions::SESSIONS,
};
