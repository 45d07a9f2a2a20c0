//! Finds messages by their masked text.

use std::cmp::Reverse;
use std::ops::Range;

use chaperon_model::{Gap, Redacted, Route};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::events::agent;
use super::masker::Masker;
use super::message::{identity, text};
use super::needle::Needle;
use super::read::Blocks;
use super::{Error, Message, Recall, Speaker, Window};
use crate::{Role, StoreFile, Timeline};

/// How many matching lines of one message are given.
const LINES: usize = 5;
/// How many bytes of a line are given, and how many of them may come before its first match.
const LINE_LENGTH: usize = 400;
const LEAD: usize = 120;
/// A tool's saved output is searched up to here.
const OUTPUT_LIMIT: usize = 64 << 20;

/// What to search for.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// The text, or the regular expression.
    pub pattern: String,
    /// Whether `pattern` is a regular expression.
    pub is_regex: bool,
    /// Whether letter case matters.
    pub match_case: bool,
    /// Only these speakers' messages, unless empty.
    pub roles: Vec<Speaker>,
    /// Only messages that came these ways, unless empty.
    pub sources: Vec<Route>,
    /// How many lines to give before and after each one that matches.
    pub context: usize,
    /// Which of the hits, newest first.
    pub window: Window,
}

/// What [`Recall::search`] found.
#[derive(Debug, Serialize)]
pub struct Matches {
    /// How many messages match, in the window or not.
    pub total: usize,
    /// Those in the window.
    pub hits: Vec<Hit>,
    /// What could not be read.
    pub gaps: Vec<Gap>,
}

/// A message that matches.
#[derive(Debug, Serialize)]
pub struct Hit {
    /// The id of the host.
    pub agent: &'static str,
    /// The session's id.
    pub session: Redacted,
    /// The session's directory; empty if unknown.
    pub project: Redacted,
    /// The file.
    pub path: Redacted,
    /// The line of the file on disk; none in a database or a compressed file.
    pub line: Option<u64>,
    /// Whose message it is, and when.
    #[serde(flatten)]
    pub message: Message,
    /// How often the query matches in it.
    pub matches: usize,
    /// Its first lines that match, with their context.
    pub lines: Vec<Line>,
    #[serde(skip)]
    identity: Option<u64>,
}

/// One line of a message.
#[derive(Debug, Serialize)]
pub struct Line {
    /// Its number in the message, from 1.
    pub number: usize,
    /// A piece of the masked message, with `…` where a long line was cut.
    pub text: String,
    /// The bytes of `text` that match; none in a line of context.
    pub spans: Vec<Range<usize>>,
}

/// The hits in one file.
#[derive(Default)]
struct Found {
    /// The newest, as many as the window could need.
    hits: Vec<Hit>,
    /// One for every hit.
    identities: Vec<Option<u64>>,
}

struct Search<'a> {
    recall: &'a Recall<'a>,
    query: &'a Query,
    needle: &'a Needle,
    masker: Masker<'a>,
    /// The directory of each session that has a saved output to search.
    projects: HashMap<String, String>,
}

