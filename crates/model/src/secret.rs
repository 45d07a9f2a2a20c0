//! A secret as a finding.

use chaperon_secrets::{Scanner, Secret};

use crate::{Category, Finding};

impl Finding {
    /// The finding for `secret`, with no location yet. Every copy of one secret has the same fingerprint.
    pub fn from_secret(scanner: &Scanner, secret: &Secret) -> Self {
        Self {
            rule: secret.rule.clone(),
            category: Category::Secret,
            severity: secret.severity,
            confidence: secret.confidence,
            title: secret.title.clone(),
            remedy: scanner.redact(&format!("Revoke or change it at {}.", secret.revoke)),
            fingerprint: scanner.fingerprint(secret),
            preview: scanner.preview(secret),
            chain: Vec::new(),
            locations: Vec::new(),
            occurrences: 1,
        }
    }
}
