//! A policy gateway for one MCP server on stdio.
//!
//! [`Relay`] is the protocol, as a state machine: lines and the time go in, and lines come out. It does not translate
//! between revisions, and passes on what it does not know. [`stdio::run`] connects it to pipes and a child process.

mod definition;
mod name;
mod relay;
mod rpc;
mod schema;
pub mod stdio;
mod wire;

pub use definition::RULES;
pub use name::server_name;
pub use relay::{Line, Outbox, Relay, Setup};

/// The longest message, in either direction. Screenshots and whole files stay far below it.
pub const MESSAGE_LIMIT: usize = 32 << 20;
