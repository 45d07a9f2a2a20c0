//! Credentials in configuration, and who can read the files that hold them.

use std::path::Path;

use crate::audit::Audit;
use crate::document::{Document, listed};
use crate::rules::READABLE_STORE;

/// The keys under which a host keeps its own sign-in, or past prompts, which are for `check` to report.
const HOSTS_OWN: &str = "primaryApiKey oauthAccount customApiKeyResponses copilot_tokens copilotTokens history";

pub(super) fn secrets(audit: &mut Audit, document: &Document) {
    let is_project = audit.is_project();
    let is_hosts_own = |offset| {
        !is_project && document.key(offset).is_some_and(|key| key.split(['.', '[']).any(|key| listed(HOSTS_OWN, key)))
    };
    audit.secrets(document, |secret| !is_hosts_own(secret.span.start));
    if document.secrets().iter().any(|secret| secret.is_confident() && is_hosts_own(secret.span.start)) {
        check_mode(audit, document.path);
    }
}

pub(super) fn check_mode(audit: &mut Audit, path: &Path) {
    if let Some(mode) = chaperon_store::exposed_mode(path) {
        audit.flag_file(&READABLE_STORE, READABLE_STORE.severity, path, &format!("mode {mode:o}"), "");
    }
}
