//! The actions, findings and rules that every part of Chaperon shares. Nothing here does I/O.

mod action;
mod finding;
mod rule;
mod secret;
mod text;

pub use action::{Action, Dialect, Replacement};
pub use chaperon_secrets::{Confidence, Redacted, Severity};
pub use finding::{Coverage, Finding, Gap, Location, Report, Route, fingerprint};
pub use rule::{Category, Rule, Taxonomy, Verdict};
pub use text::{printable, printable_lines};
