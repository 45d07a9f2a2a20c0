//! Wires Chaperon into the hosts' configuration, checks it, and takes it out.
//!
//! Changing a file takes two steps. [`hooks`], [`servers`] and [`mode_change`] work out a [`Change`] without writing,
//! and [`Site::apply`] makes it. Edits are splices of the text that have exact inverses, so that taking Chaperon out
//! restores the bytes and still keeps what the user has changed since.

mod change;
mod document;
mod entries;
pub mod hooks;
mod invocation;
mod ledger;
mod mode;
pub mod plugins;
mod program;
pub mod servers;
mod shim;
mod site;
mod status;

pub use change::Change;
pub use mode::mode_change;
pub use program::{Program, path_text};
pub use site::Site;
pub use status::{Problem, Route, State, Status, status};
