//! The text that people read in a terminal. It carries styles, which the writer may drop.

mod card;
mod list;

use std::collections::BTreeMap;
use std::io::{self, Write};

use chaperon_model::{Category, Finding, Gap, Severity, printable};

pub use self::card::card;
use crate::assessment::tally;
use crate::layout::{CAUTION, COMMAND, GOOD, QUIET, STRONG, clip, elide, pad, paint, severity_style, width, wrap};
use crate::{Assessment, GuardState, Machine, Scan, Scope, Subject, words};

/// The columns of a severity or label, and of the gap after it.
const GUTTER: usize = 10;
/// The gaps that are named on one screen.
const GAPS_SHOWN: usize = 3;
/// The hosts whose trouble is named on one screen.
const TROUBLES_SHOWN: usize = 2;

/// The room to lay text out in.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    /// Its columns.
    pub width: usize,
    /// Its rows; none to leave nothing out.
    pub height: Option<usize>,
}

impl Screen {
    /// The columns right of the gutter.
    fn body(self) -> usize {
        self.width.saturating_sub(GUTTER)
    }

    /// `limit` on one screen, and no limit when everything is asked for.
    fn limit(self, limit: usize) -> usize {
        if self.height.is_some() { limit } else { usize::MAX }
    }

    /// `path` in `columns` on one screen, and whole, so that it can be copied, when everything is asked for.
    fn path(self, path: &str, columns: usize) -> String {
        elide(&printable(path), self.limit(columns))
    }
}

/// Writes the summary, as many findings as fit, `extra`, what was not read, and the next commands.
pub fn write(out: &mut dyn Write, assessment: &Assessment, extra: &str, screen: Screen) -> io::Result<()> {
    let machine = &assessment.machine;
    let findings: Vec<&Finding> = assessment.findings().into_iter().map(|(_, finding)| finding).collect();
    let heading_width = assessment.scans.iter().map(|scan| scan.subject.heading().len()).max().unwrap_or(0);
    let scope = assessment.scope.caveat().into_iter().flat_map(|scope| wrap(&printable(scope), screen.width));
    let mut header: Vec<_> = scope.map(|line| paint(QUIET, line)).collect();
    header.extend(assessment.scans.iter().flat_map(|scan| summary(scan, heading_width, screen)));
    header.extend(protection(assessment, heading_width, screen));

    let mut unread = gaps(&paint(CAUTION, "not read"), assessment.gaps().collect(), machine, screen);
    unread.extend(partly_understood(assessment, screen));
    let footer =
        |in_full| [extra.lines().map(str::to_owned).collect(), unread.clone(), next_steps(assessment, in_full, screen)];

    let fixed: usize = footer(0).iter().filter(|block| !block.is_empty()).map(|block| block.len() + 1).sum();
    // One row is the blank line under the header, and one is for the shell's next prompt.
    let rows = screen.height.map(|height| height.saturating_sub(header.len() + fixed + 2));
    let (body, in_full) = list::fit(&findings, rows, assessment.scans.len() == 1, machine, screen);

    let blocks = [header, body].into_iter().chain(footer(in_full)).filter(|block| !block.is_empty());
    writeln!(out, "{}", blocks.map(|block| block.join("\n")).collect::<Vec<_>>().join("\n\n"))
}

fn summary(scan: &Scan, heading_width: usize, screen: Screen) -> Vec<String> {
    let coverage = &scan.report.coverage;
    let outcome = if !scan.report.findings.is_empty() {
        severities(scan.findings())
    } else if !coverage.gaps.is_empty() {
        paint(CAUTION, "incomplete: nothing found in what was read")
    } else if coverage.files == 0 {
        "none to scan".to_owned()
    } else {
        paint(GOOD, "nothing found")
    };
    let mut facts = Vec::new();
    if coverage.files > 0 {
        facts.push(format!("{}, {}", words::count(coverage.files, "file"), words::size(coverage.bytes)));
    }
    if scan.accepted > 0 {
        facts.push(format!("{} accepted", words::number(scan.accepted)));
    }
    let left = format!("{}  {outcome}", paint(STRONG, pad(scan.subject.heading(), heading_width)));
    if facts.is_empty() {
        return vec![left];
    }
    let facts = paint(QUIET, facts.join(", "));
    match spread(&left, &facts, screen) {
        Some(line) => vec![line],
        None => vec![left, format!("{}  {facts}", pad("", heading_width))],
    }
}

/// A line for each state that the guard is in, worst first, then what is amiss with it.
fn protection(assessment: &Assessment, heading_width: usize, screen: Screen) -> Vec<String> {
    let Some(hosts) = &assessment.protection else { return Vec::new() };
    let columns = screen.width.saturating_sub(heading_width + 2);
    let mut states = BTreeMap::<_, Vec<_>>::new();
    hosts.iter().for_each(|host| states.entry(host.state).or_default().push(host.name));
    let line = |(state, names): (GuardState, Vec<_>)| {
        let naming = |count| format!("guard {} in {}", state.describe(), words::list(&names, count));
        let line = (1..=names.len()).rev().map(naming).find(|line| width(line) <= columns);
        paint(state.concern().map_or(GOOD, severity_style), line.unwrap_or_else(|| clip(&naming(1), columns)))
    };
    let mut lines: Vec<_> = states.into_iter().map(line).collect();
    if lines.is_empty() {
        lines.push("no coding agent found to guard".to_owned());
    }
    for host in assessment.troubled().take(screen.limit(TROUBLES_SHOWN)) {
        // The fix follows the semicolon, and `doctor` gives it.
        let trouble = host.detail.split("; ").take(screen.limit(1)).collect::<Vec<_>>().join("; ");
        let note = wrap(&format!("{}: {}", host.name, printable(&trouble)), columns);
        lines.extend(note.into_iter().take(screen.limit(2)).map(|line| paint(CAUTION, line)));
    }
    let headings = std::iter::once("Protection").chain(std::iter::repeat(""));
    headings
        .zip(lines)
        .map(|(heading, line)| format!("{}  {line}", paint(STRONG, pad(heading, heading_width))))
        .collect()
}

