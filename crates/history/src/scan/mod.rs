//! One pass over a history that finds credentials, replays actions and looks for prompt injection.

mod backtest;
mod check;
mod injection;
mod ledger;
mod pass;
mod replay;
mod tally;

use std::path::Path;

use chaperon_policy::Policy;
use chaperon_secrets::Scanner;

use crate::Filter;
pub use backtest::{Backtest, RuleCount, backtest};
pub use check::{Checked, check};

/// What a scan goes by.
#[derive(Clone, Copy)]
pub struct Scan<'a> {
    /// Which sessions count.
    pub filter: &'a Filter,
    /// Finds the credentials.
    pub scanner: &'a Scanner,
    /// Judges the actions.
    pub policy: &'a Policy,
    /// The repository that the policy's second layer is from. Sessions elsewhere are judged without that layer.
    pub repository: &'a Path,
    /// The user's home.
    pub home: &'a Path,
    /// Hears, from any thread, of so many more bytes of the listed files being done.
    pub progress: &'a (dyn Fn(u64) + Sync),
    /// Asked, from any thread, before each block. What is then left unread becomes a gap.
    pub cancelled: &'a (dyn Fn() -> bool + Sync),
}
