//! Finds and masks credentials in text.
//!
//! One vectorised pass (`sieve`) picks out long words and a few cues. The detectors (`detect`) read only around those,
//! straight from the bytes, whether or not they are escaped. What turns out to be base64, hex or percent-encoding is
//! decoded and searched again (`search`). The kinds of credential are data, in `rules/`.

mod catalog;
mod custom;
mod decode;
mod detect;
mod format;
mod grade;
mod known;
mod mask;
mod plausible;
mod redacted;
pub mod samples;
mod scanner;
mod search;
mod secret;
mod sieve;
mod text;

pub use catalog::Kind;
pub use custom::CustomRule;
pub use grade::{Confidence, Severity};
pub use known::KnownSecrets;
pub use mask::Masked;
pub use redacted::Redacted;
pub use scanner::Scanner;
pub use secret::Secret;
