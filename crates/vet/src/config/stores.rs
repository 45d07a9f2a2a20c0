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

/// Reports a file that others may read, unless a folder above it keeps them out.
#[cfg(unix)]
pub(super) fn check_mode(audit: &mut Audit, path: &Path) {
    use std::os::unix::fs::PermissionsExt;
    let Ok(real) = path.canonicalize() else { return };
    let mode = |path: &Path| path.metadata().map_or(0, |metadata| metadata.permissions().mode());
    let is_open = |read: u32, enter: u32| {
        mode(&real) & read != 0 && real.ancestors().skip(1).all(|folder| mode(folder) & enter != 0)
    };
    if is_open(0o004, 0o001) || is_open(0o040, 0o010) {
        let detail = format!("mode {:o}", mode(&real) & 0o777);
        audit.flag_file(&READABLE_STORE, READABLE_STORE.severity, path, &detail, "");
    }
}

#[cfg(not(unix))]
pub(super) fn check_mode(_: &mut Audit, _: &Path) {}
