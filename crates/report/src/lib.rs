//! Renders findings as text, JSON, SARIF, NDJSON, HTML and Markdown.
//!
//! Every format takes an [`Assessment`]: one scan for `check`, `vet` and `skills`, and all three for `assess`.

mod assessment;
pub mod ecs;
mod exposure;
pub mod json;
pub mod layout;
mod page;
pub mod sarif;
pub mod text;
pub mod words;

pub use assessment::{Assessment, GuardState, Machine, Protection, Scan, Subject};
pub use page::{html, markdown};
