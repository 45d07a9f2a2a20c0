//! The built-in detectors. Each is given a place that the sieve picked, and reads a bounded stretch around it.

pub(crate) mod assignment;
pub(crate) mod checksum;
pub(crate) mod command;
mod header;
mod jwt;
mod link;
mod name;
pub(crate) mod private_key;
pub(crate) mod token;
pub(crate) mod url;
mod value;