impl Recall<'_> {
    /// Searches the transcripts, and the outputs that hosts save beside them. A query that holds `REDACTED` also
    /// searches the masks.
    pub fn search(&self, query: &Query) -> Result<Matches, Error> {
        let needle = &Needle::new(&query.pattern, query.is_regex, query.match_case)?;
        let mut selection = self.select(|file| file.is_transcript() || file.saved_output().is_some());
        let (mut candidates, mut outputs_of) = (Vec::new(), HashSet::default());
        let may_match = |_: &StoreFile, blocks: &mut Blocks<'_>| loop {
            match blocks.next() {
                Some(block) if !needle.may_be_in(block.bytes()) => {}
                block => break block.is_some(),
            }
        };
        let masker = self.read_and_learn(&mut selection, may_match, |file, may_match| {
            if may_match {
                outputs_of
                    .extend(file.saved_output().filter(|_| file.project.is_empty()).map(|_| file.session.clone()));
                candidates.push(file.clone());
            }
        })?;

        let mut projects = HashMap::default();
        selection.files.retain(|file| file.role == Role::Transcript && outputs_of.contains(&file.session));
        self.read(&mut selection, project_of, |file, project| _ = projects.insert(file.session.clone(), project))?;

        selection.files = candidates;
        let search = Search { recall: self, query, needle, masker, projects };
        let (mut hits, mut total, mut seen) = (Vec::new(), 0, HashSet::default());
        let merge = |_: &StoreFile, found: Found| {
            let is_new = |identity: Option<u64>| identity.is_none_or(|identity| !seen.contains(&identity));
            total += found.identities.iter().filter(|identity| is_new(**identity)).count();
            found.hits.into_iter().filter(|hit| is_new(hit.identity)).for_each(|hit| search.keep(&mut hits, hit));
            seen.extend(found.identities.into_iter().flatten());
        };
        self.read(&mut selection, |file, blocks| search.file(file, blocks), merge)?;
        newest_first(&mut hits);
        Ok(Matches { total, hits: query.window.of(hits), gaps: selection.gaps })
    }
}

impl Search<'_> {
    fn file(&self, file: &StoreFile, blocks: &mut Blocks<'_>) -> Found {
        let mut found = Found::default();
        if let Some(route) = file.saved_output() {
            self.output(file, route, blocks, &mut found);
            return found;
        }
        blocks.entries(|timeline, entry, line| {
            let Some(role) = Speaker::of(timeline, &entry).filter(|role| self.wants(*role, entry.route)) else {
                return;
            };
            if !self.needle.may_be_in(entry.body.raw()) {
                return;
            }
            let time = timeline.time.unwrap_or(file.modified);
            let message = Message::new(&entry, role, time, timeline.is_subagent, &self.masker);
            if let Some(hit) = self.hit(file, timeline, message, &text(&entry, &self.masker)) {
                self.add(&mut found, Hit { line, identity: identity(timeline, &entry), ..hit });
            }
        });
        found
    }

    fn output(&self, file: &StoreFile, source: Route, blocks: &mut Blocks<'_>, found: &mut Found) {
        let timeline = Timeline::new(&file.session, self.projects.get(&file.session).unwrap_or(&file.project), false);
        if !self.wants(Speaker::Tool, source) || !self.recall.wants(file, &timeline) {
            return;
        }
        let mut bytes = Vec::new();
        while let Some(block) = blocks.next() {
            block.records().for_each(|record| bytes.extend_from_slice(&record.bytes[record.own]));
            if bytes.len() > OUTPUT_LIMIT {
                return blocks
                    .give_up("larger than the limit of 64 MiB for a saved output; search it with another tool");
            }
        }
        let message =
            Message { time: file.modified, role: Speaker::Tool, source, tool: None, thinking: false, subagent: false };
        if let Some(hit) = self.hit(file, &timeline, message, &self.masker.mask(&String::from_utf8_lossy(&bytes))) {
            self.add(found, hit);
        }
    }

    fn wants(&self, role: Speaker, source: Route) -> bool {
        role.is_among(&self.query.roles) && (self.query.sources.is_empty() || self.query.sources.contains(&source))
    }

    fn hit(&self, file: &StoreFile, timeline: &Timeline, message: Message, text: &Redacted) -> Option<Hit> {
        let spans = Some(self.needle.find(text)).filter(|spans| !spans.is_empty())?;
        let [session, project, path] =
            [&*timeline.session, &timeline.project, &file.path.to_string_lossy()].map(|name| self.masker.mask(name));
        let (matches, lines) = (spans.len(), lines(text, &spans, self.query.context));
        Some(Hit { agent: agent(file), session, project, path, line: None, message, matches, lines, identity: None })
    }

    fn add(&self, found: &mut Found, hit: Hit) {
        found.identities.push(hit.identity);
        self.keep(&mut found.hits, hit);
    }

    /// Adds `hit`, and now and then drops the hits that are too old for the window.
    fn keep(&self, hits: &mut Vec<Hit>, hit: Hit) {
        let needed = self.query.window.offset.saturating_add(self.query.window.limit);
        hits.push(hit);
        if hits.len() / 2 > needed {
            newest_first(hits);
            hits.truncate(needed);
        }
    }
}

