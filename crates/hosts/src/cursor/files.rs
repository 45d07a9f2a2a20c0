//! Where Cursor keeps its configuration, and how hooks are added to it.

use crate::files::Files;

pub(crate) static FILES: Files = Files {};
