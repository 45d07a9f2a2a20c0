//! How far a finding spread, gathered from its locations.

use std::collections::HashSet;
use std::hash::Hash;

use chaperon_hosts::Host;
use chaperon_model::{Finding, Location, Route};
use jiff::Timestamp;
use serde::Serialize;

use crate::{Machine, words};

/// Each list is in the order in which its items were first seen.
#[derive(Debug, Serialize)]
pub(crate) struct Exposure<'a> {
    pub first_seen: Option<Timestamp>,
    pub last_seen: Option<Timestamp>,
    pub agents: Vec<&'static str>,
    pub projects: Vec<&'a str>,
    pub sessions: Vec<&'a str>,
    pub routes: Vec<Route>,
    #[serde(skip)]
    occurrences: u64,
}

impl<'a> Exposure<'a> {
    pub fn of(finding: &'a Finding) -> Self {
        let mut places: Vec<&Location> = finding.locations.iter().collect();
        places.sort_by_key(|place| (place.time.is_none(), place.time));
        let times = || places.iter().filter_map(|place| place.time);
        Self {
            first_seen: times().next(),
            last_seen: times().next_back(),
            agents: distinct(places.iter().filter_map(|place| place.agent)),
            projects: distinct(places.iter().filter_map(|place| place.project.as_deref())),
            sessions: distinct(places.iter().filter_map(|place| place.session.as_deref())),
            routes: distinct(places.iter().filter_map(|place| place.route)),
            occurrences: finding.occurrences,
        }
    }

    /// How it got into the sessions. That the host then stored it goes without saying.
    pub fn ways(&self) -> Vec<&'static str> {
        let telling = |route: &&Route| **route != Route::Stored || self.routes.len() == 1;
        self.routes.iter().filter(telling).map(|route| route.describe()).collect()
    }

    /// `2026-11-03 to 2026-12-28 (5 days ago), 14 times`, or as much of it as is known.
    pub fn when(&self, machine: &Machine) -> String {
        let mut parts = Vec::new();
        if let Some((first, last)) = self.first_seen.zip(self.last_seen) {
            let [first, last, today] = [first, last, machine.now].map(|time| machine.date(time));
            let days = if first == last { last.to_string() } else { format!("{first} to {last}") };
            parts.push(format!("{days} ({})", words::age(last, today)));
        }
        if self.occurrences > 1 {
            parts.push(words::count(self.occurrences, "time"));
        }
        parts.join(", ")
    }

    pub fn host_names(&self) -> Vec<&'static str> {
        self.agents.iter().map(|&id| Host::by_id(id).map_or(id, |host| host.name)).collect()
    }

    /// Each project's last folder, which is what people call it.
    pub fn project_names(&self) -> Vec<&'a str> {
        distinct(self.projects.iter().map(|project| words::folder_name(project)))
    }
}

/// `items` without repeats, in their order.
pub(crate) fn distinct<T: Copy + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(*item)).collect()
}
