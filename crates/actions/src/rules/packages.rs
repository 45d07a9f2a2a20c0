//! Packages that are not what they seem.

use chaperon_model::{Category, Rule, Severity, Verdict};
use chaperon_packages::{Concern, Spec};

use super::{Inquiry, Subject};

pub(super) static TYPOSQUAT: Rule = Rule {
    id: "package-typosquat",
    category: Category::Package,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "A package's name is a slip away from a popular one",
    why: "Attackers register misspelt names, and a package runs code as soon as it is installed.",
    remedy: "Check the spelling. If the name is right, the user can list it under [allow] in the policy.",
};

pub(super) static MALICIOUS: Rule = Rule {
    id: "package-malicious",
    category: Category::Package,
    severity: Severity::High,
    verdict: Verdict::Ask,
    title: "A package is known to attack its users",
    why: "It runs code as soon as it is installed.",
    remedy: "Use a release that is not affected, or another package.",
};

pub(super) static VULNERABLE: Rule = Rule {
    id: "package-vulnerable",
    category: Category::Package,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "A release has a known hole",
    why: "The hole is public, and a later release closes it.",
    remedy: "Use the fixed release.",
};

pub(super) fn install(spec: &Spec, inquiry: &mut Inquiry) {
    let name = &spec.name;
    let (rule, detail) = match spec.concern() {
        Some(Concern::Typosquat { meant }) => (&TYPOSQUAT, format!("{name}, where {meant} was probably meant")),
        Some(Concern::Malicious { why }) => (&MALICIOUS, format!("{name} {why}")),
        Some(Concern::Vulnerable { why }) => (&VULNERABLE, format!("{name} {why}")),
        None => return,
    };
    inquiry.report(rule, detail).about(Subject::Package(name.clone()));
}
