//! Keeps the secrets in a tool's result, or in a file attached to a prompt, from the model.

use std::collections::HashSet;

use chaperon_hosts::hooks::Exchange;
use chaperon_json::Value;
use chaperon_model::{Finding, Redacted, Verdict};
use chaperon_policy::Policy;
use chaperon_secrets::{KnownSecrets, Scanner, Secret};

use crate::mentions;
use crate::setting::Setting;
use crate::settle::{Objection, accept_hint};

/// A result with masks in place of its secrets.
#[derive(Debug)]
pub struct MaskedResult {
    /// The result, of the same shape.
    pub json: String,
    /// The most severe of the secrets.
    pub finding: Finding,
    /// What the model is told about the masks.
    pub note: Redacted,
}

/// Masks the secrets in a result, if it has any. `accepts` says whether the baseline holds a fingerprint.
pub fn mask_result(
    json: &str,
    policy: &Policy,
    scanner: &Scanner,
    accepts: &dyn Fn(&str) -> bool,
) -> Option<MaskedResult> {
    if !policy.masks_results() {
        return None;
    }
    let masked = scanner.mask_json_where(json, &|secret| is_hidden(secret, policy, scanner, accepts))?;
    let (finding, names) = worst(scanner, &masked.secrets)?;
    let note = format!(
        "Chaperon replaced credentials in this result ({names}) with REDACTED masks. The tool ran normally and the \
         real values are still in place. Carry on without them: do not try to reveal them, and never write a mask \
         into a file."
    );
    Some(MaskedResult { json: masked.text, finding, note: scanner.redact(&note) })
}

pub(crate) fn mask(result: Value<'_>, setting: &Setting<'_>) -> Option<Objection> {
    // `from_utf8` has a fast path for ASCII that the lossy form lacks.
    let json = std::str::from_utf8(result.raw()).map_or_else(|_| String::from_utf8_lossy(result.raw()), Into::into);
    let masked = mask_result(&json, &setting.policy, &setting.scanner, &|fingerprint| setting.accepts(fingerprint))?;
    Some(Objection { replacement: Some(masked.json), ..Objection::new(Verdict::Deny, masked.finding, masked.note) })
}

/// An objection to results that are about to be sent with a secret in them, which happens when a tool fails.
pub(crate) fn last_look(exchanges: &[Exchange<'_>], setting: &Setting<'_>) -> Option<Objection> {
    let scanner = &setting.scanner;
    let secrets = exchanges.iter().filter(|_| setting.policy.masks_results()).flat_map(|exchange| {
        let mut secrets = hidden(scanner.find_in_json(exchange.output.raw()), setting);
        if !secrets.is_empty() {
            // An error often quotes the call, and what the model wrote it knows already.
            let quoted = KnownSecrets::new(&secrets).find(exchange.input.raw());
            let quoted: HashSet<_> = quoted.iter().map(|secret| scanner.fingerprint(secret)).collect();
            secrets.retain(|secret| !quoted.contains(&scanner.fingerprint(secret)));
        }
        secrets
    });
    let (finding, names) = worst(scanner, &secrets.collect::<Vec<_>>())?;
    let reason = format!(
        "Chaperon [{}] ended the turn: a tool printed credentials ({names}) in output that cannot be masked, such as \
         a failed command's. The model has not received them, but will with your next message.\nUse /rewind or \
         /clear first. {}",
        finding.rule,
        accept_hint(&finding)
    );
    Some(Objection::new(Verdict::Deny, finding, scanner.redact(&reason)))
}

/// An objection to a prompt that names, with `@`, a file that holds a secret.
pub(crate) fn attached(prompt: &str, setting: &Setting<'_>) -> Option<Objection> {
    if !setting.policy.masks_results() {
        return None;
    }
    let scanner = &setting.scanner;
    mentions::attachments(prompt, &setting.cwd, &setting.dirs.home).find_map(|file| {
        let (finding, names) = worst(scanner, &hidden(scanner.find(file.text.as_bytes()), setting))?;
        let reason = format!(
            "Chaperon [{}] @{} holds credentials ({names}), and an attached file goes to the model unmasked.\nName \
             the file without the @: the agent then reads it with the credentials masked.",
            finding.rule, file.name
        );
        Some(Objection::new(Verdict::Deny, finding, scanner.redact(&reason)))
    })
}

/// Those of `secrets` that the model must not see.
fn hidden(mut secrets: Vec<Secret>, setting: &Setting<'_>) -> Vec<Secret> {
    let accepts = |fingerprint: &str| setting.accepts(fingerprint);
    secrets.retain(|secret| secret.is_confident() && is_hidden(secret, &setting.policy, &setting.scanner, &accepts));
    secrets
}

/// Whether the user has neither switched the secret's rule off nor accepted it as a false alarm.
fn is_hidden(secret: &Secret, policy: &Policy, scanner: &Scanner, accepts: &dyn Fn(&str) -> bool) -> bool {
    policy.hides(&secret.rule, || accepts(&scanner.fingerprint(secret)))
}

/// The most severe of `secrets`, and the names of their first few rules.
fn worst(scanner: &Scanner, secrets: &[Secret]) -> Option<(Finding, String)> {
    let worst = secrets.iter().rev().max_by_key(|secret| secret.severity)?;
    let mut rules: Vec<&str> = secrets.iter().map(|secret| &*secret.rule).collect();
    rules.sort_unstable();
    rules.dedup();
    rules.truncate(5);
    Some((Finding::from_secret(scanner, worst), rules.join(", ")))
}
