//! Keeps the secrets in a tool's result from the model.

use std::cell::LazyCell;

use chaperon_hosts::hooks::Exchange;
use chaperon_json::Value;
use chaperon_model::{Finding, Verdict};
use chaperon_secrets::{KnownSecrets, Scanner, Secret};
use chaperon_store::baseline::Index;

use crate::setting::{Setting, Trouble};
use crate::settle::Objection;

/// What the model gets for a result that could not be checked, as JSON.
pub(crate) const WITHHELD: &str = "\"[result withheld]\"";

/// The result with masks in place of its secrets, if it has any.
pub(crate) fn mask(result: Value<'_>, setting: &Setting<'_>, trouble: &mut Trouble) -> Option<Objection> {
    if !setting.policy.masks_results() {
        return None;
    }
    let scanner = &setting.scanner;
    let baseline = LazyCell::new(|| trouble.check(Index::open(&setting.dirs)).unwrap_or_default());
    let json = std::str::from_utf8(result.raw()).map_or_else(|_| String::from_utf8_lossy(result.raw()), Into::into);
    let masked = scanner.mask_json_where(&json, &|secret| is_hidden(secret, setting, &baseline))?;
    let (finding, names) = worst(scanner, &masked.secrets)?;
    let reason = format!(
        "Chaperon replaced credentials in this result ({names}) with masks that start with [REDACTED:. The tool ran \
         normally and the real values are still in place. Carry on without them: do not try to reveal them, and \
         never write a mask into a file."
    );
    Some(Objection { replacement: Some(masked.text), ..Objection::new(Verdict::Deny, finding, scanner.redact(&reason)) })
}

/// An objection to results that are about to be sent with a secret in them, which happens when a tool fails.
pub(crate) fn last_look(exchanges: &[Exchange<'_>], setting: &Setting<'_>, trouble: &mut Trouble) -> Option<Objection> {
    if !setting.policy.masks_results() {
        return None;
    }
    let scanner = &setting.scanner;
    let baseline = LazyCell::new(|| trouble.check(Index::open(&setting.dirs)).unwrap_or_default());
    let secrets = exchanges.iter().flat_map(|exchange| {
        let mut secrets = scanner.find_in_json(exchange.output.raw());
        // An error often quotes the call, and what the model wrote it knows already.
        let is_news = |secret: &Secret| KnownSecrets::new([secret]).find(exchange.input.raw()).is_empty();
        secrets.retain(|secret| secret.is_confident() && is_hidden(secret, setting, &baseline) && is_news(secret));
        secrets
    });
    let (finding, names) = worst(scanner, &secrets.collect::<Vec<_>>())?;
    let reason = format!(
        "Chaperon ended the turn: a tool printed credentials ({names}) in output that cannot be masked, such as a \
         failed command's. The model has not received them, but will with your next message. Use /rewind or /clear \
         first. If this is no secret, run `chaperon guard accept {} --reason WHY`.",
        finding.fingerprint
    );
    Some(Objection::new(Verdict::Deny, finding, scanner.redact(&reason)))
}

/// Whether the user has neither switched the secret's rule off nor accepted it as a false alarm.
fn is_hidden(secret: &Secret, setting: &Setting<'_>, baseline: &LazyCell<Index, impl FnOnce() -> Index>) -> bool {
    let policy = &setting.policy;
    policy.least_verdict(&secret.rule) != Verdict::Allow
        || policy.verdict(&secret.rule, Verdict::Deny) != Verdict::Allow
            && !baseline.accepts(&setting.scanner.fingerprint(secret))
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
