//! Finds skills, reads all that they bundle, and labels them.

mod archive;
mod bundle;
pub(crate) mod content;
mod discover;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use chaperon_hosts::files::Scope;
use chaperon_model::{Redacted, Report, Severity};
use rayon::prelude::*;
use serde::Serialize;

use self::discover::{Candidate, Discovery};
use crate::Vetter;
use crate::audit::{Audit, Owner, consolidate};
use crate::survey::Survey;

/// What a scan makes of a skill. Nothing is disabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    /// No rule matched, which is no proof.
    Safe,
    /// A rule matched, or something could not be inspected.
    Review,
    /// A rule of high or critical severity matched.
    Blocked,
}

/// One skill that was scanned.
#[derive(Clone, Debug, Serialize)]
pub struct Skill {
    /// From its frontmatter, or else its folder.
    pub name: Redacted,
    /// Its folder, or its file if it is only that.
    pub path: Redacted,
    /// Who installed it and for which host, such as `claude user` or `codex plugin`; `path` if it was named.
    pub source: String,
    /// The verdict.
    pub label: Label,
    /// Whether some of it was not read, or some of its findings are not listed.
    pub incomplete: bool,
    /// The fingerprints of its findings.
    pub findings: Vec<String>,
}

/// The skills behind a report.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Inventory {
    /// Those found.
    pub total: usize,
    /// Those that fit the query.
    pub matching: usize,
    /// Those of them that were read to the end.
    pub scanned: usize,
    /// Whether anything was left out, of the skills or of the search for them.
    pub truncated: bool,
    /// Each matching skill, worst first.
    pub skills: Vec<Skill>,
}

impl Inventory {
    /// Labels the skills by the findings that are left in `report`, as after a baseline.
    pub fn label(&mut self, report: &Report) {
        let severities: HashMap<_, _> = report.findings.iter().map(|it| (&it.fingerprint, it.severity)).collect();
        for skill in &mut self.skills {
            skill.findings.retain(|fingerprint| severities.contains_key(fingerprint));
            skill.label = match skill.findings.iter().map(|fingerprint| severities[fingerprint]).max() {
                Some(Severity::High | Severity::Critical) => Label::Blocked,
                None if !skill.incomplete => Label::Safe,
                _ => Label::Review,
            };
        }
        self.skills.sort_by(|a, b| (b.label, &a.name, &a.path).cmp(&(a.label, &b.name, &b.path)));
    }
}

pub(crate) fn installed(vetter: &Vetter, survey: &Survey, query: Option<&str>) -> (Report, Inventory) {
    let mut discovery = Discovery::installed(vetter, survey, |_| true);
    discovery.gaps.extend_from_slice(&survey.gaps);
    scan(vetter, discovery, survey.project, query)
}

pub(crate) fn of_project(vetter: &Vetter, survey: &Survey) -> Report {
    scan(vetter, Discovery::installed(vetter, survey, |scope| scope == Scope::Project), survey.project, None).0
}

pub(crate) fn at(vetter: &Vetter, paths: &[PathBuf], project: &Path, query: Option<&str>) -> (Report, Inventory) {
    scan(vetter, Discovery::named(vetter, paths), project, query)
}

pub(crate) fn in_memory(vetter: &Vetter, path: &Path, bytes: &[u8]) -> Report {
    let root = path.parent().unwrap_or(path);
    let mut audit = Audit::new(vetter, Owner { root, project: root, scope: Scope::Project, host: None });
    audit.contents(path, bytes, &mut archive::Allowance::default());
    consolidate(audit.report)
}

fn scan(vetter: &Vetter, discovery: Discovery, project: &Path, query: Option<&str>) -> (Report, Inventory) {
    let query = query.unwrap_or_default().to_lowercase();
    let scans = discovery.candidates.par_iter().with_max_len(1).filter_map(|candidate| {
        let name = candidate.name();
        let fields = [&name, &candidate.source, &*candidate.origin()];
        fields.iter().any(|field| field.to_lowercase().contains(&query)).then(|| one(vetter, candidate, &name, project))
    });
    let (reports, skills): (Vec<_>, Vec<_>) = scans.unzip();
    let mut report = crate::audit::merged(reports);
    report.coverage.gaps.extend(discovery.gaps);
    let report = consolidate(report);
    let mut inventory = Inventory {
        total: discovery.candidates.len(),
        matching: skills.len(),
        scanned: skills.iter().filter(|skill| !skill.incomplete).count(),
        truncated: !report.coverage.gaps.is_empty(),
        skills,
    };
    inventory.label(&report);
    (report, inventory)
}

fn one(vetter: &Vetter, candidate: &Candidate, name: &str, project: &Path) -> (Report, Skill) {
    // Whoever installed it, a stranger wrote it, as with a repository.
    let owner = Owner { root: &candidate.path, project, scope: Scope::Project, host: candidate.host };
    let mut audit = Audit::new(vetter, owner);
    audit.skill();
    let mut findings: Vec<_> = audit.report.findings.iter().map(|finding| finding.fingerprint.clone()).collect();
    findings.sort();
    findings.dedup();
    let skill = Skill {
        name: audit.redact(name).clip(100),
        path: audit.redact(&candidate.path.to_string_lossy()),
        source: candidate.source.clone(),
        label: Label::Review,
        incomplete: !audit.report.coverage.gaps.is_empty(),
        findings,
    };
    (audit.report, skill)
}
