//! Collects the findings about one project, plugin, skill or user's file.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use chaperon_actions::Context;
use chaperon_hosts::Host;
use chaperon_hosts::files::Scope;
use chaperon_model::{Finding, Gap, Location, Redacted, Report, Rule, Severity, fingerprint};
use chaperon_secrets::Secret;
use chaperon_store::files;

use crate::Vetter;
use crate::document::{Document, Spot};

/// The findings of one rule and severity that are listed for one file.
const MOST_ALIKE: usize = 100;
const MOST_LOCATIONS: usize = 100;
const LONGEST_EXCERPT: usize = 240;

/// Whose files are being read.
#[derive(Clone, Copy)]
pub(crate) struct Owner<'a> {
    /// The project, plugin, skill or home that they belong to.
    pub(crate) root: &'a Path,
    /// Where their commands would run.
    pub(crate) project: &'a Path,
    pub(crate) scope: Scope,
    pub(crate) host: Option<&'static Host>,
}

pub(crate) struct Audit<'a> {
    pub(crate) vetter: &'a Vetter<'a>,
    pub(crate) owner: Owner<'a>,
    pub(crate) context: Context,
    pub(crate) report: Report,
    /// The files that commands have led to, which ends cycles.
    pub(crate) followed: HashSet<PathBuf>,
    /// What leads to the file being read, outermost first.
    pub(crate) trail: Vec<Redacted>,
}

impl<'a> Audit<'a> {
    pub(crate) fn new(vetter: &'a Vetter<'a>, owner: Owner<'a>) -> Self {
        let context = Context::offline(&vetter.machine.home, owner.project, owner.project);
        Self { vetter, owner, context, report: Report::default(), followed: HashSet::new(), trail: Vec::new() }
    }

    pub(crate) fn is_project(&self) -> bool {
        self.owner.scope == Scope::Project
    }

    pub(crate) fn redact(&self, text: &str) -> Redacted {
        self.vetter.scanner.redact(text)
    }

