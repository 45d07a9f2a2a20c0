//! `chaperon run`, `pins` and `mcp`, through real pipes and with real peers.
#![cfg(unix)]

mod consent;
mod decisions;
mod lifecycle;
mod mixes;
mod peers;
mod pins;
mod protocol;
mod results;
mod server;
mod session;
