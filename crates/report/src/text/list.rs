//! Fits findings into a number of rows: the worst in full, then a line for each kind, then a count.

use std::collections::HashMap;

use chaperon_model::{Finding, Severity, printable};

use super::card::card;
use super::{Screen, labelled, severities};
use crate::exposure::{Exposure, distinct};
use crate::layout::{COMMAND, QUIET, clip, elide, pad, paint, severity_style, width};
use crate::{Machine, words};

/// However small the screen, this many kinds of finding are named.
const FEWEST_LINES: usize = 3;

/// `findings` in `rows`, or all of them in full. With `favour_detail`, the worst are shown in full even if others are
/// then only counted. Also says how many are shown in full.
pub fn fit(
    findings: &[&Finding],
    rows: Option<usize>,
    favour_detail: bool,
    machine: &Machine,
    screen: Screen,
) -> (Vec<String>, usize) {
    let (mut lines, mut rest) = (Vec::new(), findings);
    while let [finding, after @ ..] = rest {
        let card = card(finding, machine, screen);
        if let Some(rows) = rows {
            let used = lines.len() + card.len();
            let hides_nothing = used + kinds(after).len() + usize::from(!after.is_empty()) <= rows;
            let deserves_room = favour_detail && (lines.is_empty() || used <= rows * 2 / 3);
            if finding.severity < Severity::Medium || !(hides_nothing || deserves_room) {
                break;
            }
        }
        lines.extend(card);
        lines.push(String::new());
        rest = after;
    }
    match rows {
        Some(rows) if !rest.is_empty() => {
            lines.extend(brief(rest, rows.saturating_sub(lines.len()).max(FEWEST_LINES), machine, screen));
        }
        _ => drop(lines.pop()),
    }
    (lines, findings.len() - rest.len())
}

/// `findings` gathered by severity and title, in their order.
fn kinds<'a>(findings: &[&'a Finding]) -> Vec<Vec<&'a Finding>> {
    let (mut kinds, mut indexes) = (Vec::<Vec<_>>::new(), HashMap::new());
    for &finding in findings {
        let index = *indexes.entry((finding.severity, &finding.title)).or_insert(kinds.len());
        kinds.resize_with(kinds.len().max(index + 1), Vec::new);
        kinds[index].push(finding);
    }
    kinds
}

fn brief(findings: &[&Finding], rows: usize, machine: &Machine, screen: Screen) -> Vec<String> {
    let kinds = kinds(findings);
    let (shown, hidden) = kinds.split_at(kinds.len().min(rows - 1));
    let places = shown.iter().map(|kind| width(&place(kind, screen.body() / 3, machine))).max().unwrap_or(0);
    let titles: Vec<_> = shown.iter().map(|kind| title(kind, screen.body().saturating_sub(places + 2))).collect();
    let columns = titles.iter().map(|title| width(title)).max().unwrap_or(0) + 2;
    let mut lines = Vec::new();
    for (kind, title) in shown.iter().zip(titles) {
        let place = place(kind, screen.body().saturating_sub(columns), machine);
        let label = paint(severity_style(kind[0].severity), kind[0].severity);
        lines.extend(labelled(&label, [format!("{}{}", pad(&title, columns), paint(QUIET, place))]));
    }
    let all = paint(COMMAND, "--all");
    let last = match hidden {
        [] => format!(
            "{all} {}",
            paint(QUIET, clip("shows each in full; -o report.html writes a page to share", screen.body() - 6))
        ),
        _ => format!("and {}; see {all}", severities(hidden.iter().flatten().copied())),
    };
    lines.extend(labelled("", [last]));
    lines
}

fn title(kind: &[&Finding], columns: usize) -> String {
    let times = if kind.len() > 1 { format!(" ×{}", words::number(kind.len())) } else { String::new() };
    clip(&printable(&kind[0].title), columns.saturating_sub(width(&times))) + &times
}

/// The projects and the latest day for findings in sessions; the first file for any others.
fn place(kind: &[&Finding], columns: usize, machine: &Machine) -> String {
    let exposures: Vec<_> = kind.iter().map(|finding| Exposure::of(finding)).collect();
    let projects = distinct(exposures.iter().flat_map(Exposure::project_names));
    if projects.is_empty() {
        let file = kind[0].locations.first().map(|place| words::file_and_line(machine.nearby(&place.path), place.line));
        return elide(&printable(&file.unwrap_or_default()), columns);
    }
    let last_seen = exposures.iter().filter_map(|exposure| exposure.last_seen).max();
    let age = last_seen.map(|time| words::age(machine.date(time), machine.date(machine.now)));
    let projects = match projects[..] {
        [project] => printable(project).into_owned(),
        _ => words::count(projects.len(), "project"),
    };
    clip(&age.into_iter().fold(projects, |projects, age| format!("{projects}, {age}")), columns)
}
