//! The protocol, as a state machine. Each module below adds the part of [`Relay`] that its name says.

mod calls;
mod catalog;
mod client;
mod consent;
mod listing;
mod output;
mod requests;
mod server;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Instant;

use chaperon_actions::{Context, Engine, Memory};
use chaperon_model::{Redacted, Verdict};
use chaperon_policy::Policy;
use chaperon_secrets::Scanner;
use chaperon_store::Dirs;
use chaperon_store::baseline::Index;
use chaperon_store::log::{Log, Outcome, Record, Source};
use chaperon_store::pins::Pins;

use self::catalog::Catalog;
use self::consent::{Question, Ticket};
use self::listing::Fetch;
use self::requests::Requests;
use crate::rpc;
use crate::wire::{self, Id};

/// What a relay works with.
pub struct Setup<'a> {
    /// The server's configured name. What it calls itself counts for nothing.
    pub server: String,
    /// Its launch command, which together with the name is the key of its pins.
    pub command: String,
    /// The policy.
    pub policy: &'a Policy,
    /// Finds and masks secrets.
    pub scanner: &'a Scanner,
    /// Where calls take effect.
    pub context: Context,
    /// The working directory, for the log and for `chaperon approve`.
    pub directory: PathBuf,
    /// Where approvals, pins and the baseline are.
    pub dirs: Dirs,
    /// Takes every decision.
    pub log: Log,
    /// Random bytes, from which the ids of questions are derived.
    pub seed: [u8; 32],
}

/// One line of input, without its line break.
#[derive(Clone, Copy, Debug)]
pub enum Line<'a> {
    /// One within [`MESSAGE_LIMIT`](crate::MESSAGE_LIMIT).
    Whole(&'a [u8]),
    /// One past it.
    Oversized {
        /// Its first bytes.
        head: &'a [u8],
        /// Its last bytes.
        tail: &'a [u8],
    },
}

/// What the relay has to say. The caller empties it.
#[derive(Debug, Default)]
pub struct Outbox {
    /// Whole lines for the client.
    pub client: Vec<u8>,
    /// Whole lines for the server.
    pub server: Vec<u8>,
    /// For standard error.
    pub warnings: Vec<Redacted>,
}

impl Outbox {
    fn tell_client(&mut self, message: &str) {
        push_line(&mut self.client, message);
    }

    fn tell_server(&mut self, message: &str) {
        push_line(&mut self.server, message);
    }
}

fn push_line(lines: &mut Vec<u8>, line: &str) {
    lines.reserve(line.len() + 1);
    lines.extend_from_slice(line.as_bytes());
    lines.push(b'\n');
}

/// One connection between a client and a server.
pub struct Relay<'a> {
    /// What is to be sent.
    pub outbox: Outbox,
    setup: Setup<'a>,
    engine: Engine<'a>,
    memory: Memory,
    /// The server's name and command, masked, with no tools.
    identity: Pins,
    directory: Redacted,
    /// When the input at hand arrived.
    now: Instant,
    tokens_made: u64,
    handshake: Handshake,
    requests: Requests,
    /// The ids of the server's own open requests.
    server_requests: BTreeSet<Id>,
    catalog: Catalog,
    fetch: Option<Fetch>,
    /// Open legacy questions, by the id of our request.
    questions: BTreeMap<Id, Question>,
    /// The modern `requestState`s that we have handed out.
    tickets: BTreeMap<String, Ticket>,
    /// Why nothing can be forwarded any more.
    gone: Option<String>,
}

/// What `initialize` settled.
#[derive(Default)]
struct Handshake {
    shows_forms: bool,
    /// The server's answer, which is the revision in force.
    revision: Option<String>,
}

impl Handshake {
    fn has_batches(&self) -> bool {
        self.revision.as_deref() == Some("2025-03-26")
    }

    fn can_ask(&self) -> bool {
        self.shows_forms && self.revision.as_deref().is_some_and(|revision| revision >= "2025-06-18")
    }
}

impl<'a> Relay<'a> {
    /// A relay that has seen nothing yet.
    pub fn new(setup: Setup<'a>, now: Instant) -> Self {
        Self {
            outbox: Outbox::default(),
            engine: Engine::new(setup.policy, setup.scanner),
            memory: Memory::default(),
            identity: Pins::new(setup.scanner.redact(&setup.server), setup.scanner.redact(&setup.command)),
            directory: setup.scanner.redact(&setup.directory.to_string_lossy()),
            now,
            tokens_made: 0,
            handshake: Handshake::default(),
            requests: Requests::default(),
            server_requests: BTreeSet::new(),
            catalog: Catalog::default(),
            fetch: None,
            questions: BTreeMap::new(),
            tickets: BTreeMap::new(),
            gone: None,
            setup,
        }
    }

