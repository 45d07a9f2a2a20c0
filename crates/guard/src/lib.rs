//! The hook: from an event to a verdict, a reply and a log record.
//!
//! [`respond`] is the whole of one call. It reads the event (`chaperon_hosts::hooks`), works out what applies
//! (`setting`), examines the action (`judge`) or the result (`results`), and turns the objection, if there is one, into
//! what the host can do and what the log says (`settle`).

mod describe;
mod fallback;
mod hook;
mod judge;
mod mentions;
mod options;
pub mod report;
mod results;
mod rules;
mod self_test;
mod setting;
mod settle;

pub use fallback::Watchdog;
pub use hook::{INPUT_LIMIT, respond};
pub use judge::{Rehearsal, rehearse};
pub use options::Options;
pub use results::{MaskedResult, mask_result};
pub use rules::RULES;
pub use self_test::{Check, self_test};
