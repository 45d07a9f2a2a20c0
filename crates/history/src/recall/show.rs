//! One session's messages.

use std::collections::BTreeSet;

use chaperon_model::{Gap, Redacted};
use foldhash::HashSet;
use serde::Serialize;

use super::events::agent;
use super::message::{identity, text};
use super::read::Blocks;
use super::{Error, Message, Recall, Speaker, Window};
use crate::{Filter, Format, StoreFile, Timeline};

/// How to show a session. The default is all of it.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// Whether the id must be whole, and not just the start of one.
    pub exact: bool,
    /// Only these speakers' messages, unless empty.
    pub roles: Vec<Speaker>,
    /// Which of the messages, oldest first.
    pub window: Window,
    /// The most characters to give of each.
    pub clip: Option<usize>,
}

/// What [`Recall::show`] found.
#[derive(Debug, Serialize)]
pub struct Conversation {
    /// The id of the host.
    pub agent: &'static str,
    /// The session's id.
    pub session: Redacted,
    /// The session's directory; empty if unknown.
    pub project: Redacted,
    /// How many messages it has, in the window or not.
    pub total: usize,
    /// Those in the window. A subagent's stand where they happened.
    pub messages: Vec<Said>,
    /// What could not be read.
    pub gaps: Vec<Gap>,
}

/// A message with its text.
#[derive(Debug, Serialize)]
pub struct Said {
    /// Whose it is, and when.
    #[serde(flatten)]
    pub message: Message,
    /// Its text, which ends in `…` if it was cut.
    pub text: Redacted,
}

/// A session that an id may stand for. Of those with one id, the least has the best claim to name its directory.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    session: String,
    agent: &'static str,
    is_subagent: bool,
    has_no_project: bool,
    project: String,
}

impl Recall<'_> {
    /// The messages of the one session whose id starts with `id`.
    pub fn show(&self, id: &str, view: &View) -> Result<Conversation, Error> {
        let filter = Filter { session: Some(id.to_owned()), ..self.filter.clone() };
        let recall = Recall { filter: &filter, ..*self };
        let mut selection = recall.select(StoreFile::is_transcript);
        let (mut candidates, mut files) = (BTreeSet::new(), Vec::new());
        let masker = recall.read_and_learn(
            &mut selection,
            |file, blocks| candidates_in(id, file, blocks),
            |file, found: BTreeSet<Candidate>| {
                files.extend((!found.is_empty()).then(|| file.clone()));
                candidates.extend(found);
            },
        )?;
        let chosen = self.choose(id, view.exact, candidates)?;

        selection.files = files;
        selection.files.retain(|file| agent(file) == chosen.agent);
        let read = |file: &StoreFile, blocks: &mut Blocks<'_>| {
            let mut messages = Vec::new();
            blocks.entries(|timeline, entry, _| {
                let role = Speaker::of(timeline, &entry).filter(|role| role.is_among(&view.roles));
                let Some(role) = role.filter(|_| timeline.session == chosen.session) else { return };
                let time = timeline.time.unwrap_or(file.modified);
                let message = Message::new(&entry, role, time, timeline.is_subagent, &masker);
                let text = text(&entry, &masker).clip(view.clip.unwrap_or(usize::MAX));
                if !text.is_empty() || message.tool.is_some() {
                    messages.push((identity(timeline, &entry), Said { message, text }));
                }
            });
            messages
        };
        let (mut messages, mut seen) = (Vec::new(), HashSet::default());
        recall.read(&mut selection, read, |_, mut found: Vec<(Option<u64>, Said)>| {
            found.retain(|(identity, _)| identity.is_none_or(|identity| !seen.contains(&identity)));
            seen.extend(found.iter().filter_map(|(identity, _)| *identity));
            // A clock that was set back must not reorder the messages of one file.
            let mut latest = jiff::Timestamp::MIN;
            messages.extend(found.into_iter().map(|(_, said)| {
                latest = latest.max(said.message.time);
                (latest, said)
            }));
        })?;
        messages.sort_by_key(|(time, _)| *time);
        Ok(Conversation {
            agent: chosen.agent,
            session: masker.mask(&chosen.session),
            project: masker.mask(&chosen.project),
            total: messages.len(),
            messages: view.window.of(messages).into_iter().map(|(_, said)| said).collect(),
            gaps: selection.gaps,
        })
    }

    fn choose(&self, id: &str, exact: bool, candidates: BTreeSet<Candidate>) -> Result<Candidate, Error> {
        let mut candidates = Vec::from_iter(candidates);
        candidates.dedup_by(|a, b| (&a.session, a.agent) == (&b.session, b.agent));
        if exact || candidates.iter().any(|candidate| candidate.session == id) {
            candidates.retain(|candidate| candidate.session == id);
        }
        if let [first, second, ..] = &candidates[..] {
            let name = |it: &Candidate| format!("{} ({})", self.scanner.redact(&it.session), it.agent);
            return Err(Error::Ambiguous(vec![name(first), name(second)]));
        }
        candidates.pop().ok_or_else(|| Error::NoSession(self.scanner.redact(id).to_string()))
    }
}

/// The sessions in one file whose id starts with `id`, which must be the filter's too.
fn candidates_in(id: &str, file: &StoreFile, blocks: &mut Blocks<'_>) -> BTreeSet<Candidate> {
    let may_come_later = matches!(file.format, Format::Database(_)) || file.session.starts_with(id);
    let is_another = |it: &Timeline| !may_come_later && !it.session.is_empty() && !it.session.starts_with(id);
    let mut found = BTreeSet::new();
    blocks.entries_until(is_another, |timeline, _, _| {
        let (session, project) = (timeline.session.clone(), timeline.project.clone());
        let (is_subagent, has_no_project) = (timeline.is_subagent, project.is_empty());
        found.insert(Candidate { session, agent: agent(file), is_subagent, has_no_project, project });
    });
    found
}
