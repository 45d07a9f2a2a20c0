//! The list of sessions.

use std::cmp::Reverse;

use chaperon_model::{Gap, Redacted};
use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;

use super::events::{Seen, Stretch, What, agent, stretches};
use super::read::Blocks;
use super::{Counts, Error, Recall};
use crate::StoreFile;

const TITLE_LENGTH: usize = 120;
/// Kept until the whole history's secrets are known, with room for one that starts inside the title.
const DRAFT_LENGTH: usize = 4 * TITLE_LENGTH;

/// Whether to give the start of each session's first prompt, which is message content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Titles {
    /// Give it, masked.
    With,
    /// Give nothing that was said.
    Without,
}

/// What [`Recall::sessions`] found.
#[derive(Debug, Serialize)]
pub struct Sessions {
    /// The one that was last active comes first.
    pub sessions: Vec<Session>,
    /// What could not be read.
    pub gaps: Vec<Gap>,
}

/// One conversation, with those of its subagents.
#[derive(Debug, Serialize)]
pub struct Session {
    /// Its id.
    pub id: Redacted,
    /// The id of its host.
    pub agent: &'static str,
    /// The directory that it started in; empty if unknown.
    pub project: Redacted,
    /// The time of its first entry.
    pub started: Timestamp,
    /// The time of its last entry.
    pub ended: Timestamp,
    /// The models that answered.
    pub models: Vec<Redacted>,
    /// How much happened in it.
    #[serde(flatten)]
    pub counts: Counts,
    /// The start of its first prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<Redacted>,
}

/// A session whose names are not masked yet.
struct Draft {
    /// Whether it is a subagent's and its time, which say whose directory is the session's.
    project: Option<((bool, Timestamp), String)>,
    started: Timestamp,
    ended: Timestamp,
    models: Vec<String>,
    counts: Counts,
    title: Option<(Timestamp, Redacted)>,
}

impl Draft {
    fn new(time: Timestamp) -> Self {
        Self { project: None, started: time, ended: time, models: Vec::new(), counts: Counts::default(), title: None }
    }

    fn add(&mut self, Stretch { project, model, is_subagent, first, last, events, .. }: Stretch) {
        (self.started, self.ended) = (self.started.min(first), self.ended.max(last));
        if !project.is_empty() {
            self.project = self.project.take().into_iter().chain([((is_subagent, first), project)]).min();
        }
        let answered = events.iter().any(|event| !matches!(event.what, What::Prompt));
        if answered && !model.is_empty() && !self.models.contains(&model) {
            self.models.push(model);
        }
        events.iter().for_each(|event| self.counts.add(&event.what));
    }
}

/// The first prompt of each session in a file.
type FirstPrompts = HashMap<String, (Timestamp, Redacted)>;

impl Recall<'_> {
    /// Lists the sessions. With a time in the filter, only what happened since then is counted.
    pub fn sessions(&self, titles: Titles) -> Result<Sessions, Error> {
        let read = |file: &StoreFile, blocks: &mut Blocks<'_>| {
            let mut prompts = FirstPrompts::default();
            let stretches = stretches(file, blocks, |timeline, prompt| {
                if titles == Titles::With && !prompts.contains_key(&timeline.session) {
                    let title = self.scanner.redact(prompt.text().trim()).clip(DRAFT_LENGTH);
                    prompts.insert(timeline.session.clone(), (timeline.time.unwrap_or(file.modified), title));
                }
            });
            (stretches, prompts)
        };
        let (mut drafts, mut seen) = (HashMap::<_, Draft>::default(), Seen::default());
        let merge = |file: &StoreFile, (mut stretches, mut prompts): (Vec<Stretch>, FirstPrompts)| {
            seen.drop_repeats(&mut stretches);
            for mut stretch in stretches {
                let (id, first) = (std::mem::take(&mut stretch.session), stretch.first);
                let title = prompts.remove(&id);
                let draft = drafts.entry((agent(file), id)).or_insert_with(|| Draft::new(first));
                draft.title = draft.title.take().into_iter().chain(title).min();
                draft.add(stretch);
            }
        };
        let mut selection = self.select(StoreFile::is_transcript);
        let masker = match titles {
            Titles::With => Some(self.read_and_learn(&mut selection, read, merge)?),
            Titles::Without => self.read(&mut selection, read, merge).map(|()| None)?,
        };
        let mut sessions = Vec::from_iter(drafts.into_iter().map(|((agent, id), draft)| Session {
            id: self.scanner.redact(&id),
            agent,
            project: self.scanner.redact(&draft.project.unwrap_or_default().1),
            started: draft.started,
            ended: draft.ended,
            models: draft.models.iter().map(|model| self.scanner.redact(model)).collect(),
            counts: draft.counts,
            title: masker.as_ref().zip(draft.title).map(|(masker, (_, title))| masker.mask(&title).clip(TITLE_LENGTH)),
        }));
        sessions.sort_unstable_by(|a, b| (Reverse(a.ended), &a.id, a.agent).cmp(&(Reverse(b.ended), &b.id, b.agent)));
        Ok(Sessions { sessions, gaps: selection.gaps })
    }
}
