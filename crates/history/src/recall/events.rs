//! What there is to count in a transcript, with each thing counted once.

use chaperon_model::Action;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde::Serialize;

use super::message::{hash, identity};
use super::read::Blocks;
use crate::{Entry, Kind, StoreFile, Timeline, Tokens};

/// How much happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// What the user typed. The task of a subagent is not one.
    pub prompts: u64,
    /// Tool calls, those of subagents included.
    pub tool_calls: u64,
    /// Input tokens that were not cached.
    pub input_tokens: u64,
    /// Output tokens, with reasoning.
    pub output_tokens: u64,
    /// Input tokens read from the cache.
    pub cache_read_tokens: u64,
    /// Input tokens written to the cache.
    pub cache_write_tokens: u64,
}

impl Counts {
    /// All tokens. None is in two of the counts.
    pub fn tokens(&self) -> u64 {
        let counts = [self.input_tokens, self.output_tokens, self.cache_read_tokens, self.cache_write_tokens];
        counts.into_iter().fold(0, u64::saturating_add)
    }

    pub(super) fn add(&mut self, what: &What) {
        match what {
            What::Prompt => self.prompts += 1,
            What::Call { .. } => self.tool_calls += 1,
            What::Usage(tokens) => {
                self.input_tokens = self.input_tokens.saturating_add(tokens.input);
                self.output_tokens = self.output_tokens.saturating_add(tokens.output);
                self.cache_read_tokens = self.cache_read_tokens.saturating_add(tokens.cache_read);
                self.cache_write_tokens = self.cache_write_tokens.saturating_add(tokens.cache_write);
            }
        }
    }
}

/// Entries in a row that share their session and model. Nothing in it is masked yet.
pub(super) struct Stretch {
    pub(super) session: String,
    pub(super) project: String,
    pub(super) model: String,
    pub(super) is_subagent: bool,
    pub(super) first: Timestamp,
    pub(super) last: Timestamp,
    pub(super) events: Vec<Event>,
}

pub(super) struct Event {
    identity: Option<u64>,
    pub(super) time: Timestamp,
    pub(super) what: What,
}

pub(super) enum What {
    Prompt,
    Call { tool: Box<str>, server: Option<Box<str>> },
    Usage(Tokens),
}

/// The stretches of one file. `on_prompt` also hears of each prompt that the user typed.
pub(super) fn stretches(
    file: &StoreFile,
    blocks: &mut Blocks<'_>,
    mut on_prompt: impl FnMut(&Timeline, &Entry<'_>),
) -> Vec<Stretch> {
    let mut stretches = Vec::<Stretch>::new();
    // Where the usage of each request is: a host writes it again as the reply grows.
    let mut requests = HashMap::<u64, (usize, usize)>::default();
    blocks.entries(|timeline, entry, _| {
        let Timeline { session, project, model, is_subagent, .. } = timeline;
        let time = timeline.time.unwrap_or(file.modified);
        if stretches.last().is_none_or(|it| (&it.session, &it.project, &it.model) != (session, project, model)) {
            let [session, project, model] = [session, project, model].map(String::clone);
            let is_subagent = *is_subagent;
            stretches.push(Stretch {
                session,
                project,
                model,
                is_subagent,
                first: time,
                last: time,
                events: Vec::new(),
            });
        }
        let index = stretches.len() - 1;
        let stretch = &mut stretches[index];
        (stretch.first, stretch.last) = (stretch.first.min(time), stretch.last.max(time));
        let (identity, what) = match &entry.kind {
            Kind::Prompt if !is_subagent => {
                on_prompt(timeline, &entry);
                (identity(timeline, &entry), What::Prompt)
            }
            Kind::Call { action: Action::Mcp { server, tool, .. }, .. } => {
                let server = Some(server.as_deref().unwrap_or_default().into());
                (identity(timeline, &entry), What::Call { tool: tool.as_str().into(), server })
            }
            Kind::Call { tool, .. } => (identity(timeline, &entry), What::Call { tool: (*tool).into(), server: None }),
            Kind::Usage(tokens) => {
                let (request, here) = (request(timeline, &entry), (index, stretch.events.len()));
                let (stretch, event) = request.map_or(here, |request| *requests.entry(request).or_insert(here));
                if let Some(Event { what: What::Usage(earlier), .. }) = stretches[stretch].events.get_mut(event) {
                    return *earlier = std::cmp::max_by_key(*earlier, *tokens, |tokens| tokens.output);
                }
                (request, What::Usage(*tokens))
            }
            _ => return,
        };
        stretches[index].events.push(Event { identity, time, what });
    });
    stretches
}

/// Names a request to the model. A running total stands in for an id only within its own session.
fn request(timeline: &Timeline, usage: &Entry<'_>) -> Option<u64> {
    let session = if usage.body.escaped().is_some() { "" } else { &timeline.session };
    (!usage.id.is_empty()).then(|| hash((session, usage.id)))
}

/// The events that earlier files had.
#[derive(Default)]
pub(super) struct Seen(HashSet<u64>);

impl Seen {
    /// Takes out of one file's stretches what a resumed or forked session repeats from another file.
    pub(super) fn drop_repeats(&mut self, stretches: &mut [Stretch]) {
        for stretch in stretches.iter_mut() {
            stretch.events.retain(|event| event.identity.is_none_or(|identity| !self.0.contains(&identity)));
        }
        self.0.extend(stretches.iter().flat_map(|stretch| &stretch.events).filter_map(|event| event.identity));
    }
}

/// The id of the host that wrote `file`.
pub(super) fn agent(file: &StoreFile) -> &'static str {
    file.host.map_or("", |host| host.id)
}
