//! Reads JSON that may be cut off, deeply nested or badly encoded.
//!
//! Hook events and transcripts hold text that an agent chose. A validating parser rejects lone surrogates and deep
//! nesting, and keeps only the last of two equal keys; each would be a way to hide something from the guard. This
//! reader never fails, never recurses, keeps every key, and knows where each value lies in the input.
//! It is not a validator: use `serde_json` for Chaperon's own formats.

mod document;
mod escape;
mod value;

pub use document::Document;
pub use escape::{escape_at, unescape, unescape_into};
pub use value::{Kind, Value};