    /// Takes one line from the client.
    pub fn client_says(&mut self, line: Line<'_>, now: Instant) {
        self.tick(now);
        self.failing_closed(line, Self::read_client_line);
    }

    /// Takes one line from the server.
    pub fn server_says(&mut self, line: Line<'_>, now: Instant) {
        self.tick(now);
        self.failing_closed(line, Self::read_server_line);
    }

    /// Ends what has waited too long.
    pub fn tick(&mut self, now: Instant) {
        self.now = now;
        self.expire_questions();
        self.expire_fetch();
    }

    /// Answers every open request, and every later one, with an error.
    pub fn server_gone(&mut self, exit_code: u8) {
        let cause = format!("The MCP server `{}` has exited with code {exit_code}.", self.identity.server);
        self.fetch = None;
        for prompt in std::mem::take(&mut self.questions).keys() {
            self.outbox.tell_client(&rpc::cancellation(prompt));
        }
        for id in self.requests.ids(|_| true) {
            self.fail(&id, rpc::INTERNAL_ERROR, &cause);
        }
        self.gone = Some(cause);
    }

    /// Whether calls are waiting for the server's list of tools.
    pub fn is_fetching_tools(&self) -> bool {
        self.fetch.is_some()
    }

    /// Whether the server still owes an answer.
    pub fn awaits_answers(&self) -> bool {
        !self.requests.ids(requests::Stage::awaits_answer).is_empty()
    }

    /// Forwarding is the last step of every path, so after a panic the requests at hand only need their error.
    fn failing_closed(&mut self, line: Line<'_>, read: fn(&mut Self, Line<'_>)) {
        if catch_unwind(AssertUnwindSafe(|| read(self, line))).is_err() {
            self.fetch = None;
            self.catalog = Catalog::default();
            for id in self.requests.ids(requests::Stage::is_in_our_hands) {
                self.fail(&id, rpc::INTERNAL_ERROR, "Chaperon had an internal error, so it passed nothing on.");
            }
            self.requests.end_batch(&mut self.outbox);
        }
    }

    /// 128 bits that the server cannot guess.
    fn new_token(&mut self) -> String {
        self.tokens_made += 1;
        let hash = blake3::keyed_hash(&self.setup.seed, &self.tokens_made.to_le_bytes());
        format!("{}{}", self.token_prefix(), &hash.to_hex()[..32])
    }

    /// Differs between relays, so that one gateway can stand behind another.
    fn token_prefix(&self) -> String {
        format!("chaperon-{}-", &blake3::hash(&self.setup.seed).to_hex()[..8])
    }

    fn fail(&mut self, id: &Id, code: i32, message: &str) {
        let error = rpc::error(Some(id), code, &self.redact(message));
        self.requests.answer(id, &error, &mut self.outbox);
    }

    /// Fails a request because of trouble with Chaperon's own files.
    fn fail_on(&mut self, id: &Id, error: &chaperon_store::Error) {
        self.warn(&error.to_string());
        self.fail(id, rpc::INTERNAL_ERROR, &format!("Chaperon passed nothing on, because of {error}"));
    }

    /// Whether the user has called the finding with this fingerprint a false alarm. A broken baseline accepts nothing.
    fn accepts(&self, fingerprint: &str) -> bool {
        Index::open(&self.setup.dirs).is_ok_and(|baseline| baseline.accepts(fingerprint))
    }

    fn redact(&self, text: &str) -> Redacted {
        self.setup.scanner.redact(text)
    }

    fn warn(&mut self, warning: &str) {
        let warning = self.redact(warning).clip(1000);
        self.outbox.warnings.push(warning);
    }

    fn record(&self, event: Redacted, verdict: Verdict, outcome: Outcome) -> Record {
        Record {
            server: Some(self.identity.server.clone()),
            directory: Some(self.directory.clone()),
            ..Record::new(Source::Gateway, event, verdict, outcome)
        }
    }

    /// Logs something that lets nothing through, and so need not fail with the log.
    fn note(&mut self, record: &Record) {
        if let Err(error) = self.setup.log.append(record) {
            self.warn(&error.to_string());
        }
    }

    /// Logs a message that was not passed on for its form.
    fn note_refusal(&mut self, event: &'static str, reason: &str) {
        let reason = Some(self.redact(reason));
        self.note(&Record { reason, ..self.record(event.into(), Verdict::Deny, Outcome::Denied) });
    }
}

/// The id in a line that cannot be trusted, so that whoever waits for it can be told.
fn salvage_id(line: Line<'_>) -> Option<Id> {
    match line {
        Line::Whole(line) => wire::id_at_either_end(line, b""),
        Line::Oversized { head, tail } => wire::id_at_either_end(head, tail),
    }
}

fn too_large() -> String {
    format!("it is larger than the limit of {} MiB", crate::MESSAGE_LIMIT >> 20)
}
