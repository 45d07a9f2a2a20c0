//! Renders findings as text, JSON, SARIF, NDJSON, HTML and Markdown.
//!
//! Every format takes an [`Assessment`]: one scan for `check`, `vet` and `skills`, and all three for `assess`.

mod assessment;
pub mod demo;
pub mod ecs;
mod exposure;
pub mod json;
pub mod layout;
mod page;
pub mod sarif;
pub mod table;
pub mod text;
pub mod words;

pub use assessment::{Assessment, GuardState, Machine, Protection, Scan, Scope, Subject};
pub use page::{html, markdown};
