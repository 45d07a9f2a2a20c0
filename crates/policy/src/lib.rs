//! The policy file: its format, its checks and how layers merge.

mod check;
mod file;
mod layers;
mod template;
mod tools;

pub use check::Known;
pub use file::{Allow, CommandRule, Mistake, Mode, PolicyFile};
pub use layers::Policy;
pub use template::template;
pub use tools::{Preset, ToolCall, ToolDecision, ToolRule};
