//! Rules about MCP tools.

use chaperon_model::Verdict;
use serde::Deserialize;

/// A ready-made judgement of tools by their names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Asks before what cannot be undone.
    #[default]
    Balanced,
    /// Asks for everything but reads.
    Strict,
}

/// One `[[rules]]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolRule {
    /// A regular expression that denies a call whose arguments it matches.
    pub deny_if_args_match: Option<String>,
    /// The verdict on any other call.
    pub action: Verdict,
}

impl ToolRule {
    /// Compiles the rule, and says what is wrong with it.
    pub fn validate(&self) -> Result<(), String> {
        self.deny_if_args_match
            .iter()
            .try_for_each(|pattern| regex::Regex::new(pattern).map(drop).map_err(|error| error.to_string()))
    }
}
