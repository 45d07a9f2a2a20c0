//! Reads, scans and scrubs the sessions that hosts store.
//!
//! [`discover`] lists the files, and a [`Reader`] cuts one into [`Record`]s. What a record means is the business of
//! its host, in `chaperon_hosts::sessions`.

mod discover;
mod filter;
mod reader;
pub mod recall;
mod recognise;
mod scan;
pub mod scrub;
mod workers;

pub use chaperon_hosts::files::Machine;
pub use chaperon_hosts::sessions::{Entry, Format, Kind, Role, Timeline, Tokens};
pub use discover::{Listing, StoreFile, discover, discover_paths};
pub use filter::Filter;
pub use reader::{Block, Container, Reader, Record, Row, database};
pub use scan::{Backtest, Checked, RuleCount, Scan, backtest, check};
