//! Chaperon's own files, and safe reading and replacing of everyone else's.

mod dirs;
mod error;
pub mod files;
mod platform;
pub mod policy;

pub use dirs::{Dirs, project_root};
pub use error::{Error, Result};
