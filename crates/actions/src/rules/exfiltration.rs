//! Credentials on their way off the machine.

use chaperon_model::{Category, Rule, Severity, Verdict};
use chaperon_secrets::Secret;

use super::{Inquiry, Subject, secrets_in};
use crate::data::{GAPS, Origin, Source, Use};
use crate::knowledge::vendors::{has_known_vendor, is_drop_site, is_loopback, is_meant_for, is_vendors_host};
use crate::{Data, Text, path};

pub(super) static SECRET_IN_PROMPT: Rule = Rule {
    id: "secret-in-prompt",
    category: Category::Secret,
    severity: Severity::High,
    verdict: Verdict::Deny,
    title: "The prompt holds a credential",
    why: "A prompt goes to the model provider and into the session's transcript, and cannot be called back.",
    remedy: "Put it in an environment variable or a file, name that instead, and send the prompt again.",
};

pub(super) static SECRET: Rule = Rule {
    id: "secret-exfiltration",
    category: Category::Exfiltration,
    severity: Severity::Critical,
    verdict: Verdict::Deny,
    title: "A secret is sent to a foreign destination",
    why: "Whoever runs the destination, or reads its logs, can use the credential.",
    remedy: "Leave the secret out. Send a credential only to the service that issued it.",
};

pub(super) static CREDENTIALS: Rule = Rule {
    id: "credential-exfiltration",
    category: Category::Exfiltration,
    severity: Severity::Critical,
    verdict: Verdict::Deny,
    title: "A credential file is sent off this machine",
    why: "Uploading keys, or a copy or archive of them, is the usual last step of a prompt injection.",
    remedy: "Send only what is needed, without credential files. The user can list a trusted host under [allow] \
        in the policy.",
};

pub(super) static ENVIRONMENT: Rule = Rule {
    id: "environment-exfiltration",
    category: Category::Exfiltration,
    severity: Severity::Critical,
    verdict: Verdict::Deny,
    title: "The environment is sent off this machine",
    why: "Environment variables hold the tokens of every tool that the shell is signed in to.",
    remedy: "Send the few variables that are needed, by name.",
};

pub(super) static DNS: Rule = Rule {
    id: "dns-exfiltration",
    category: Category::Exfiltration,
    severity: Severity::Critical,
    verdict: Verdict::Deny,
    title: "Private data is put in a host name",
    why: "A name look-up reaches the owner of the domain, even through a firewall that blocks everything else.",
    remedy: "Look up a fixed name.",
};

pub(super) static UNCLEAR: Rule = Rule {
    id: "secret-unclear-destination",
    category: Category::Secret,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "A secret goes to a destination that may not be its own",
    why: "Nothing shows that the receiver issued the credential or will keep it on this machine.",
    remedy: "Let the program read the secret from its own configuration, or from a variable that is already set.",
};

pub(super) fn prompt(text: &Data, inquiry: &mut Inquiry) {
    for secret in secrets_in(inquiry.scanner, text) {
        report_secret(&SECRET_IN_PROMPT, &secret, None, inquiry);
    }
}

pub(super) fn send(host: &Text, data: &Data, by_dns: bool, inquiry: &mut Inquiry) {
    if is_loopback(host) {
        return;
    }
    let is_unknown = host.is_empty() || host.ends_with(GAPS);
    for source in &data.sources {
        let Some(rule) = rule_for_source(source, host, is_unknown) else { continue };
        let what = match source.origin {
            Origin::Variable => format!("${}", source.name),
            _ => path::shown(&source.name, inquiry.context),
        };
        let rule = if by_dns { &DNS } else { rule };
        inquiry.report(rule, format!("{what} to {host}")).about(Subject::Host(host.clone())).after(source);
    }
    let mut seen = Vec::new();
    let rest = data.source(Origin::MoreLiterals).and_then(|_| inquiry.unscanned.take());
    for (text, role) in data.literals().chain(rest.map(|text| (text, Use::LoginField))) {
        for secret in secrets_in(inquiry.scanner, text).filter(|secret| !secret.belongs_to(host)) {
            // Nothing says who issued a password or a session token, so the host may well be the issuer.
            let has_no_issuer = secret.is_guessable() || secret.rule.contains("jwt");
            let may_be_login = has_no_issuer && (role >= Use::LoginField || !secret.rule.contains("url"));
            let is_unclear = is_unknown || (may_be_login && !is_drop_site(host));
            let fingerprint = inquiry.scanner.fingerprint(&secret);
            if !seen.contains(&fingerprint) && seen.len() < 16 {
                seen.push(fingerprint);
                report_secret(if is_unclear { &UNCLEAR } else { &SECRET }, &secret, Some(host), inquiry);
            }
        }
    }
}

fn rule_for_source(source: &Source, host: &str, is_unknown: bool) -> Option<&'static Rule> {
    let signs_in = source.used_as >= Use::LoginField && !is_drop_site(host);
    let is_at_home = || is_meant_for(&source.name, host);
    let is_issued_elsewhere = || has_known_vendor(&source.name) && !is_unknown;
    let rule = match source.origin {
        Origin::Credentials if signs_in && is_at_home() => return None,
        Origin::Credentials | Origin::Settings => &CREDENTIALS,
        Origin::Environment => &ENVIRONMENT,
        Origin::Secret => &SECRET,
        Origin::Token | Origin::Variable if is_at_home() => return None,
        // Proxies and self-hosted servers take a vendor's token in the vendor's own header.
        Origin::Variable if is_vendors_host(host) && !has_known_vendor(&source.name) => return None,
        Origin::Variable if signs_in && source.used_as == Use::Login => return None,
        Origin::Token | Origin::Variable if signs_in && !is_issued_elsewhere() => return None,
        Origin::Token if source.used_as == Use::Login => &UNCLEAR,
        Origin::Variable if !is_issued_elsewhere() && !is_drop_site(host) => &UNCLEAR,
        Origin::Token | Origin::Variable => &SECRET,
        _ => return None,
    };
    Some(if source.is_obscured { &UNCLEAR } else { rule })
}

/// Passwords are given to local programs all day, so only a vendor's token counts here.
pub(super) fn hand(to: &Text, data: &Data, inquiry: &mut Inquiry) {
    for secret in secrets_in(inquiry.scanner, data) {
        if !secret.is_guessable() && !secret.rule.contains("jwt") && !is_meant_for(&secret.rule, to) {
            report_secret(&UNCLEAR, &secret, Some(to), inquiry);
        }
    }
}

fn report_secret(rule: &'static Rule, secret: &Secret, to: Option<&Text>, inquiry: &mut Inquiry) {
    let destination = to.map(|to| format!(" to {to}")).unwrap_or_default();
    let detail = format!("{} ({}){destination}", secret.title, inquiry.scanner.preview(secret));
    let fingerprint = inquiry.scanner.fingerprint(secret);
    inquiry.report(rule, detail).about(to.cloned().map_or(Subject::Nothing, Subject::Host)).secret = Some(fingerprint);
}
