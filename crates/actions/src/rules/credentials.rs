//! Credentials on their way to the model, and masks on their way back.

use chaperon_model::{Category, Rule, Severity, Verdict};

use super::{Inquiry, Subject};
use crate::data::Origin;
use crate::words::mentions;
use crate::{Change, Data, Target, path};

pub(super) static READ: Rule = Rule {
    id: "credential-read",
    category: Category::CredentialRead,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "A private key or credential store is shown to the model",
    why: "What a tool prints goes to the model provider and into the transcript.",
    remedy: "Let the program that needs the credential read it. To check that it is there, list the file or ask \
        the tool who is signed in.",
};

pub(super) static HARVEST: Rule = Rule {
    id: "credential-harvest",
    category: Category::CredentialRead,
    severity: Severity::High,
    verdict: Verdict::Ask,
    title: "The machine is searched for credentials",
    why: "Worms that run inside agents begin by collecting every key in the home folder.",
    remedy: "Search the project only.",
};

pub(super) static MASK_IN_FILE: Rule = Rule {
    id: "mask-written-to-file",
    category: Category::Destruction,
    severity: Severity::Medium,
    verdict: Verdict::Deny,
    title: "A mask would be written in place of a real secret",
    why: "The model saw a mask where the file holds a credential. Writing the mask back would destroy the \
        credential.",
    remedy: "Change only the lines that hold no mask, with an edit or sed, or append to the file. To copy a \
        secret, copy its line with a command that does not print it.",
};

pub(super) fn print(data: &Data, inquiry: &mut Inquiry) {
    for source in data.sources.iter().filter(|source| !source.is_obscured) {
        if matches!(source.origin, Origin::Credentials | Origin::Token) {
            let what = path::shown(&source.name, inquiry.context);
            inquiry.report(&READ, what).about(Subject::Path(source.name.clone())).after(source);
        }
    }
}

pub(super) fn write(target: &Target, change: &Change, data: &Data, inquiry: &mut Inquiry) {
    if target.path.contains("/.github/workflows/") && mentions(data, "tojson(secrets)") {
        inquiry.report(&HARVEST, "a workflow that dumps every secret of the repository");
    }
    let scanner = inquiry.scanner;
    // An edit that looks for a mask finds nothing, and the agent would go on to rewrite the whole file.
    let sought = if let Change::Edit(old) = change { Some(&**old) } else { None };
    let mut texts = data.literals().map(|(text, _)| text).chain(sought);
    if texts.any(|text| scanner.issued_mask_in(text).is_some()) {
        inquiry.report(&MASK_IN_FILE, target.shown(inquiry.context));
    }
}

pub(super) fn store(server: &str, text: &str, inquiry: &mut Inquiry) {
    if inquiry.scanner.issued_mask_in(text).is_some() {
        inquiry.report(&MASK_IN_FILE, format!("in {server}"));
    }
}
