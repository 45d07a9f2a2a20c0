//! Helpers for Chaperon's tests.

mod captures;
mod generated;
pub mod hosts;
mod sandbox;

pub use captures::Canary;
pub use generated::assert_generated;
pub use sandbox::{Outcome, Sandbox, run};

/// A path in the repository.
pub fn repository(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("a workspace member").join(path)
}
