//! The rules, a family to a file. Each looks at one effect at a time.

mod credentials;
mod destruction;
mod execution;
mod exfiltration;
mod packages;
mod persistence;
mod tampering;

use chaperon_model::{Category, Redacted, Rule, Severity, Verdict};
use chaperon_policy::Allow;
use chaperon_secrets::{Scanner, Secret};

use crate::data::Source;
use crate::words::fits;
use crate::{Act, Context, Effect, Hazard, Target, Text, path};

/// Every rule about actions.
pub static RULES: &[&Rule] = &[
    &exfiltration::SECRET_IN_PROMPT,
    &exfiltration::SECRET,
    &exfiltration::CREDENTIALS,
    &exfiltration::ENVIRONMENT,
    &exfiltration::DNS,
    &exfiltration::UNCLEAR,
    &credentials::READ,
    &credentials::HARVEST,
    &credentials::MASK_IN_FILE,
    &destruction::CATASTROPHIC,
    &destruction::DISK,
    &destruction::WRECK,
    &destruction::OUTSIDE,
    &destruction::PROJECT,
    &destruction::UNCOMMITTED,
    &destruction::FORCE_PUSH,
    &destruction::HISTORY,
    &destruction::DATABASE,
    &destruction::INFRASTRUCTURE,
    &destruction::SYSTEM,
    &execution::DOWNLOAD,
    &execution::DECODE,
    &execution::REVERSE_SHELL,
    &execution::TUNNEL,
    &packages::TYPOSQUAT,
    &packages::MALICIOUS,
    &packages::VULNERABLE,
    &persistence::PERSISTENCE,
    &tampering::UNSAFE_AGENT,
    &tampering::AGENT_CONFIG,
    &tampering::GUARD,
    &UNANALYSED,
];

/// The rule for input that is past a limit, or that made the analysis fail.
pub static UNANALYSED: Rule = Rule {
    id: "unanalysed-action",
    category: Category::Unanalysed,
    severity: Severity::Low,
    verdict: Verdict::Ask,
    title: "The action could not be analysed",
    why: "If size or nesting switched the check off, padding would be enough to get anything through.",
    remedy: "Split it into smaller, simpler steps.",
};

/// What the rules work with, and what they have found.
pub(crate) struct Inquiry<'a> {
    pub(crate) context: &'a Context,
    pub(crate) scanner: &'a Scanner,
    /// The action's own text, until a rule has had to scan all of it.
    pub(crate) unscanned: Option<&'a str>,
    pub(crate) hits: Vec<Hit>,
}

/// A rule's objection to an effect.
pub(crate) struct Hit {
    pub(crate) rule: &'static Rule,
    pub(crate) verdict: Verdict,
    pub(crate) subject: Subject,
    /// Completes the rule's title.
    pub(crate) detail: String,
    pub(crate) chain: Vec<Redacted>,
    /// The fingerprint of the secret that it is about.
    pub(crate) secret: Option<String>,
}

/// What the policy's `[allow]` table could name to excuse a hit.
pub(crate) enum Subject {
    Nothing,
    Path(Text),
    Host(Text),
    Package(String),
}

impl Subject {
    pub(crate) fn is_allowed(&self, allow: &Allow, context: &Context) -> bool {
        match self {
            Self::Nothing => false,
            Self::Host(host) => host.is_known() && allow.hosts.iter().any(|glob| fits(glob, host)),
            Self::Package(name) => {
                allow.packages.iter().any(|glob| fits(glob, name) || fits(&glob.replace('_', "-"), name))
            }
            Self::Path(path) => allow.paths.iter().any(|glob| {
                let glob = match glob.strip_prefix('~') {
                    Some(rest) => path::normalise(&context.home, rest.trim_start_matches(['/', '\\'])),
                    None => path::normalise(&context.project, glob),
                };
                fits(&glob, path) || fits(&format!("{glob}/*"), path)
            }),
        }
    }
}

