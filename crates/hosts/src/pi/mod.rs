//! Pi.

pub(crate) mod files;
pub(crate) mod hooks;
pub(crate) mod sessions;

use crate::Host;

/// Pi.
pub static HOST: Host =
    Host { id: "pi", name: "Pi", files: &files::FILES, hooks: Some(&hooks::HOOKS), sessions: &sessions::SESSIONS };
