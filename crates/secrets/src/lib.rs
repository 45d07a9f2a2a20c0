//! Finds and masks credentials in text.

mod custom;
mod grade;
mod redacted;

pub use custom::CustomRule;
pub use grade::{Confidence, Severity};
pub use redacted::Redacted;
