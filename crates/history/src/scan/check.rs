//! Credentials, attacks and near misses.

use chaperon_actions::{Memory, Ruling};
use chaperon_hosts::sessions::{Kind, Timeline};
use chaperon_model::{Category, Finding, Redacted, Report, Route, Severity, Verdict};

use super::ledger::{Ledger, Spot, count_lines};
use super::pass::{self, Goal, Step};
use super::replay::{Replay, Sessions};
use super::{Scan, injection};
use crate::{Listing, Record, StoreFile};

/// How many actions after a prompt injection are taken to follow from it.
const INJECTION_REACH: usize = 5;

/// What [`check`] found.
#[derive(Debug)]
pub struct Checked {
    /// The findings, worst first, and what was read.
    pub report: Report,
    /// How many sessions were read.
    pub sessions: u64,
}

/// Finds the credentials, attacks and near misses in the listed files.
pub fn check(listing: &Listing, scan: &Scan<'_>) -> Checked {
    let ledger = Ledger::new(listing, scan);
    pass::run(&ledger, &Check { ledger: &ledger, replay: Replay::new(scan) });
    Checked { sessions: ledger.sessions(), report: ledger.into_report() }
}

struct Check<'a> {
    ledger: &'a Ledger<'a>,
    replay: Replay<'a>,
}

impl Goal for Check<'_> {
    type State = Sessions<Session>;
    const REPORTS_SECRETS: bool = true;

    fn suspects(&self, file: &StoreFile, record: &Record<'_>) -> bool {
        (file.is_transcript() || file.saved_output().is_some()) && chaperon_prose::may_inject(record.bytes)
    }

    fn text(&self, spot: Spot<'_>, timeline: &Timeline) {
        let Some(route) = spot.file.saved_output() else { return };
        let text = String::from_utf8_lossy(spot.record.bytes);
        for (start, finding) in injection::find(self.ledger.scan.scanner, &text) {
            if spot.record.own.contains(&start) {
                let place = self.ledger.place(spot, timeline, route).below(count_lines(&text.as_bytes()[..start]));
                self.ledger.report(finding, place);
            }
        }
    }

    fn entry(&self, sessions: &mut Self::State, step: Step<'_>) {
        let Step { spot, timeline, entry, .. } = step;
        let findings = match &entry.kind {
            Kind::Call { action, .. } => {
                let session = sessions.get(&timeline.session);
                let rulings = self.replay.judge(action, timeline, &mut session.memory);
                let injection = session.count_action();
                rulings.into_iter().filter_map(|ruling| grade(ruling, injection)).collect()
            }
            Kind::Result | Kind::Context if step.is_suspect && entry.route != Route::Stored => {
                let find = |string| injection::find_in_string(self.ledger.scan.scanner, string);
                let findings = Vec::from_iter(entry.strings().flat_map(find));
                if let Some(worst) = findings.iter().max_by_key(|finding| finding.severity) {
                    let step = format!("a tool returned: {}", worst.preview);
                    sessions.get(&timeline.session).injection = Some((self.ledger.scan.scanner.redact(&step), 0));
                }
                findings
            }
            _ => return,
        };
        for finding in findings {
            self.ledger.report(finding, self.ledger.place_of(spot, timeline, entry));
        }
    }
}

#[derive(Default)]
struct Session {
    memory: Memory,
    /// The latest prompt injection, and how many actions have followed it.
    injection: Option<(Redacted, usize)>,
}

impl Session {
    /// Gives the injection that the action may obey.
    fn count_action(&mut self) -> Option<&Redacted> {
        let (injection, actions) = self.injection.as_mut()?;
        *actions += 1;
        (*actions <= INJECTION_REACH).then_some(injection)
    }
}

/// What an objection of the guard is worth in hindsight. Most of what it asks about is routine work.
fn grade(Ruling { mut finding, verdict, .. }: Ruling, injection: Option<&Redacted>) -> Option<Finding> {
    match (finding.category, injection) {
        // The secret is a finding of its own, which says how it was used.
        (Category::Secret, _) => return None,
        (Category::Unanalysed, _) => {}
        (_, Some(injection)) => {
            finding.severity = finding.severity.max(Severity::High);
            finding.chain.insert(0, injection.clone());
        }
        _ if verdict == Verdict::Ask && finding.severity < Severity::High => finding.severity = Severity::Low,
        _ => {}
    }
    Some(finding)
}
