//! What the guard would have done in past sessions.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Mutex;

use chaperon_actions::{Memory, Ruling};
use chaperon_hosts::sessions::{Kind, Role};
use chaperon_model::{Action, Coverage, Finding, Redacted, Report, Verdict};
use chaperon_store::baseline::Baseline;
use foldhash::HashSet;
use jiff::Timestamp;
use serde::Serialize;

use super::Scan;
use super::ledger::Ledger;
use super::pass::{self, Goal, Step};
use super::replay::{Replay, Sessions};
use crate::Listing;
use crate::workers::lock;

const EXAMPLES: usize = 10;
/// A shorter id of a call is a counter, which says nothing across sessions.
const UNIQUE_ID_LENGTH: usize = 16;

/// What the guard would have done.
#[derive(Debug, Default, Serialize)]
pub struct Backtest {
    /// The tool calls that were replayed.
    pub actions: u64,
    /// Those that it would have asked about.
    pub ask: u64,
    /// Those that it would have denied.
    pub deny: u64,
    /// The prompts that it would have held back. They are not among the actions.
    pub prompts_blocked: u64,
    /// How many sessions were read.
    pub sessions: u64,
    /// When the first action was recorded.
    pub first: Option<Timestamp>,
    /// When the last action was recorded.
    pub last: Option<Timestamp>,
    /// The rules that decided, strictest and busiest first. An action counts for one of them.
    pub rules: Vec<RuleCount>,
    /// What was read.
    pub coverage: Coverage,
}

/// How often one rule decided.
#[derive(Debug, Serialize)]
pub struct RuleCount {
    /// The rule's id.
    pub rule: Redacted,
    /// What it decided.
    pub verdict: Verdict,
    /// How often.
    pub count: u64,
    /// What it objected to, most frequent first.
    pub examples: Vec<Finding>,
}

/// Replays the listed sessions through the guard's rules. Nothing is run, and the disk has no say in a verdict.
pub fn backtest(listing: &Listing, scan: &Scan<'_>, baseline: &Baseline) -> Backtest {
    let ledger = Ledger::new(listing, scan);
    let trial = Trial { ledger: &ledger, replay: Replay::new(scan), baseline, counts: Mutex::default() };
    pass::run(&ledger, &trial);
    let Counts { totals, decisions, .. } = std::mem::take(&mut *lock(&trial.counts));
    let sessions = ledger.sessions();
    let Report { mut findings, coverage } = ledger.into_report();
    findings.sort_by_key(|each| Reverse((each.occurrences, each.locations.last().and_then(|latest| latest.time))));
    let mut rules = Vec::from_iter(decisions.into_iter().map(|((rule, verdict), count)| {
        let examples = findings.iter().filter(|finding| finding.rule == rule).take(EXAMPLES).cloned().collect();
        RuleCount { rule, verdict, count, examples }
    }));
    rules.sort_by_key(|rule| Reverse((rule.verdict, rule.count)));
    Backtest { rules, sessions, coverage, ..totals }
}

struct Trial<'a> {
    ledger: &'a Ledger<'a>,
    replay: Replay<'a>,
    baseline: &'a Baseline,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    totals: Backtest,
    decisions: BTreeMap<(Redacted, Verdict), u64>,
    /// The hashes of the calls that were counted: a resumed or forked session repeats its past.
    calls: HashSet<u64>,
}

impl Goal for Trial<'_> {
    type State = Sessions<Memory>;
    const REPORTS_SECRETS: bool = false;

    fn entry(&self, sessions: &mut Self::State, step: Step<'_>) {
        let Step { spot, timeline, entry, .. } = step;
        let is_wanted = self.ledger.scan.filter.has(&timeline.session, &timeline.project, spot.time(timeline));
        match &entry.kind {
            Kind::Call { action, .. } => {
                // Even a call that the filter leaves out is judged, since it may start a chain.
                let objection = self.objection(action, step, sessions.get(&timeline.session));
                if is_wanted {
                    self.count(action, step, objection);
                }
            }
            // Only a prompt with a secret in it can be held back, and only one that the user typed.
            Kind::Prompt if step.has_secret && is_wanted && spot.file.role == Role::Transcript => {
                let action = Action::Prompt { text: entry.text().into_owned() };
                let is_held = !timeline.is_subagent && self.objection(&action, step, &mut Memory::default()).is_some();
                lock(&self.counts).totals.prompts_blocked += u64::from(is_held);
            }
            _ => {}
        }
    }
}

impl Trial<'_> {
    fn objection(&self, action: &Action, step: Step<'_>, memory: &mut Memory) -> Option<Ruling> {
        let rulings = self.replay.judge(action, step.timeline, memory);
        rulings.into_iter().find(|ruling| !self.baseline.accepts(&ruling.finding.fingerprint))
    }

    fn count(&self, action: &Action, Step { spot, timeline, entry, .. }: Step<'_>, objection: Option<Ruling>) {
        // One id may cover several actions, such as the files of a patch.
        let identity = foldhash::quality::FixedState::default().hash_one((entry.id, action));
        let mut counts = lock(&self.counts);
        if entry.id.len() >= UNIQUE_ID_LENGTH && !counts.calls.insert(identity) {
            return;
        }
        let (Counts { totals, decisions, .. }, time) = (&mut *counts, spot.time(timeline));
        totals.actions += 1;
        totals.first = Some(totals.first.map_or(time, |first| first.min(time)));
        totals.last = totals.last.max(Some(time));
        let Some(Ruling { finding, verdict, .. }) = objection else { return };
        *if verdict == Verdict::Deny { &mut totals.deny } else { &mut totals.ask } += 1;
        *decisions.entry((finding.rule.clone(), verdict)).or_default() += 1;
        drop(counts);
        self.ledger.report(finding, self.ledger.place_of(spot, timeline, entry));
    }
}
