//! The result of judging an action.

use std::ops::Range;

use chaperon_model::{Finding, Redacted, Verdict};

/// One finding and what it means for the action.
#[derive(Clone, Debug)]
pub struct Ruling {
    /// What was found. It has no location.
    pub finding: Finding,
    /// The verdict after the policy. `Allow` if the policy excuses it or the rule only reports.
    pub verdict: Verdict,
    /// Where it stands in the command or source text. Empty for other actions.
    pub span: Range<usize>,
    /// What the agent and the user are told.
    pub reason: Redacted,
}

/// Everything that the rules have to say about one action.
#[derive(Clone, Debug, Default)]
pub struct Judgement {
    /// Strictest first. Remove those that a baseline accepts, and the verdict and reason follow.
    pub rulings: Vec<Ruling>,
}

impl Judgement {
    /// The strictest verdict of any finding.
    pub fn verdict(&self) -> Verdict {
        self.rulings.first().map_or(Verdict::Allow, |ruling| ruling.verdict)
    }

    /// Names the rule, quotes the offending part and offers the safer way. Empty if the action is allowed.
    pub fn reason(&self) -> Redacted {
        let objection = self.rulings.first().filter(|ruling| ruling.verdict != Verdict::Allow);
        objection.map(|ruling| ruling.reason.clone()).unwrap_or_default()
    }
}
