//! Where the host keeps its configuration, and how hooks are added to it.

/// Where the host keeps its configuration, and how hooks are added to it.
pub struct Files {}
