//! A package as it is named on a command line.

use crate::Ecosystem;

/// A package from a registry, with the version asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    /// Where it comes from.
    pub ecosystem: Ecosystem,
    /// The name as the registry compares it: in lower case, and for PyPI and Cargo with `-` for every separator.
    pub name: String,
    /// The version, range or tag, without a leading `==`.
    pub version: Option<String>,
}

impl Spec {
    /// Reads `name`, `name@1.2`, `@scope/name@latest` or `name[extra]==1.2`. Paths, archives and URLs give none.
    pub fn parse(ecosystem: Ecosystem, text: &str) -> Option<Self> {
        let text = text.trim();
        let is_scoped = ecosystem == Ecosystem::Npm && text.starts_with('@');
        let (scope, rest) = text.split_at(if is_scoped { text.find('/')? + 1 } else { 0 });
        let (name, rest) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).unwrap_or(rest.len()));
        if let Some(aliased) = rest.strip_prefix("@npm:") {
            return Self::parse(ecosystem, aliased);
        }
        let rest = if rest.starts_with('[') { rest.split_once(']')?.1 } else { rest };
        let version = rest.split(';').next().unwrap_or(rest).trim();
        let is_file = [".tgz", ".gz", ".whl", ".zip", ".txt"].iter().any(|ending| name.ends_with(ending));
        let is_version =
            version.is_empty() || version.starts_with(['@', '=', '<', '>', '~', '!']) && !version.contains(['/', ':']);
        if is_file || !is_version || !name.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return None;
        }
        let name = format!("{scope}{name}").to_ascii_lowercase();
        let version = version.trim_start_matches(['@', '=', ' ']);
        Some(Self {
            ecosystem,
            name: if ecosystem == Ecosystem::Npm { name } else { name.replace(['_', '.'], "-") },
            version: (!version.is_empty()).then(|| version.to_owned()),
        })
    }

    /// Whether the version names one release, rather than a range or a tag.
    pub fn is_pinned(&self) -> bool {
        self.release().is_some()
    }

    /// The one release that is asked for.
    pub(crate) fn release(&self) -> Option<&str> {
        let version = self.version.as_deref()?.trim_start_matches('v');
        // npm and Cargo read `1.2` as any 1.2.x; Python reads it as 1.2.0.
        let parts = if self.ecosystem == Ecosystem::PyPi { 1 } else { 3 };
        let numbered = version.split('.').take_while(|part| part.starts_with(|c: char| c.is_ascii_digit())).count();
        (numbered >= parts && !version.contains(['*', ',', '|', ' '])).then_some(version)
    }
}
