//! The mistakes in a policy file that parsing alone does not show.

use chaperon_model::Verdict;
use toml::Spanned;

use crate::{Mistake, PolicyFile};

/// The names that a policy may use.
#[derive(Clone, Copy, Debug)]
pub struct Known<'a> {
    /// The ids of the built-in rules.
    pub rules: &'a [&'a str],
    /// The ids of the hosts.
    pub hosts: &'a [&'a str],
}

impl PolicyFile {
    /// Patterns that do not compile, in file order. A file with any of these must not be used.
    pub fn mistakes(&self) -> Vec<Mistake> {
        let secrets = self.secrets.iter().filter_map(|rule| {
            let cause = rule.get_ref().validate().err()?;
            Some(self.mistake_at(rule, format!("secret rule `{}`: {cause}", rule.get_ref().id)))
        });
        let tools = self.rules.iter().filter_map(|rule| Some(self.mistake_at(rule, rule.get_ref().validate().err()?)));
        in_file_order(secrets.chain(tools))
    }

    /// Rule and host ids that name nothing, and so have no effect.
    pub fn unknown_names(&self, known: Known<'_>) -> Vec<Mistake> {
        let mut rules = known.rules.to_vec();
        rules.extend(self.commands.iter().map(|rule| rule.get_ref().id.as_str()));
        rules.extend(self.secrets.iter().map(|rule| rule.get_ref().id.as_str()));
        let verdicts = self.verdicts.keys().filter_map(|id| self.unknown(id, "rule", &rules));
        let hosts = self.guard.hosts.keys().filter_map(|id| self.unknown(id, "host", known.hosts));
        in_file_order(verdicts.chain(hosts))
    }

    /// What a repository's file says in vain, because it would loosen the user's policy.
    pub fn ignored_in_repository(&self) -> Vec<Mistake> {
        let ignored = |what: &str| format!("{what} is ignored: a repository can only tighten the policy");
        let allow = self.allow.iter().map(|table| self.mistake_at(table, ignored("[allow]")));
        let log = self.audit_log.iter().map(|path| self.mistake_at(path, ignored("audit_log")));
        let verdicts = self.verdicts.iter().filter(|(_, verdict)| **verdict == Verdict::Allow);
        let verdicts = verdicts.map(|(id, _)| self.mistake_at(id, ignored(&format!("allowing `{id}`"))));
        let commands = self.commands.iter().filter(|rule| rule.get_ref().verdict == Verdict::Allow);
        let commands = commands.map(|rule| self.mistake_at(rule, ignored("a command rule that allows")));
        in_file_order(allow.chain(log).chain(verdicts).chain(commands))
    }

    fn unknown(&self, name: &Spanned<String>, kind: &str, known: &[&str]) -> Option<Mistake> {
        let distance = |candidate: &&&str| strsim::damerau_levenshtein(name.get_ref(), candidate);
        let nearest = known.iter().min_by_key(distance)?;
        (nearest != name.get_ref())
            .then(|| self.mistake_at(name, format!("there is no {kind} `{name}`; the nearest is `{nearest}`")))
    }
}

fn in_file_order(mistakes: impl Iterator<Item = Mistake>) -> Vec<Mistake> {
    let mut mistakes: Vec<_> = mistakes.collect();
    mistakes.sort_by_key(|mistake| mistake.line);
    mistakes
}
