//! Totals of a history, and what they are made of.

use std::cmp::Reverse;

use chaperon_model::{Gap, Redacted};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::events::{Seen, Stretch, What, agent, stretches};
use super::message::hash;
use super::{Counts, Error, Recall};
use crate::StoreFile;

/// What to break the totals down by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    /// The local day.
    Day,
    /// The host's id.
    #[serde(alias = "agent")]
    Host,
    /// The session's directory.
    Project,
    /// The model.
    Model,
    /// The tool. An MCP tool is named `server/tool`.
    Tool,
    /// The MCP server.
    Server,
}

/// What [`Recall::stats`] counted. It holds names and numbers, and nothing that was said.
#[derive(Debug, Serialize)]
pub struct Stats {
    /// How many sessions there are.
    pub sessions: usize,
    /// The time of the first entry.
    pub first: Option<Timestamp>,
    /// The time of the last entry.
    pub last: Option<Timestamp>,
    /// The totals.
    #[serde(flatten)]
    pub counts: Counts,
    /// By host, busiest first, like the next three.
    pub hosts: Vec<Group>,
    /// By model.
    pub models: Vec<Group>,
    /// By tool.
    pub tools: Vec<Group>,
    /// By MCP server.
    pub mcp_servers: Vec<Group>,
    /// The grouping that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Grouping>,
    /// Its groups: days in order, and others busiest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<Group>>,
    /// What could not be read.
    pub gaps: Vec<Gap>,
}

/// One day's, host's, project's, model's, tool's or server's share.
#[derive(Debug, Serialize)]
pub struct Group {
    /// Which one; empty if the records do not say.
    pub name: Redacted,
    /// The sessions that it has a part in.
    pub sessions: usize,
    /// Its share.
    #[serde(flatten)]
    pub counts: Counts,
}

/// The groups of one grouping, with the hashes of their sessions.
struct Breakdown {
    by: Grouping,
    groups: HashMap<String, (HashSet<u64>, Counts)>,
}

impl Breakdown {
    fn add(&mut self, agent: &str, stretch: &Stretch, session: u64, zone: &TimeZone) {
        if let Some(name) = [(Grouping::Host, agent), (Grouping::Project, &stretch.project)]
            .into_iter()
            .find_map(|(by, name)| (by == self.by).then_some(name))
        {
            let counts = self.group(name, session);
            return stretch.events.iter().for_each(|event| counts.add(&event.what));
        }
        for event in &stretch.events {
            let counts = match (self.by, &event.what) {
                (Grouping::Day, _) => self.group(&zone.to_datetime(event.time).date().to_string(), session),
                // A prompt comes before the record that names its model.
                (Grouping::Model, What::Call { .. } | What::Usage(_)) => self.group(&stretch.model, session),
                (Grouping::Tool, What::Call { tool, server }) => match server.as_deref() {
                    None | Some("") => self.group(tool, session),
                    Some(server) => self.group(&format!("{server}/{tool}"), session),
                },
                (Grouping::Server, What::Call { server: Some(server), .. }) => self.group(server, session),
                _ => continue,
            };
            counts.add(&event.what);
        }
    }

    fn group(&mut self, name: &str, session: u64) -> &mut Counts {
        let (sessions, counts) = self.groups.entry(name.to_owned()).or_default();
        sessions.insert(session);
        counts
    }
}

impl Recall<'_> {
    /// Counts sessions, prompts, calls and tokens. Days are those of `zone`.
    pub fn stats(&self, by: Option<Grouping>, zone: &TimeZone) -> Result<Stats, Error> {
        let groupings = [Grouping::Host, Grouping::Model, Grouping::Tool, Grouping::Server].into_iter().chain(by);
        let mut breakdowns = Vec::from_iter(groupings.map(|by| Breakdown { by, groups: HashMap::default() }));
        let (mut counts, mut sessions, mut seen) = (Counts::default(), HashSet::default(), Seen::default());
        let (mut first, mut last) = (None, None);
        let merge = |file: &StoreFile, mut stretches: Vec<Stretch>| {
            seen.drop_repeats(&mut stretches);
            for stretch in &stretches {
                let session = hash((agent(file), &stretch.session));
                sessions.insert(session);
                first = first.into_iter().chain([stretch.first]).min();
                last = last.max(Some(stretch.last));
                stretch.events.iter().for_each(|event| counts.add(&event.what));
                breakdowns.iter_mut().for_each(|breakdown| breakdown.add(agent(file), stretch, session, zone));
            }
        };
        let mut selection = self.select(StoreFile::is_transcript);
        self.read(&mut selection, |file, blocks| stretches(file, blocks, |_, _| ()), merge)?;
        let mut lists = breakdowns.into_iter().map(|breakdown| self.groups(breakdown));
        let [hosts, models, tools, mcp_servers] = std::array::from_fn(|_| lists.next().unwrap_or_default());
        let (sessions, groups, gaps) = (sessions.len(), lists.next(), selection.gaps);
        Ok(Stats { sessions, first, last, counts, hosts, models, tools, mcp_servers, by, groups, gaps })
    }

    fn groups(&self, Breakdown { by, groups }: Breakdown) -> Vec<Group> {
        let mut groups = Vec::from_iter(groups.into_iter().map(|(name, (sessions, counts))| Group {
            name: self.scanner.redact(&name),
            sessions: sessions.len(),
            counts,
        }));
        groups.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        if by != Grouping::Day {
            groups.sort_by_key(|group| Reverse((group.counts.tokens(), group.counts.tool_calls, group.sessions)));
        }
        groups
    }
}
