//! The user's policy with a repository's on top, which can only tighten it.

use chaperon_model::Verdict;
use chaperon_secrets::CustomRule;
use toml::Spanned;

use crate::{Allow, CommandRule, Mode, PolicyFile};

/// The policy in force. The default is the built-in one.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// The user's file, or the one given with `--policy`.
    pub user: PolicyFile,
    /// The repository's `.chaperon.toml`.
    pub repository: PolicyFile,
}

impl Policy {
    /// The guard's mode in the host with this id.
    pub fn mode(&self, host: &str) -> Mode {
        let mode = |file: &PolicyFile| file.guard.hosts.get(host).copied().or(file.guard.mode);
        mode(&self.repository).filter(|&mode| mode == Mode::Enforce).or(mode(&self.user)).unwrap_or_default()
    }

    /// Whether the guard fails closed.
    pub fn is_strict(&self) -> bool {
        self.user.guard.strict || self.repository.guard.strict
    }

    /// Whether secrets in tool results are masked before the model sees them.
    pub fn masks_results(&self) -> bool {
        self.user.guard.mask_results.unwrap_or(true) || self.repository.guard.mask_results.unwrap_or(false)
    }

    /// The verdict for a finding of `rule` that would otherwise get `built_in`.
    pub fn verdict(&self, rule: &str, built_in: Verdict) -> Verdict {
        self.user.verdicts.get(rule).copied().unwrap_or(built_in).max(self.least_verdict(rule))
    }

    /// The verdict that the repository demands for `rule`, whatever the user allows.
    pub fn least_verdict(&self, rule: &str) -> Verdict {
        self.repository.verdicts.get(rule).copied().unwrap_or_default()
    }

    /// Whether a secret of `rule` is kept from the model: the user has neither switched the rule off nor `accepted`
    /// the secret as a false alarm, or the repository insists.
    pub fn hides(&self, rule: &str, accepted: impl FnOnce() -> bool) -> bool {
        self.least_verdict(rule) != Verdict::Allow || self.verdict(rule, Verdict::Deny) != Verdict::Allow && !accepted()
    }

    /// The paths, hosts and packages that the user allows.
    pub fn allow(&self) -> &Allow {
        static NOTHING: Allow = Allow { paths: Vec::new(), hosts: Vec::new(), packages: Vec::new() };
        self.user.allow.as_ref().map_or(&NOTHING, Spanned::get_ref)
    }

    /// The user's command rules, then those of the repository that ask or deny.
    pub fn commands(&self) -> impl Iterator<Item = &CommandRule> {
        let tightening = self.repository.commands.iter().filter(|rule| rule.get_ref().verdict != Verdict::Allow);
        self.user.commands.iter().chain(tightening).map(Spanned::get_ref)
    }

    /// Whether the repository brings patterns of its own, which may be slow by design.
    pub fn has_repository_patterns(&self) -> bool {
        !(self.repository.secrets.is_empty() && self.repository.commands.is_empty() && self.repository.rules.is_empty())
    }

    /// The added secret rules of both layers.
    pub fn secrets(&self) -> impl Iterator<Item = &CustomRule> {
        self.user.secrets.iter().chain(&self.repository.secrets).map(Spanned::get_ref)
    }
}
