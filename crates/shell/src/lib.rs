//! A bounded, linear-time parser for shell commands.
//!
//! It answers one question: which commands could this text run, with which words, pipes and redirects? So branches
//! and conditions are flattened, and nothing is rejected: text that a shell would refuse, or that is past a limit,
//! yields the commands found so far and a [`Problem`]. PowerShell and `cmd` parse to the same tree.

mod cmd;
mod cursor;
mod escape;
mod posix;
mod powershell;
mod tree;

pub use cmd::parse_cmd;
pub use cursor::{MAX_DEPTH, MAX_WORDS};
pub use escape::unescape;
pub use posix::parse;
pub use powershell::parse_powershell;
pub use tree::{Assignment, Command, Form, Part, Pipeline, Problem, Redirect, Script, Word};