    /// Runs `work` on the file at `path`, so that a fault of ours costs no other file.
    pub(crate) fn isolated(&mut self, path: &Path, work: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| work(self))).is_err() {
            self.trail.clear();
            self.gap(path, "Chaperon failed on this file; read it yourself, and report the fault");
        }
    }

    /// The text of a file; none if it is not there or cannot be read, which is a gap.
    pub(crate) fn read(&mut self, path: &Path) -> Option<String> {
        let text = files::read_text(path, files::CONFIG_LIMIT).inspect_err(|error| self.gap(path, &error.cause()));
        text.ok()?.inspect(|text| self.count_file(text.len()))
    }

    pub(crate) fn count_file(&mut self, bytes: usize) {
        self.report.coverage.files += 1;
        self.report.coverage.bytes += bytes as u64;
    }

    pub(crate) fn gap(&mut self, path: &Path, reason: &str) {
        let gap = gap(self.vetter, path, reason);
        self.report.coverage.gaps.push(gap);
    }

    /// Reports `rule` at `spot`. `detail` completes the title, unless it is empty.
    pub(crate) fn flag(&mut self, rule: &Rule, severity: Severity, spot: &Spot, detail: &str) {
        let finding = self.finding(rule, severity, detail);
        self.record(finding, spot);
    }

    /// A finding that has neither a place nor an excerpt yet.
    pub(crate) fn finding(&self, rule: &Rule, severity: Severity, detail: &str) -> Finding {
        let mut finding = Finding { severity, ..Finding::new(rule, Redacted::default()) };
        if !detail.is_empty() {
            finding.title = self.redact(&format!("{}: {detail}", rule.title)).clip(LONGEST_EXCERPT);
        }
        finding
    }

    /// Places `finding` at `spot`, which it quotes unless it has an excerpt already.
    pub(crate) fn record(&mut self, mut finding: Finding, spot: &Spot) {
        let Spot { document, span, backing } = spot;
        if !self.has_room(document, &finding) {
            return;
        }
        if finding.preview.is_empty() {
            let end = document.text.floor_char_boundary(span.end.min(span.start + 16 * LONGEST_EXCERPT));
            finding.preview = self.redact(&document.masked(span.start..end));
        }
        finding.preview = finding.preview.clip(LONGEST_EXCERPT);
        finding.locations = vec![self.location(document, span.start)];
        self.sign(finding, document.path, &document.digest(backing));
    }

    /// Reports a file as a whole. `digest` stands for its contents.
    pub(crate) fn flag_file(&mut self, rule: &Rule, severity: Severity, path: &Path, detail: &str, digest: &str) {
        let finding = Finding { locations: vec![self.place(path)], ..self.finding(rule, severity, detail) };
        self.sign(finding, path, digest);
    }

    /// The owner's name is part of the fingerprint, so that what is accepted in one repository is not in every other,
    /// and its place on the disk is not, so that a baseline can be shared.
    fn sign(&mut self, mut finding: Finding, path: &Path, digest: &str) {
        let name = self.owner.root.parent().and_then(|above| path.strip_prefix(above).ok()).unwrap_or(path);
        let name = name.to_string_lossy().replace('\\', "/");
        let behind = self.redact(&format!("{name}\n{}\n{digest}", finding.title));
        finding.fingerprint = fingerprint(&finding.rule, &behind);
        finding.chain.splice(0..0, self.trail.iter().cloned());
        self.report.findings.push(finding);
    }

    /// Reports the secrets of `document` that `counts` picks.
    pub(crate) fn secrets(&mut self, document: &Document, counts: impl Fn(&Secret) -> bool) {
        for secret in document.secrets().iter().filter(|secret| secret.is_confident() && counts(secret)) {
            let finding = Finding::from_secret(self.vetter.scanner, secret);
            if self.has_room(document, &finding) {
                let locations = vec![self.location(document, secret.span.start)];
                self.report.findings.push(Finding { locations, ..finding });
            }
        }
    }

    /// Reports the vendors' tokens in a text or a script. What only looks like a password there is usually an example.
    pub(crate) fn tokens(&mut self, document: &Document) {
        self.secrets(document, |secret| !secret.is_guessable());
    }

    fn has_room(&mut self, document: &Document, finding: &Finding) -> bool {
        let count = document.count(&finding.rule, finding.severity);
        if count == MOST_ALIKE + 1 {
            let rule = &finding.rule;
            self.gap(
                document.path,
                &format!("only {MOST_ALIKE} findings of {rule} are listed; fix them and run again"),
            );
        }
        count <= MOST_ALIKE
    }

    fn place(&self, path: &Path) -> Location {
        let path = self.redact(&path.to_string_lossy());
        Location { path, agent: self.owner.host.map(|host| host.id), ..Location::default() }
    }

    fn location(&self, document: &Document, offset: usize) -> Location {
        let key = document.key(offset).map(|key| self.redact(&key).clip(LONGEST_EXCERPT));
        Location { line: Some(document.line(offset)), key, ..self.place(document.path) }
    }
}

pub(crate) fn gap(vetter: &Vetter, path: &Path, reason: &str) -> Gap {
    Gap { path: vetter.scanner.redact(&path.to_string_lossy()), reason: vetter.scanner.redact(reason) }
}

pub(crate) fn merged(reports: impl IntoIterator<Item = Report>) -> Report {
    let mut all = Report::default();
    reports.into_iter().for_each(|report| all.merge(report));
    all
}

/// Makes one finding of those that share a fingerprint, as bad as the worst of them.
pub(crate) fn consolidate(mut report: Report) -> Report {
    report.sort();
    report.coverage.gaps.dedup();
    let mut indexes = HashMap::new();
    for finding in std::mem::take(&mut report.findings) {
        match indexes.entry(finding.fingerprint.clone()) {
            Entry::Vacant(entry) => {
                entry.insert(report.findings.len());
                report.findings.push(finding);
            }
            Entry::Occupied(entry) => {
                let first: &mut Finding = &mut report.findings[*entry.get()];
                for location in finding.locations {
                    let is_same = |other: &Location| (&other.path, other.line) == (&location.path, location.line);
                    if !first.locations.iter().any(is_same) {
                        first.occurrences += 1;
                        first.locations.extend((first.locations.len() < MOST_LOCATIONS).then_some(location));
                    }
                }
            }
        }
    }
    report
}
