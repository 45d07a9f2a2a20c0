//! Takes what the sieve finds to the detectors, through each layer of encoding.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::custom::Custom;
use crate::decode::{self, Unescaped, Wrapping};
use crate::detect::{assignment, command, private_key, token, url};
use crate::secret::Basis;
use crate::sieve::{self, Cue, Sink};
use crate::text::count_back;
use crate::{KnownSecrets, Secret};

/// The most encodings inside one another that are seen through. JSON's own escapes do not count.
pub(crate) const MAX_DEPTH: usize = 3;

/// What to look for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Search<'a> {
    pub(crate) built_in: bool,
    pub(crate) custom: &'a [Custom],
    pub(crate) known: Option<&'a KnownSecrets>,
    pub(crate) depth: usize,
}

impl Search<'_> {
    /// The secrets in `text`, in order.
    pub(crate) fn find(self, text: &[u8]) -> Vec<Secret> {
        let mut found = self.find_by_sieve(text);
        self.custom.iter().for_each(|rule| rule.find(text, &mut found));
        settle(found)
    }

    /// Like `find`, but users' patterns see each string of the JSON text decoded.
    pub(crate) fn find_in_json(self, json: &[u8]) -> Vec<Secret> {
        let mut found = self.find_by_sieve(json);
        self.custom.iter().for_each(|rule| rule.find_in_json(json, &mut found));
        settle(found)
    }

    fn find_by_sieve(self, text: &[u8]) -> Vec<Secret> {
        let mut pass = Pass { search: self, text, found: Vec::new(), done: Done::default() };
        sieve::sift(text, &mut pass);
        if let Some(known) = self.known {
            known.find_verbatim(text, &mut pass.found);
        }
        pass.found
    }
}

/// How far each detector has read. None reads the same text twice, which keeps the time linear.
#[derive(Default)]
struct Done {
    token: usize,
    name: assignment::Progress,
    private_key: usize,
    option: usize,
    wrapping: usize,
    escapes: usize,
}

struct Pass<'a> {
    search: Search<'a>,
    text: &'a [u8],
    found: Vec<Secret>,
    done: Done,
}

impl Pass<'_> {
    fn find_inside(&self, decoded: &[u8]) -> Vec<Secret> {
        Search { depth: self.search.depth + 1, ..self.search }.find(decoded)
    }

    fn unwrap(&mut self, wrapping: Wrapping) {
        let inner = wrapping.decode(self.text);
        self.done.wrapping = inner.end;
        let mut previous = (0, 0);
        for secret in self.find_inside(&inner.bytes) {
            let mut span = inner.locate(&secret.span);
            // Neighbours may share a digit, which must not make them rivals.
            if secret.span.start >= previous.0 {
                span.start = span.start.max(previous.1).min(span.end - 1);
            }
            previous = (secret.span.end, span.end);
            self.found.push(Secret { span, wrapping: Some(wrapping), ..secret });
        }
    }

    fn unescape(&mut self, at: usize) {
        let is_percent = self.text[at] == b'%';
        let at =
            at - if is_percent { 0 } else { count_back(&self.text[self.done.escapes..at], 64, |byte| byte == b'\\') };
        if decode::escape_at(&self.text[at..]).is_none() {
            return;
        }
        let window = decode::escaped_window(self.text, at, self.done.escapes);
        self.done.escapes = window.end;
        let escape = |text: &[u8]| decode::escape_at(text).map(|(byte, length)| (char::from(byte), length));
        let inner = Unescaped::new(self.text, window, escape);
        for secret in self.find_inside(&inner.bytes) {
            self.found.push(Secret { span: inner.locate(&secret.span), wrapping: None, ..secret });
        }
    }
}

impl Sink for Pass<'_> {
    fn run(&mut self, run: Range<usize>) {
        if token::is_uuid(&self.text[run.clone()]) && self.text[..run.start].last() != Some(&b'.') {
            return;
        }
        if self.search.built_in {
            token::find(self.text, run.clone(), &mut self.done.token, &mut self.found);
        }
        if self.search.depth < MAX_DEPTH
            && run.start >= self.done.wrapping
            && let Some(wrapping) = Wrapping::of(self.text, run)
        {
            self.unwrap(wrapping);
        }
    }

    fn cue(&mut self, at: usize, cue: Cue) {
        let (text, done) = (self.text, &mut self.done);
        match cue {
            Cue::Escape if self.search.depth < MAX_DEPTH && at >= done.escapes => self.unescape(at),
            _ if !self.search.built_in => {}
            Cue::Key if private_key::is_header(text, at) && at >= done.private_key => {
                self.found.extend(private_key::find(text, at, &mut done.private_key));
            }
            Cue::Key | Cue::Name if at >= done.name.done => assignment::find(text, at, &mut done.name, &mut self.found),
            Cue::Url => self.found.extend(url::find(text, at)),
            Cue::Pgpass => self.found.extend(url::find_in_pgpass(text, at)),
            Cue::Dsn => self.found.extend(url::find_in_dsn(text, at)),
            Cue::Option if at >= done.option => self.found.extend(command::option_password(text, at, &mut done.option)),
            Cue::Sql => self.found.extend(command::sql_password(text, at)),
            _ => {}
        }
    }
}

/// Orders the findings, and of those that overlap keeps the best founded. Users' rules never displace a finding.
fn settle(mut found: Vec<Secret>) -> Vec<Secret> {
    if found.len() < 2 {
        return found;
    }
    found.sort_by_key(|secret| {
        let strength = (secret.is_confident(), Reverse(secret.basis), secret.span.len(), secret.confidence);
        // Of two readings of one span, the shorter value is the one with its escapes decoded.
        (secret.basis == Basis::Custom, secret.basis > Basis::Format, Reverse(strength), secret.value.len())
    });
    let mut taken = BTreeMap::new();
    found.retain(|Secret { span, basis, .. }| {
        let rival = taken.range(..span.end).next_back().filter(|(_, end)| **end > span.start);
        match rival {
            None => taken.insert(span.start, span.end).is_none(),
            // What a user's rule matches beyond another finding must still be masked.
            Some((start, end)) => *basis == Basis::Custom && (span.start < *start || span.end > *end),
        }
    });
    found.sort_by_key(|secret| secret.span.start);
    found
}
