//! Chaperon's own files, and safe reading and replacing of everyone else's.

pub mod activity;
pub mod approvals;
pub mod baseline;
mod dirs;
mod error;
pub mod files;
mod locked;
pub mod log;
pub mod pins;
mod platform;
pub mod policy;
mod scanner;
pub mod session;

pub use dirs::{Dirs, project_root};
pub use error::{Error, Result};
pub use locked::digest;
pub use platform::{exposed_mode, process};
pub use scanner::scanner;