fn newest_first(hits: &mut [Hit]) {
    hits.sort_by_key(|hit| Reverse((hit.message.time, hit.line)));
}

fn project_of(_: &StoreFile, blocks: &mut Blocks<'_>) -> String {
    blocks.entries_until(|timeline| !timeline.project.is_empty(), |_, _, _| ()).project
}

/// The first lines of `text` that `spans` start in, each with `context` lines around it.
fn lines(text: &str, mut spans: &[Range<usize>], context: usize) -> Vec<Line> {
    let (mut lines, mut before) = (Vec::new(), std::collections::VecDeque::new());
    let (mut start, mut matching, mut after) = (0, 0, 0);
    for (whole, number) in text.split_inclusive('\n').zip(1..) {
        let own;
        (own, spans) = spans.split_at(spans.partition_point(|span| span.start < start + whole.len()));
        if !own.is_empty() && matching < LINES {
            lines.extend(before.drain(..).map(|(number, whole)| line(number, whole, 0, &[])));
            (matching, after) = (matching + 1, context);
        } else if after > 0 {
            after -= 1;
        } else if spans.is_empty() || matching == LINES {
            break;
        } else {
            before.push_back((number, whole));
            before.drain(..before.len().saturating_sub(context));
            start += whole.len();
            continue;
        }
        lines.push(line(number, whole, start, own));
        start += whole.len();
    }
    lines
}

/// The part of a line around its first match. The line is at `offset` in the text that `spans` are in.
fn line(number: usize, whole: &str, offset: usize, spans: &[Range<usize>]) -> Line {
    let whole = whole.trim_end_matches(['\r', '\n']);
    let first = spans.first().map_or(0, |span| span.start - offset);
    let start = whole.ceil_char_boundary(first.saturating_sub(LEAD).min(whole.len().saturating_sub(LINE_LENGTH)));
    let end = whole.floor_char_boundary(start + LINE_LENGTH);
    let [opening, closing] = [start > 0, end < whole.len()].map(|is_cut| if is_cut { "…" } else { "" });
    let shift = |at: usize| (at - offset).min(end) - start + opening.len();
    let spans = spans.iter().map(|span| shift(span.start)..shift(span.end)).take_while(|span| !span.is_empty());
    Line { number, text: format!("{opening}{}{closing}", &whole[start..end]), spans: spans.collect() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn context_is_given_once_and_only_around_matches() {
        let text = "a\nb\nhit\nc\nhit\nd\ne\nf\nhit";
        let spans = Needle::new("hit", false, false).unwrap().find(text);
        let numbers = |context| Vec::from_iter(lines(text, &spans, context).iter().map(|line| line.number));
        assert_eq!((numbers(0), numbers(1)), (vec![3, 5, 9], vec![2, 3, 4, 5, 6, 8, 9]));
    }

    proptest! {
        #[test]
        fn a_cut_line_still_shows_its_match(text in "([é日a ]{0,500}(hit|\r?\n)){1,8}hit", context in 0..3_usize) {
            let lines = lines(&text, &Needle::new("hit", false, false).unwrap().find(&text), context);
            let first = lines.iter().find(|line| !line.spans.is_empty()).unwrap();
            prop_assert_eq!(&first.text[first.spans[0].clone()], "hit");
            prop_assert!(lines.iter().all(|line| line.text.len() <= LINE_LENGTH + 6));
        }
    }
}
