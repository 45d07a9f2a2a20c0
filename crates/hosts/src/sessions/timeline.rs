//! Follows the records of one file, and keeps what earlier ones said of later ones.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use chaperon_json::{self as json, Value};
use chaperon_model::{Action, Route};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::{Entry, Kind, Shape, Tokens, path_of_url, word};
use crate::Host;

/// How many calls a result, and how many entries a repeat, may lie behind what it refers to.
const REMEMBERED: usize = 256;

/// What is known of the entry being read. A string is empty while it is unknown.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// The session's id. A subagent has its parent's.
    pub session: String,
    /// The directory that the session started in.
    pub project: String,
    /// The directory that it is in now.
    pub cwd: String,
    /// The model that last answered.
    pub model: String,
    /// The latest time that a record gave.
    pub time: Option<Timestamp>,
    /// Whether the entries are a subagent's.
    pub is_subagent: bool,
    default_session: String,
    default_project: String,
    /// The hash of each recent call's id, and the route of its result.
    calls: VecDeque<(u64, Route)>,
    seen: VecDeque<u64>,
}

impl Timeline {
    /// Starts from what a file's path says.
    pub fn new(session: &str, project: &str, is_subagent: bool) -> Self {
        let [project, cwd, default_project] = [project; 3].map(String::from);
        let [session, default_session] = [session; 2].map(String::from);
        Self { session, project, cwd, default_session, default_project, is_subagent, ..Self::default() }
    }

    /// Visits the entries of one record. `tag` is the row's [`tag`](super::Table::tag), if it is in a database.
    pub fn read(
        &mut self,
        host: &Host,
        shape: &Shape,
        (record, tag): (Value<'_>, &str),
        visit: &mut dyn FnMut(&Self, Entry<'_>),
    ) {
        let mut sink = Sink { host, timeline: self, visit, tag, repeats: shape.repeats, copying: false, id: 0 };
        (shape.read)(record, &mut sink);
    }

    /// Moves on to a row of a database, which owes nothing to the row before it.
    pub fn enter_row(&mut self, session: &str, project: &str, time: Option<Timestamp>) {
        if session.is_empty() && self.session != self.default_session {
            self.session.clone_from(&self.default_session);
            self.leave_directory();
        }
        self.enter_session(session);
        self.enter_directory(project);
        self.time = time.or(self.time.filter(|_| !session.is_empty()));
    }

    fn enter_session(&mut self, id: &str) {
        if id.is_empty() || id == self.session || (self.is_subagent && !self.session.is_empty()) {
            return;
        }
        if !self.session.is_empty() {
            self.time = None;
        }
        self.leave_directory();
        id.clone_into(&mut self.session);
    }

    /// A file of many sessions names each one's directory anew, unless its path names one for all.
    fn leave_directory(&mut self) {
        self.project.clone_from(&self.default_project);
        self.cwd.clone_from(&self.default_project);
    }

    fn enter_directory(&mut self, path: &str) {
        if !path.is_empty() {
            path_of_url(path).as_ref().clone_into(&mut self.cwd);
        }
        if self.project.is_empty() {
            self.project.clone_from(&self.cwd);
        }
    }
}

/// Reads a time as hosts write it: RFC 3339, SQLite's UTC form, or seconds or milliseconds since 1970.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    // As seconds this is the year 5138, and as milliseconds 1973.
    const FIRST_IN_MILLISECONDS: f64 = 1e11;
    if text.contains(':') {
        let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
        return text.parse().ok().or_else(in_utc);
    }
    let number = text.parse::<f64>().ok().filter(|number| *number > 0.0)?;
    Timestamp::from_millisecond(if number < FIRST_IN_MILLISECONDS { number * 1e3 } else { number } as i64).ok()
}

/// Takes what a host's reader finds in a record. A value that is missing or empty is ignored.
pub(crate) struct Sink<'a> {
    host: &'a Host,
    timeline: &'a mut Timeline,
    visit: &'a mut dyn FnMut(&Timeline, Entry<'_>),
    pub(crate) tag: &'a str,
    repeats: bool,
    copying: bool,
    /// The hash of the id of the message being read.
    id: u64,
}