/// `2 critical, 5 high`, in their colours.
fn severities<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let part = |(severity, count)| paint(severity_style(severity), format!("{} {severity}", words::number(count)));
    tally(findings).into_iter().map(part).collect::<Vec<_>>().join(", ")
}

/// One line with `left` at its start and `right` at its end, if both fit.
fn spread(left: &str, right: &str, screen: Screen) -> Option<String> {
    let columns = screen.width.checked_sub(width(right)).filter(|columns| width(left) + 2 <= *columns)?;
    Some(format!("{}{right}", pad(left, columns)))
}

/// `lines` with `label` in the gutter of the first.
fn labelled(label: &str, lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    let gutter = format!("{}{label}  ", pad("", (GUTTER - 2).saturating_sub(width(label))));
    std::iter::once(gutter).chain(std::iter::repeat(pad("", GUTTER))).zip(lines).map(|(gutter, line)| gutter + &line)
}

fn gaps(label: &str, gaps: Vec<&Gap>, machine: &Machine, screen: Screen) -> Vec<String> {
    let shown = if gaps.len() <= screen.limit(GAPS_SHOWN) { gaps.len() } else { GAPS_SHOWN - 1 };
    let mut lines = Vec::new();
    for gap in &gaps[..shown] {
        let (path, reason) = (screen.path(&machine.nearby(&gap.path), screen.body()), printable(&gap.reason));
        if width(&path) + 2 + width(&reason) <= screen.body() {
            lines.push(format!("{path}  {}", paint(QUIET, reason)));
        } else {
            lines.push(path);
            lines.extend(wrap(&reason, screen.body()).into_iter().map(|line| paint(QUIET, line)));
        }
    }
    if shown < gaps.len() {
        lines.push(format!("and {} more; {} names them", words::number(gaps.len() - shown), paint(COMMAND, "--all")));
    }
    labelled(label, lines).collect()
}

fn partly_understood(assessment: &Assessment, screen: Screen) -> Vec<String> {
    let (label, files) = (paint(QUIET, "as text"), assessment.partly_understood().collect::<Vec<_>>());
    if screen.height.is_none() || files.is_empty() {
        return gaps(&label, files, &assessment.machine, screen);
    }
    let note = format!("{} only partly understood (see --all)", words::count(files.len(), "file"));
    labelled(&label, wrap(&note, screen.body())).collect()
}

/// The commands to type, given that the first `in_full` findings are shown in full.
fn next_steps(assessment: &Assessment, in_full: usize, screen: Screen) -> Vec<String> {
    let steps = match assessment.scope {
        Scope::Demo => {
            vec![("assess --demo -o demo.html", "see the report for sharing"), ("assess", "scan this machine")]
        }
        _ => due_steps(assessment, in_full),
    };
    let columns = steps.iter().map(|(command, _)| command.len()).max().unwrap_or(0);
    let line = |(command, purpose): &(&str, &str)| {
        let command = format!("chaperon {}  ", pad(command, columns));
        let purpose = clip(purpose, screen.body().saturating_sub(command.len()));
        format!("{}{}", paint(COMMAND, command), paint(QUIET, purpose))
    };
    labelled(&paint(STRONG, "next"), steps.iter().map(line)).collect()
}

/// Each step's command and purpose.
fn due_steps(assessment: &Assessment, in_full: usize) -> Vec<(&'static str, &'static str)> {
    let mut serious = assessment.findings();
    serious.retain(|(_, finding)| finding.severity >= Severity::Medium);
    let is_overview = assessment.scans.len() > 1;
    let triage = match serious.get(in_full) {
        Some((subject, _)) if is_overview => (subject.command(), "see the worst in full, with the fix"),
        _ => ("baseline accept ID", "silence a false alarm"),
    };
    let has_leaks =
        serious.iter().any(|(subject, it)| (*subject, it.category) == (Subject::Sessions, Category::Secret));
    let is_off = assessment.unguarded().any(|host| host.state == GuardState::Off);
    let has_sessions =
        assessment.scans.iter().any(|it| it.subject == Subject::Sessions && it.report.coverage.files > 0);
    let is_new = is_overview && !has_sessions && assessment.scope == Scope::Whole;
    let steps = [
        (!serious.is_empty(), triage),
        (has_leaks, ("scrub", "after rotating them, mask the copies")),
        (assessment.troubled().next().is_some(), ("doctor", "see what is amiss with the guard")),
        (is_off, ("setup", "switch the guard on")),
        (is_new, ("assess --demo", "see what it finds in a made-up history")),
    ];
    let mut steps = Vec::from_iter(steps.into_iter().filter_map(|(due, step)| due.then_some(step)));
    steps.sort_by_key(|(command, _)| command.starts_with("baseline"));
    steps
}
