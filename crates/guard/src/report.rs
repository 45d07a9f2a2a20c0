//! Sums up the guard's log, and tells when a host in audit mode is ready for enforcement.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;

use chaperon_hosts::{HOSTS, Host};
use chaperon_policy::{Mode, Policy};
use chaperon_store::baseline::Baseline;
use chaperon_store::log::{Log, Outcome, Source};
use chaperon_store::{Dirs, Result, activity};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// How many days in audit mode must pass without a denial before enforcement is suggested.
pub const QUIET_DAYS: i64 = 5;

/// What the guard did in a period.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// The start of the period.
    pub since: Timestamp,
    /// Each host that has ever called.
    pub hosts: Vec<HostSummary>,
    /// The rules that fired, most often first.
    pub rules: Vec<RuleSummary>,
    /// The median and 99th percentile of the time that a flagged action took to decide, in microseconds.
    pub latency_us: Option<[u64; 2]>,
    /// Lines of the log that are no records.
    pub damaged_lines: u64,
}

/// What the guard did for one host.
#[derive(Debug, Serialize)]
pub struct HostSummary {
    /// The host's id.
    pub host: &'static str,
    /// Its mode now.
    pub mode: Mode,
    /// Its prompts and tool calls in the period, clean ones included.
    pub calls: u64,
    /// Its records in the period.
    pub outcomes: BTreeMap<Outcome, u64>,
    /// In audit mode: the whole days from its first call or latest denial until now. False alarms do not count.
    pub quiet_days: Option<i64>,
}

impl HostSummary {
    /// How many records have one of `outcomes`.
    pub fn count(&self, outcomes: &[Outcome]) -> u64 {
        outcomes.iter().filter_map(|outcome| self.outcomes.get(outcome)).sum()
    }
}

/// How often one rule fired.
#[derive(Debug, Serialize)]
pub struct RuleSummary {
    /// The rule's id.
    pub rule: String,
    /// Its records in the period.
    pub count: u64,
    /// What came of the latest.
    pub outcome: Outcome,
    /// The latest one's fingerprint.
    pub fingerprint: Option<String>,
}

/// The fields of a log record that a summary needs.
#[derive(Deserialize)]
struct Brief<'a> {
    time: Timestamp,
    source: Source,
    host: Option<&'a str>,
    outcome: Outcome,
    rule: Option<&'a str>,
    fingerprint: Option<&'a str>,
    latency_us: Option<u64>,
}

/// What the log says of one host.
#[derive(Default)]
struct Tally {
    outcomes: BTreeMap<Outcome, u64>,
    first: Option<Timestamp>,
    latest_denial: Option<Timestamp>,
}

/// Sums up what happened from `since` on, in `only` or else in every host.
pub fn summarise(dirs: &Dirs, log: &Log, policy: &Policy, only: Option<&Host>, since: Timestamp) -> Result<Summary> {
    let baseline = Baseline::load(&dirs.baseline())?;
    let hosts = HOSTS.iter().filter(|host| only.is_none_or(|only| only == **host));
    let mut tallies: Vec<(&'static str, Tally)> = hosts.map(|host| (host.id, Tally::default())).collect();
    let mut rules: HashMap<String, RuleSummary> = HashMap::new();
    let (mut latencies, mut damaged_lines) = (Vec::new(), 0);
    log.visit_lines(|line| {
        let Ok(record) = serde_json::from_slice::<Brief<'_>>(line) else {
            damaged_lines += 1;
            return ControlFlow::Continue(());
        };
        let tally = tallies.iter_mut().find(|(id, _)| record.source == Source::Guard && record.host == Some(id));
        if let Some((_, tally)) = tally {
            tally.add(&record, since, &baseline);
            if let Some(rule) = record.rule.filter(|_| record.time >= since) {
                latencies.extend(record.latency_us);
                count_rule(&mut rules, rule, &record);
            }
        }
        ControlFlow::Continue(())
    })?;

    let mut hosts = Vec::new();
    for (host, tally) in tallies {
        hosts.extend(tally.finish(host, policy.mode(host), activity::calls(dirs, host, since)?));
    }
    let mut rules: Vec<_> = rules.into_values().collect();
    rules.sort_by(|a, b| (Reverse(a.count), &a.rule).cmp(&(Reverse(b.count), &b.rule)));
    latencies.sort_unstable();
    let percentile = |percent: usize| latencies[latencies.len() * percent / 100];
    let latency_us = (!latencies.is_empty()).then(|| [50, 99].map(percentile));
    Ok(Summary { since, hosts, rules, latency_us, damaged_lines })
}

/// Records come newest first, so a rule's first one is its latest.
fn count_rule(rules: &mut HashMap<String, RuleSummary>, rule: &str, record: &Brief<'_>) {
    if let Some(known) = rules.get_mut(rule) {
        known.count += 1;
    } else {
        let (outcome, fingerprint) = (record.outcome, record.fingerprint.map(str::to_owned));
        rules.insert(rule.to_owned(), RuleSummary { rule: rule.to_owned(), count: 1, outcome, fingerprint });
    }
}

impl Tally {
    fn add(&mut self, record: &Brief<'_>, since: Timestamp, baseline: &Baseline) {
        if record.time >= since {
            *self.outcomes.entry(record.outcome).or_default() += 1;
        }
        self.first = Some(self.first.map_or(record.time, |first| first.min(record.time)));
        if record.outcome == Outcome::Denied
            && self.latest_denial < Some(record.time)
            && !record.fingerprint.is_some_and(|fingerprint| baseline.accepts(fingerprint))
        {
            self.latest_denial = Some(record.time);
        }
    }

    fn finish(self, host: &'static str, mode: Mode, calls: Option<activity::Calls>) -> Option<HostSummary> {
        let first = self.first.into_iter().chain(calls.as_ref().map(|calls| calls.first)).min()?;
        let quiet = Timestamp::now().duration_since(self.latest_denial.unwrap_or(first));
        Some(HostSummary {
            host,
            mode,
            calls: calls.map_or(0, |calls| calls.count),
            outcomes: self.outcomes,
            quiet_days: (mode == Mode::Audit).then(|| quiet.as_hours() / 24),
        })
    }
}
