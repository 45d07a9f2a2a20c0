//! The two ready-made policies.

use chaperon_json::Document;
use chaperon_model::Verdict;
use serde::Deserialize;

use super::effect::{Effect, described_risk, effect_of};
use super::words::Risk;
use super::{ToolCall, ToolDecision};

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

impl std::str::FromStr for Preset {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = [Self::Balanced, Self::Strict].into_iter().find(|preset| preset.name().eq_ignore_ascii_case(text));
        named.ok_or("expected `balanced` or `strict`")
    }
}

impl Preset {
    pub(crate) fn name(self) -> &'static str {
        ["balanced", "strict"][self as usize]
    }

    pub(super) fn decide(self, call: &ToolCall<'_>) -> ToolDecision {
        let named = effect_of(call.tool);
        let described = || (named == Effect::Unknown).then(|| described_risk(call.description)).flatten();
        let effect = chosen_risk(named, call.arguments).or_else(described).map_or(named, Effect::Risky);
        let (verdict, reason) = match (self, effect) {
            (_, Effect::Risky(risk)) => (Verdict::Ask, risk.reason()),
            // Servers mark plain edits as destructive, and some libraries mark every tool, so a clear name outweighs it.
            (Self::Strict, _) | (_, Effect::Unknown) if call.destructive => {
                (Verdict::Ask, "the server marks this tool as destructive")
            }
            (Self::Balanced, _) => (Verdict::Allow, "the balanced preset allows it"),
            (Self::Strict, Effect::Read | Effect::Query) => (Verdict::Allow, "the strict preset allows reads"),
            (Self::Strict, Effect::ReadSecret) => (Verdict::Ask, "this tool reads credentials"),
            (Self::Strict, _) => (Verdict::Ask, "the strict preset asks for everything but reads"),
        };
        ToolDecision { verdict, reason: reason.into() }
    }
}

/// The risk that the arguments choose, as in `manage_labels {"action": "delete"}`. For a read they are only filters.
fn chosen_risk(named: Effect, arguments: &str) -> Option<Risk> {
    if !matches!(named, Effect::Unknown | Effect::Edit | Effect::Query) {
        return None;
    }
    let document = Document::parse(arguments.as_bytes());
    document.root().entries().find_map(|(key, value)| match key.text()?.to_ascii_lowercase().as_str() {
        "action" | "method" | "operation" | "op" | "verb" | "subcommand" if named != Effect::Query => {
            // A sentence is content, not a choice.
            effect_of(&value.text().filter(|text| !text.contains(' '))?).risk()
        }
        "sql" => (named != Effect::Edit && value.exists()).then_some(Risk::Run),
        "command" | "cmd" | "script" => (named == Effect::Unknown && value.exists()).then_some(Risk::Run),
        _ => None,
    })
}
