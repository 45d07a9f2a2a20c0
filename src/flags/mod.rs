//! Flags that several commands share.

pub mod filter;
pub mod listing;
pub mod output;
pub mod recall;
