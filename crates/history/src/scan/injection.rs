//! Prompt injection in what tools returned.

use chaperon_json::{Document, Value};
use chaperon_model::Finding;
use chaperon_prose::{Hit, Surface};
use chaperon_secrets::{KnownSecrets, Scanner};

/// How many times JSON inside a JSON string is decoded.
const NESTED_JSON: usize = 3;
const PREVIEW_LENGTH: usize = 200;
/// Hits that are at most this many bytes apart are one attempt.
const PASSAGE_GAP: usize = 200;

/// The passages of a JSON string that try to steer the model. Tools often return JSON as text, which is read too.
pub(super) fn find_in_string(scanner: &Scanner, string: Value<'_>) -> Vec<Finding> {
    find_nested(scanner, string, NESTED_JSON)
}

fn find_nested(scanner: &Scanner, string: Value<'_>, layers: usize) -> Vec<Finding> {
    if !string.escaped().is_some_and(chaperon_prose::may_inject) {
        return Vec::new();
    }
    let text = string.text().unwrap_or_default();
    let inner = (layers > 0 && text.starts_with(['{', '['])).then(|| Document::parse(text.as_bytes()));
    match inner.filter(Document::is_complete) {
        Some(inner) => inner.root().descendants().flat_map(|value| find_nested(scanner, value, layers - 1)).collect(),
        None => find(scanner, &text).into_iter().map(|(_, finding)| finding).collect(),
    }
}

/// The passages of `text` that try to steer the model, each with its offset.
pub(super) fn find(scanner: &Scanner, text: &str) -> Vec<(usize, Finding)> {
    let hits = worst_of_each_passage(chaperon_prose::scan(text, Surface::ToolResult));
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

fn worst_of_each_passage(hits: Vec<Hit>) -> Vec<Hit> {
    let passages = hits.chunk_by(|hit, next| next.span.start <= hit.span.end + PASSAGE_GAP);
    passages.filter_map(|passage| passage.iter().rev().max_by_key(|hit| hit.severity).cloned()).collect()
}
