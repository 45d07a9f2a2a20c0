//! The host's hook events and replies.

/// The host's hook events and replies.
pub struct Hooks {}
