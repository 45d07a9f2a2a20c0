//! Where Pi stores its sessions, and how to read them.

use crate::sessions::Sessions;

pub(crate) static SESSIONS: Sessions = Sessions {};