impl Sink<'_> {
    pub(crate) fn session(&mut self, id: Value<'_>) {
        self.timeline.enter_session(&id.text().unwrap_or_default());
    }

    pub(crate) fn directory(&mut self, path: Value<'_>) {
        self.timeline.enter_directory(&path.text().unwrap_or_default());
    }

    pub(crate) fn subagent(&mut self) {
        self.timeline.is_subagent = true;
    }

    pub(crate) fn time(&mut self, time: Value<'_>) {
        let text = std::str::from_utf8(time.escaped().unwrap_or(time.raw()));
        self.timeline.time = text.ok().and_then(parse_time).or(self.timeline.time);
    }

    pub(crate) fn model(&mut self, model: Value<'_>) {
        if let Some(model) = model.text().filter(|model| !model.is_empty()) {
            model.as_ref().clone_into(&mut self.timeline.model);
        }
    }

    /// Names the message whose parts follow, so that they are known when the host writes it again.
    pub(crate) fn message(&mut self, id: Value<'_>) {
        self.id = if id.exists() { hash(id.raw()) } else { 0 };
    }

    /// Marks the rest of the record as a copy of what the host records elsewhere.
    pub(crate) fn copies(&mut self) -> &mut Self {
        self.copying = true;
        self
    }

    /// Marks what `read` finds as a copy.
    pub(crate) fn copy(&mut self, read: impl FnOnce(&mut Self)) {
        let before = self.copying;
        read(self.copies());
        self.copying = before;
    }

    pub(crate) fn prompt(&mut self, body: Value<'_>) {
        self.content(Kind::Prompt, b"", body, Route::Prompt);
    }

    pub(crate) fn context(&mut self, body: Value<'_>) {
        self.content(Kind::Context, b"", body, Route::Stored);
    }

    /// A file that the host put before the model without a tool call.
    pub(crate) fn attached_file(&mut self, body: Value<'_>) {
        self.content(Kind::Context, b"", body, Route::FileRead);
    }

    /// A message in the user's role, which is the host's own if it starts with one of its `tags`.
    pub(crate) fn user_text(&mut self, body: Value<'_>, tags: &[&str]) {
        let is_hosts = tags.iter().any(|tag| word(body).starts_with(tag.as_bytes()));
        if is_hosts { self.context(body) } else { self.prompt(body) }
    }

    pub(crate) fn reply(&mut self, body: Value<'_>) {
        self.content(Kind::Reply, b"", body, Route::Reply);
    }

    pub(crate) fn thinking(&mut self, body: Value<'_>) {
        self.content(Kind::Thinking, b"", body, Route::Reply);
    }

    pub(crate) fn call(&mut self, id: Value<'_>, tool: Value<'_>, input: Value<'_>) {
        if let Some(tool) = tool.text() {
            self.call_named(id, &tool, input);
        }
    }

    pub(crate) fn call_named(&mut self, id: Value<'_>, tool: &str, input: Value<'_>) {
        self.action(id, tool, input, self.host.action(tool, input));
    }

    pub(crate) fn mcp_call(&mut self, id: Value<'_>, server: Value<'_>, tool: Value<'_>, input: Value<'_>) {
        let name = tool.text().unwrap_or_default();
        let arguments = String::from_utf8_lossy(input.raw()).into_owned();
        let server = server.text().map(Into::into);
        self.action(id, &name, input, Action::Mcp { server, tool: name.to_string(), arguments });
    }

    /// A command that the record gives as a bare string.
    pub(crate) fn command(&mut self, id: Value<'_>, tool: &str, command: Value<'_>) {
        if let Some(text) = command.text() {
            self.action(id, tool, command, Action::shell(text));
        }
    }

    pub(crate) fn action(&mut self, id: Value<'_>, tool: &str, input: Value<'_>, action: Action) {
        let (route, result) = match action {
            Action::Shell { .. } => (Route::Command, Route::CommandOutput),
            Action::Read { .. } => (Route::ToolCall, Route::FileRead),
            // The result of an edit quotes the lines around it.
            Action::Write { .. } | Action::Edit { .. } | Action::Patch { .. } => (Route::FileWrite, Route::FileRead),
            _ => (Route::ToolCall, Route::ToolResult),
        };
        remember(&mut self.timeline.calls, (hash(name(id)), result));
        self.emit(Kind::Call { tool, action }, name(id), input, route);
    }

    /// The result of the call with this id, or of the latest one that has none.
    pub(crate) fn result(&mut self, id: Value<'_>, body: Value<'_>) {
        let wanted = hash(name(id));
        let call = self.timeline.calls.iter().rev().find(|(call, _)| *call == wanted || !id.exists());
        self.content(Kind::Result, name(id), body, call.map_or(Route::ToolResult, |(_, route)| *route));
    }

    pub(crate) fn usage(&mut self, id: Value<'_>, tokens: Tokens) {
        if tokens != Tokens::default() {
            self.emit(Kind::Usage(tokens), name(id), id, Route::Stored);
        }
    }

    fn content(&mut self, kind: Kind<'_>, id: &[u8], body: Value<'_>, route: Route) {
        if body.kind() != json::Kind::Scalar && body.raw().len() > 2 {
            self.emit(kind, id, body, route);
        }
    }

    fn emit(&mut self, kind: Kind<'_>, id: &[u8], body: Value<'_>, route: Route) {
        let mut is_copy = self.copying;
        if self.repeats && !is_copy && (self.id != 0 || !id.is_empty()) {
            let what = std::mem::discriminant(&kind);
            let key = if id.is_empty() { hash((what, self.id, body.raw())) } else { hash((what, id, body.raw())) };
            is_copy = self.timeline.seen.contains(&key);
            remember(&mut self.timeline.seen, key);
        }
        (self.visit)(self.timeline, Entry { kind, id, body, route, is_copy });
    }
}

/// An id, which may be a string or a number.
fn name(id: Value<'_>) -> &[u8] {
    id.escaped().unwrap_or(if id.exists() { id.raw() } else { b"" })
}

fn hash(value: impl Hash) -> u64 {
    foldhash::fast::FixedState::default().hash_one(value)
}

fn remember<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == REMEMBERED {
        recent.pop_front();
    }
    recent.push_back(item);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_spelling_of_a_time() {
        for text in ["2026-12-01T09:00:00Z", "2026-12-01T10:00:00+01:00", "2026-12-01 09:00:00"] {
            assert_eq!(parse_time(text).unwrap().as_second(), 1_796_115_600, "{text}");
        }
        for text in ["1796115600", "1796115600000", "1.7961156e9"] {
            assert_eq!(parse_time(text).unwrap().as_second(), 1_796_115_600, "{text}");
        }
        assert_eq!(["", "null", "0", "NaN", "1e99"].map(parse_time), [None; 5]);
    }
}
