//! VS Code.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// VS Code.
pub static HOST: Host = Host {
    id: "vscode",
    name: "VS Code",
    files: &files::FILES,
    hooks: Some(&hooks::HOOKS),
    sessions: &sessions::SESSIONS,
};
