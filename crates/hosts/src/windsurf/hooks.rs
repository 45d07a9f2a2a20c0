//! Windsurf's hook events and replies.

use crate::hooks::Hooks;

pub(crate) static HOOKS: Hooks = Hooks {};
