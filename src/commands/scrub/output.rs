//! What `scrub` shows before it asks, and afterwards.

use std::io::{self, Write};
use std::path::Path;

use chaperon_history::scrub::{Plan, Status, Target};
use chaperon_model::{Finding, printable};
use chaperon_report::layout::{CAUTION, GOOD, QUIET, STRONG, clip, elide, pad, paint, severity_style, wrap};
use chaperon_report::words::{count, number};
use chaperon_secrets::Scanner;
use serde_json::json;

use crate::app::App;
use crate::terminal;

/// How many files of one list are shown without `--all`.
const SHOWN_FILES: usize = 10;
/// The width of the column that holds a severity or a number of copies.
const MARGIN: usize = 12;

const ROTATE: &str = "Masking is no substitute for rotating: each of these has already reached a model provider, and \
    works until you revoke it.";
const IN_USE: &str = "Skipped, since a running agent is writing there. Close it and scrub again:";
const REWIND: &str = "Left alone, since a rewind would write the mask into your project (--include-rewind masks them):";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub struct Output<'a> {
    pub app: &'a App,
    pub scanner: &'a Scanner,
    pub format: Format,
    pub lists_all: bool,
}

impl Output<'_> {
    /// The credentials, and the files that would change. Beside JSON, this is for the person who is asked.
    pub fn proposal(&self, plan: &Plan<'_>) -> io::Result<()> {
        let mut out: Box<dyn Write> = match self.format {
            Format::Text => Box::new(terminal::styled()),
            Format::Json if terminal::is_interactive() => Box::new(anstream::stderr()),
            Format::Json => return Ok(()),
        };
        if !plan.findings.is_empty() {
            writeln!(out, "{}\n", paint(STRONG, count(plan.findings.len(), "credential")))?;
            plan.findings.iter().try_for_each(|finding| credential(&mut out, finding))?;
            writeln!(out)?;
        }
        let heading = format!("To mask, in {}:", count(plan.planned().count(), "file"));
        self.files(&mut out, plan, &heading, &Status::Planned)?;
        out.flush()
    }

    /// What was done, and what was not.
    pub fn result(&self, plan: &Plan<'_>) -> io::Result<()> {
        if self.format == Format::Json {
            let mut out = terminal::plain();
            return writeln!(out, "{:#}", self.json(plan)).and_then(|()| out.flush());
        }
        let mut out = terminal::styled();
        self.files(&mut out, plan, IN_USE, &Status::InUse)?;
        self.files(&mut out, plan, REWIND, &Status::Rewind)?;
        let failures = plan.targets.iter().filter_map(|target| match &target.status {
            Status::Failed(reason) => Some(("Not masked", &target.file.path, reason)),
            _ => None,
        });
        for (label, path, reason) in failures.chain(plan.gaps.iter().map(|(path, reason)| ("Not read", path, reason))) {
            writeln!(out, "{} {}", paint(CAUTION, format!("{label}:")), self.path(plan, path))?;
            writeln!(out, "  {}\n", printable(&plan.redact(self.scanner, reason)))?;
        }
        let scrubbed = Vec::from_iter(plan.targets.iter().filter(|target| target.status == Status::Scrubbed));
        let summary = match scrubbed.iter().map(|target| target.copies).sum() {
            _ if plan.findings.is_empty() && plan.gaps.is_empty() => paint(GOOD, "There is no credential to mask."),
            _ if scrubbed.is_empty() => "Nothing was changed.".to_owned(),
            masks => paint(GOOD, format!("Masked {} in {}.", copies(masks), count(scrubbed.len(), "file"))),
        };
        writeln!(out, "{summary}")?;
        if !plan.findings.is_empty() {
            writeln!(out, "{}", wrap(ROTATE, terminal::width()).join("\n"))?;
        }
        out.flush()
    }

    fn files(&self, out: &mut dyn Write, plan: &Plan<'_>, heading: &str, status: &Status) -> io::Result<()> {
        let targets = Vec::from_iter(plan.targets.iter().filter(|target| target.status == *status));
        if targets.is_empty() {
            return Ok(());
        }
        writeln!(out, "{}", paint(STRONG, wrap(heading, terminal::width()).join("\n")))?;
        let (shown, hidden) =
            targets.split_at(targets.len().min(if self.lists_all { usize::MAX } else { SHOWN_FILES }));
        for Target { file, copies: held, .. } in shown {
            let held = if *held == 0 { "free pages".to_owned() } else { copies(*held) };
            let path = self.path(plan, &file.path);
            let path = if self.lists_all { path } else { elide(&path, terminal::width() - MARGIN - 2) };
            writeln!(out, "  {}{path}", pad(&paint(QUIET, held + " "), MARGIN))?;
        }
        if !hidden.is_empty() {
            writeln!(out, "  {}", paint(QUIET, format!("and {} more, which --all lists", number(hidden.len()))))?;
        }
        writeln!(out)
    }

    fn path(&self, plan: &Plan<'_>, path: &Path) -> String {
        printable(&plan.redact(self.scanner, &self.app.dirs.shorten(path))).into_owned()
    }

    fn json(&self, plan: &Plan<'_>) -> serde_json::Value {
        let text = |text: &str| plan.redact(self.scanner, text);
        let files = plan.targets.iter().map(|Target { file, copies, status, .. }| {
            let (status, reason) = match status {
                Status::Planned => ("planned", None),
                Status::Scrubbed => ("scrubbed", None),
                Status::InUse => ("in-use", None),
                Status::Rewind => ("rewind", None),
                Status::Failed(reason) => ("failed", Some(text(reason))),
            };
            json!({ "path": text(&file.path.to_string_lossy()), "copies": copies, "status": status, "reason": reason })
        });
        let gaps =
            plan.gaps.iter().map(|(path, why)| json!({ "path": text(&path.to_string_lossy()), "reason": text(why) }));
        json!({
            "schema": 1,
            "findings": plan.findings,
            "files": Vec::from_iter(files),
            "gaps": Vec::from_iter(gaps),
            "note": ROTATE,
        })
    }
}

fn copies(held: u64) -> String {
    format!("{} {}", number(held), if held == 1 { "copy" } else { "copies" })
}

/// With its remedy, since `check` cannot tell what to revoke once it is masked.
fn credential(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let columns = terminal::width() - MARGIN - 2;
    let severity = pad(&paint(severity_style(finding.severity), finding.severity), MARGIN);
    writeln!(out, "  {severity}{}", clip(&printable(&format!("{}  {}", finding.title, finding.preview)), columns))?;
    let details = format!("{}, {}. {}", finding.fingerprint, copies(finding.occurrences), finding.remedy);
    wrap(&printable(&details), columns)
        .iter()
        .try_for_each(|line| writeln!(out, "  {:MARGIN$}{}", "", paint(QUIET, line)))
}
