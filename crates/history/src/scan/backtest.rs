//! What the guard would have done in past sessions.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::sync::Mutex;

use chaperon_actions::{Memory, Ruling};
use chaperon_hosts::sessions::{Kind, Role};
use chaperon_model::{Action, Coverage, Finding, Redacted, Report, Verdict};
use chaperon_secrets::Secret;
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
    /// The tool results that held a credential, which it masks where the host allows that.
    pub results_masked: u64,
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
    counted: HashSet<u64>,
}

impl Counts {
    /// A resumed or forked session repeats its past.
    fn is_new(&mut self, identity: impl Hash) -> bool {
        self.counted.insert(foldhash::quality::FixedState::default().hash_one(identity))
    }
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
            _ if !is_wanted || step.secrets.is_empty() => {}
            Kind::Prompt if spot.file.role == Role::Transcript && !timeline.is_subagent => {
                let action = Action::Prompt { text: entry.text().into_owned() };
                if self.objection(&action, step, &mut Memory::default()).is_some() {
                    let mut counts = lock(&self.counts);
                    let is_new = timeline.time.is_none() || counts.is_new((timeline.time, action));
                    counts.totals.prompts_blocked += u64::from(is_new);
                }
            }
            Kind::Result if spot.file.is_transcript() && self.is_masked(step.secrets) => {
                let mut counts = lock(&self.counts);
                let is_new = entry.id.len() < UNIQUE_ID_LENGTH || counts.is_new(entry.id);
                counts.totals.results_masked += u64::from(is_new);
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

    fn is_masked(&self, secrets: &[(Secret, Finding)]) -> bool {
        let policy = self.ledger.scan.policy;
        let is_hidden = |(secret, finding): &(Secret, Finding)| {
            secret.is_confident() && policy.hides(&secret.rule, || self.baseline.accepts(&finding.fingerprint))
        };
        policy.masks_results() && secrets.iter().any(is_hidden)
    }

    fn count(&self, action: &Action, Step { spot, timeline, entry, .. }: Step<'_>, objection: Option<Ruling>) {
        let mut counts = lock(&self.counts);
        // One id may cover several actions, such as the files of a patch.
        if entry.id.len() >= UNIQUE_ID_LENGTH && !counts.is_new((entry.id, action)) {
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
