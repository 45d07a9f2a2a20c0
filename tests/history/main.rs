//! `check` and `guard backtest`, through the binary.

mod attacks;
mod backtest;
mod captures;
mod credentials;
mod databases;
mod limits;
mod stores;
mod support;
