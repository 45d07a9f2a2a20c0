//! Works out what an action does, and judges it.
//!
//! An [`Action`](chaperon_model::Action) is lowered into [`Effect`]s by following its data: `lower` walks tool calls
//! and shell syntax, `programs` knows what each program does with its arguments, and `code` does the same for
//! Python, JavaScript and their kin. The `rules` then look at effects alone, never at the text.

mod code;
mod context;
mod data;
mod describe;
mod effect;
mod engine;
mod judgement;
mod knowledge;
mod lower;
mod memory;
mod path;
mod programs;
mod rules;
mod sql;
mod words;

pub use code::Language;
pub use context::Context;
pub use data::{Data, Text};
pub use effect::{Act, Change, Effect, Hazard};
pub use engine::{Engine, Quotes};
pub use judgement::{Judgement, Ruling};
pub use knowledge::vendors::is_loopback;
pub use memory::Memory;
pub use path::Target;
pub use rules::{RULES, UNANALYSED};
