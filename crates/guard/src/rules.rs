//! The rules that only the hook applies.

use chaperon_model::{Category, Rule, Severity, Verdict};

/// The hook's own rules.
pub static RULES: &[&Rule] = &[&UNCHECKED, &TOOL_POLICY];

pub(crate) static UNCHECKED: Rule = Rule {
    id: "unchecked-event",
    category: Category::Unanalysed,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "The guard could not check all of this",
    why: "If an event that is too large, too slow to check, cut off or fatal to the guard passed, padding would be a way around every rule.",
    remedy: "Do it in smaller steps.",
};

pub(crate) static TOOL_POLICY: Rule = Rule {
    id: "tool-policy",
    category: Category::Permission,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "The policy restricts this MCP tool",
    why: "One of the policy's `[[rules]]` names the tool, and gives the verdict.",
    remedy: "Do without the tool, or ask the user to change the rule.",
};
