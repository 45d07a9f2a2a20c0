//! The hook, `approve`, `log` and `baseline`, through the binary.

mod approve;
mod baseline;
mod captures;
mod contracts;
mod log;
mod masks;
mod real_hosts;
mod robustness;
mod support;
mod verdicts;