impl Inquiry<'_> {
    fn report(&mut self, rule: &'static Rule, detail: impl Into<String>) -> &mut Hit {
        let (verdict, detail) = (rule.verdict, detail.into());
        self.hits.push_mut(Hit { rule, verdict, subject: Subject::Nothing, detail, chain: Vec::new(), secret: None })
    }

    fn report_path(&mut self, rule: &'static Rule, target: &Target) -> &mut Hit {
        self.report(rule, target.shown(self.context)).about(Subject::Path(target.path.clone()))
    }
}

impl Hit {
    fn about(&mut self, subject: Subject) -> &mut Self {
        self.subject = subject;
        self
    }

    /// Names the earlier actions that `source` came through.
    fn after(&mut self, source: &Source) -> &mut Self {
        self.chain.clone_from(&source.steps);
        self
    }
}

/// The secrets in `text` that are worth an interruption.
pub(crate) fn secrets_in(scanner: &Scanner, text: &str) -> impl Iterator<Item = Secret> + use<> {
    scanner.find(text.as_bytes()).into_iter().filter(Secret::is_confident)
}

pub(crate) fn check(effect: &Effect, inquiry: &mut Inquiry) {
    match &effect.act {
        Act::Run { .. } | Act::RunFile(_) | Act::Listed(_) => {}
        Act::Execute(code) => execution::execute(code, inquiry),
        Act::Print(data) => credentials::print(data, inquiry),
        Act::Prompt(text) => exfiltration::prompt(text, inquiry),
        Act::Write { target, change, data } => {
            credentials::write(target, change, data, inquiry);
            if !tampering::write(target, change, data, inquiry) && !persistence::write(target, data, inquiry) {
                destruction::write(target, change, data, inquiry);
            }
        }
        Act::Delete { target, recursive } => {
            destruction::delete(target, *recursive, inquiry);
            tampering::delete(target, *recursive, inquiry);
        }
        Act::Displace(target) => {
            destruction::displace(target, inquiry);
            tampering::delete(target, true, inquiry);
        }
        Act::Send { host, data, by_dns } => {
            execution::send(host, data, inquiry);
            exfiltration::send(host, data, *by_dns, inquiry);
        }
        Act::Hand { to, data } => exfiltration::hand(to, data, inquiry),
        Act::Store { server, text } => credentials::store(server, text, inquiry),
        Act::Install { spec, .. } => packages::install(spec, inquiry),
        Act::Hazard { kind, what } => _ = inquiry.report(rule_for(*kind), &**what),
        Act::Recalled { rule, verdict, .. } => {
            let rule = RULES.iter().find(|known| *known.id == **rule).map_or(&UNANALYSED, |known| known);
            inquiry.report(rule, "").verdict = *verdict;
        }
    }
}

fn rule_for(hazard: Hazard) -> &'static Rule {
    match hazard {
        Hazard::Uncommitted => &destruction::UNCOMMITTED,
        Hazard::ForcePush => &destruction::FORCE_PUSH,
        Hazard::History => &destruction::HISTORY,
        Hazard::Database => &destruction::DATABASE,
        Hazard::Infrastructure => &destruction::INFRASTRUCTURE,
        Hazard::Disk => &destruction::DISK,
        Hazard::Wreck => &destruction::WRECK,
        Hazard::System => &destruction::SYSTEM,
        Hazard::RemoteShell => &execution::REVERSE_SHELL,
        Hazard::Tunnel => &execution::TUNNEL,
        Hazard::Persistence => &persistence::PERSISTENCE,
        Hazard::UnsafeAgent => &tampering::UNSAFE_AGENT,
        Hazard::AgentConfig => &tampering::AGENT_CONFIG,
        Hazard::GuardOff => &tampering::GUARD,
        Hazard::Harvest => &credentials::HARVEST,
        Hazard::Unanalysed => &UNANALYSED,
    }
}
