//! The figures behind the charts. Positions are percentages, so that a chart stretches without stretching its text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chaperon_model::{Finding, Severity, printable};
use jiff::civil::Date;

use crate::Machine;
use crate::assessment::tally;
use crate::exposure::Exposure;

const BARS: usize = 6;
const LANES: usize = 12;
const COLUMNS: i64 = 60;
const TICKS: i64 = 5;

type Leak<'a> = (&'a Finding, Exposure<'a>);

/// The number of leaks for each value of one property.
pub struct Chart {
    pub heading: &'static str,
    pub bars: Vec<Bar>,
    /// The values that have no bar.
    pub others: usize,
}

pub struct Bar {
    pub label: String,
    pub count: usize,
    pub segments: Vec<Segment>,
}

/// One severity's part of a bar or column.
pub struct Segment {
    pub severity: Severity,
    pub start: f32,
    pub length: f32,
}

/// When credentials leaked, from the first leak until today.
pub struct Timeline {
    pub ticks: Vec<(f32, String)>,
    /// The number of days in a column.
    pub step: i64,
    pub column_width: f32,
    /// The periods in which a credential was first seen.
    pub columns: Vec<Column>,
    pub peak: usize,
    /// The worst leaks.
    pub lanes: Vec<Lane>,
    /// The leaks that have no lane.
    pub others: usize,
}

pub struct Column {
    pub position: f32,
    pub first_day: Date,
    pub count: usize,
    pub segments: Vec<Segment>,
}

/// The days on which one credential was seen.
pub struct Lane {
    /// Its place in the list of what to rotate, from 1.
    pub rank: usize,
    pub label: String,
    pub severity: Severity,
    pub first: f32,
    pub last: f32,
    pub sightings: Vec<f32>,
}

/// Leaks by host, by project and by route.
pub fn breakdowns(leaks: &[Leak]) -> Vec<Chart> {
    let charts = [
        chart("By host", leaks, |exposure| exposure.host_names()),
        chart("By project", leaks, |exposure| exposure.project_names()),
        chart("By route", leaks, |exposure| exposure.ways()),
    ];
    charts.into_iter().filter(|chart| !chart.bars.is_empty()).collect()
}

fn chart<'a>(heading: &'static str, leaks: &[Leak<'a>], labels: impl Fn(&Exposure<'a>) -> Vec<&'a str>) -> Chart {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (finding, exposure) in leaks {
        labels(exposure).into_iter().for_each(|label| groups.entry(label).or_default().push(*finding));
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, findings)| Reverse(findings.len()));
    let peak = groups.first().map_or(0, |(_, findings)| findings.len());
    let bar = |(label, findings): &(&str, Vec<_>)| Bar {
        label: printable(label).into_owned(),
        count: findings.len(),
        segments: stack(findings, peak),
    };
    Chart { heading, bars: groups.iter().take(BARS).map(bar).collect(), others: groups.len().saturating_sub(BARS) }
}

/// `findings` by severity, on a scale that ends at `peak`.
fn stack(findings: &[&Finding], peak: usize) -> Vec<Segment> {
    let mut end = 0.0;
    let segment = |(severity, count)| {
        let (start, length) = (end, 100.0 * count as f32 / peak as f32);
        end += length;
        Segment { severity, start, length }
    };
    tally(findings.iter().copied()).into_iter().map(segment).collect()
}

impl Timeline {
    /// None if no leak has a time.
    pub fn new(leaks: &[Leak], machine: &Machine) -> Option<Self> {
        let today = machine.date(machine.now);
        // A clock that ran ahead must not push a leak off the chart.
        let age = |time| (today.duration_since(machine.date(time)).as_hours() / 24).max(0);
        let day = |age: i64| today.saturating_sub(jiff::SignedDuration::from_hours(age * 24));
        let dated = || {
            let ranked = leaks.iter().zip(1..);
            ranked.filter_map(|((finding, exposure), rank)| Some((rank, *finding, age(exposure.first_seen?))))
        };
        let oldest = dated().map(|(.., age)| age).max()?;
        let step = oldest / COLUMNS + 1;
        let columns = (oldest / step + 1).max(14);
        let days = columns * step;
        let position = |age: i64| 100.0 * ((days - age) as f32 - 0.5) / days as f32;

        let mut periods = BTreeMap::<_, Vec<_>>::new();
        dated().for_each(|(_, finding, age)| periods.entry(columns - 1 - age / step).or_default().push(finding));
        let peak = periods.values().map(Vec::len).max()?;
        let column = |(&index, findings): (&i64, &Vec<_>)| Column {
            position: 100.0 * index as f32 / columns as f32,
            first_day: day(days - 1 - index * step),
            count: findings.len(),
            segments: stack(findings, peak),
        };
        let lane = |(rank, finding, first): (usize, &Finding, i64)| {
            let ages = crate::exposure::distinct(finding.locations.iter().filter_map(|place| place.time).map(age));
            Lane {
                rank,
                label: printable(&finding.title).into_owned(),
                severity: finding.severity,
                first: position(first),
                last: position(ages.iter().copied().min().unwrap_or(first)),
                sightings: ages.into_iter().map(position).collect(),
            }
        };
        let tick = |index| {
            let age = (days - 1) * index / (TICKS - 1);
            let label = day(age).strftime(if days > 300 { "%b %Y" } else { "%-d %b" });
            (position(age), if age == 0 { "today".to_owned() } else { label.to_string() })
        };
        Some(Self {
            ticks: (0..TICKS).rev().map(tick).collect(),
            step,
            column_width: 100.0 / columns as f32,
            columns: periods.iter().map(column).collect(),
            peak,
            lanes: dated().take(LANES).map(lane).collect(),
            others: leaks.len() - dated().take(LANES).count(),
        })
    }

    /// `day` or `3 days`.
    pub fn period(&self) -> String {
        if self.step == 1 { "day".to_owned() } else { format!("{} days", self.step) }
    }
}
