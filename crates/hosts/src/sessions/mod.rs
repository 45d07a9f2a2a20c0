//! Where the host stores its sessions, and how to read them.

/// Where the host stores its sessions, and how to read them.
pub struct Sessions {}
