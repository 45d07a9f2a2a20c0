//! Prompt injection in what tools returned.

use chaperon_model::Finding;
use chaperon_prose::Surface;
use chaperon_secrets::{KnownSecrets, Scanner};

const PREVIEW_LENGTH: usize = 200;

/// The passages of `text` that try to steer the model, each with its offset.
pub(super) fn find(scanner: &Scanner, text: &str) -> Vec<(usize, Finding)> {
    let hits = chaperon_prose::scan(text, Surface::ToolResult);
    if hits.is_empty() {
        return Vec::new();
    }
    let secrets = scanner.find(text.as_bytes());
    let known = KnownSecrets::new(&secrets);
    let findings = hits.into_iter().map(|mut hit| {
        // A passage that ends inside a secret would show the half that is no longer recognised.
        for secret in &secrets {
            if secret.span.start < hit.span.end && hit.span.start < secret.span.end {
                let start = text.floor_char_boundary(hit.span.start.min(secret.span.start));
                hit.span = start..text.ceil_char_boundary(hit.span.end.max(secret.span.end));
            }
        }
        let preview = scanner.redact_with(&known, hit.excerpt(text)).clip(PREVIEW_LENGTH);
        (hit.span.start, Finding { severity: hit.severity, ..Finding::new(hit.rule, preview) })
    });
    findings.collect()
}
