//! Every built-in rule in one list, for `rules`, `explain` and `policy check`.

use chaperon_model::{Category, Rule, Severity, Taxonomy, Verdict};
use chaperon_secrets::Kind;
use serde::Serialize;

/// The part of Chaperon that a rule belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Actions,
    Text,
    Vetting,
    Gateway,
    Secrets,
}

impl Group {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Actions => "Actions",
            Self::Text => "Text aimed at a model",
            Self::Vetting => "Configuration and skills",
            Self::Gateway => "MCP gateway",
            Self::Secrets => "Credentials",
        }
    }
}

#[derive(Serialize)]
pub struct Entry {
    pub id: &'static str,
    pub group: Group,
    pub category: Category,
    pub severity: Severity,
    /// None for a rule that only reports.
    pub verdict: Option<Verdict>,
    pub title: &'static str,
    pub why: &'static str,
    pub remedy: String,
    pub taxonomy: Taxonomy,
}

impl Entry {
    fn of_rule(group: Group, rule: &Rule) -> Self {
        Self {
            id: rule.id,
            group,
            category: rule.category,
            severity: rule.severity,
            verdict: Some(rule.verdict).filter(|&verdict| verdict != Verdict::Allow),
            title: rule.title,
            why: rule.why,
            remedy: rule.remedy.into(),
            taxonomy: rule.category.taxonomy(),
        }
    }

    fn of_secret(kind: &Kind) -> Self {
        Self {
            id: kind.id(),
            group: Group::Secrets,
            category: Category::Secret,
            severity: kind.severity(),
            verdict: None,
            title: kind.title(),
            why: "Whoever reads a transcript, log or request that holds it can use it.",
            remedy: format!("Revoke it: {}", kind.revoke()),
            taxonomy: Category::Secret.taxonomy(),
        }
    }

    /// Its ids in OWASP's lists, ATLAS and CWE.
    pub fn references(&self) -> String {
        let Taxonomy { owasp_llm, owasp_agentic, owasp_mcp, atlas, cwe } = self.taxonomy;
        format!("OWASP {owasp_llm}, {owasp_agentic}, {owasp_mcp}; ATLAS {atlas}; {cwe}")
    }
}

/// Every rule, by group and then by id.
pub fn entries() -> Vec<Entry> {
    let groups: [(Group, &[&Rule]); _] = [
        (Group::Actions, chaperon_actions::RULES),
        (Group::Actions, chaperon_guard::RULES),
        (Group::Text, chaperon_prose::RULES),
        (Group::Vetting, chaperon_vet::RULES),
        (Group::Gateway, chaperon_gateway::RULES),
    ];
    let rules = groups.into_iter().flat_map(|(group, rules)| rules.iter().map(move |rule| Entry::of_rule(group, rule)));
    let mut entries: Vec<_> = rules.chain(Kind::all().iter().map(Entry::of_secret)).collect();
    entries.sort_by_key(|entry| (entry.group as u8, entry.id));
    entries
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn no_two_rules_share_an_id() {
        let mut seen = HashSet::new();
        for entry in super::entries() {
            assert!(seen.insert(entry.id), "{} stands twice", entry.id);
        }
    }
}
