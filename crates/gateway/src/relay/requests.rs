//! The client's open requests. Every answer goes through here, which is why none is answered twice.

use std::collections::BTreeMap;

use super::Outbox;
use crate::wire::Id;

/// Where a request is.
pub(super) enum Stage {
    /// It or its answer is being looked at, or it waits for the list of tools.
    Judging,
    /// The user is being asked, under this id.
    Asking(Id),
    /// The server has it.
    Forwarded(Awaited),
}

impl Stage {
    pub(super) fn is_in_our_hands(&self) -> bool {
        matches!(self, Self::Judging)
    }

    /// A subscription stays open for as long as the connection does.
    pub(super) fn awaits_answer(&self) -> bool {
        match self {
            Self::Forwarded(Awaited::Other(method)) => method != "subscriptions/listen",
            Self::Forwarded(_) => true,
            Self::Judging | Self::Asking(_) => false,
        }
    }
}

/// What the server's answer will be.
pub(super) enum Awaited {
    Handshake,
    Discovery,
    /// A page of tools, from this cursor.
    Tools(Option<String>),
    /// The result of a call. `approved` is the digest of one that the user let through.
    Call {
        method: &'static str,
        tool: String,
        approved: Option<blake3::Hash>,
    },
    /// The result of this method.
    Other(String),
}

struct Open {
    stage: Stage,
    batch: Option<u64>,
}

/// The elements of a batch go to the server one by one, and their answers are joined.
#[derive(Default)]
struct Batch {
    /// Its open requests, and one more while it is being read.
    pending: usize,
    answers: Vec<String>,
}

#[derive(Default)]
pub(super) struct Requests {
    open: BTreeMap<Id, Open>,
    batches: BTreeMap<u64, Batch>,
    /// The batch that is being read.
    reading: Option<u64>,
}

impl Requests {
    pub(super) fn is_open(&self, id: &Id) -> bool {
        self.open.contains_key(id)
    }

    pub(super) fn ids(&self, wanted: impl Fn(&Stage) -> bool) -> Vec<Id> {
        self.open.iter().filter(|(_, open)| wanted(&open.stage)).map(|(id, _)| id.clone()).collect()
    }

    pub(super) fn admit(&mut self, id: Id) {
        self.expect_one_more();
        self.open.insert(id, Open { stage: Stage::Judging, batch: self.reading });
    }

    pub(super) fn advance(&mut self, id: &Id, stage: Stage) {
        if let Some(open) = self.open.get_mut(id) {
            open.stage = stage;
        }
    }

    pub(super) fn is_forwarded(&self, id: &Id) -> bool {
        self.open.get(id).is_some_and(|open| matches!(open.stage, Stage::Forwarded(_)))
    }

    /// Takes a request back from the server. None if the server was never given it.
    pub(super) fn take_awaited(&mut self, id: &Id) -> Option<Awaited> {
        let open = self.open.get_mut(id)?;
        match std::mem::replace(&mut open.stage, Stage::Judging) {
            Stage::Forwarded(awaited) => Some(awaited),
            other => {
                open.stage = other;
                None
            }
        }
    }

    /// Does nothing if the request is no longer open.
    pub(super) fn answer(&mut self, id: &Id, answer: &str, outbox: &mut Outbox) {
        if let Some(open) = self.open.remove(id) {
            self.settle(open.batch, Some(answer), outbox);
        }
    }

    /// Answers a message that was never admitted.
    pub(super) fn reject(&mut self, error: &str, outbox: &mut Outbox) {
        self.expect_one_more();
        self.settle(self.reading, Some(error), outbox);
    }

    /// Closes a request without an answer, and says where it was.
    pub(super) fn withdraw(&mut self, id: &Id, outbox: &mut Outbox) -> Option<Stage> {
        let open = self.open.remove(id)?;
        self.settle(open.batch, None, outbox);
        Some(open.stage)
    }

    pub(super) fn begin_batch(&mut self) {
        self.reading = Some(self.batches.last_key_value().map_or(0, |(number, _)| number + 1));
        self.expect_one_more();
    }

    pub(super) fn end_batch(&mut self, outbox: &mut Outbox) {
        let batch = self.reading.take();
        self.settle(batch, None, outbox);
    }

    fn expect_one_more(&mut self) {
        if let Some(number) = self.reading {
            self.batches.entry(number).or_default().pending += 1;
        }
    }

    fn settle(&mut self, batch: Option<u64>, answer: Option<&str>, outbox: &mut Outbox) {
        let Some((number, batch)) = batch.and_then(|number| Some((number, self.batches.get_mut(&number)?))) else {
            return answer.into_iter().for_each(|answer| outbox.tell_client(answer));
        };
        batch.answers.extend(answer.map(str::to_owned));
        batch.pending -= 1;
        if batch.pending == 0 {
            if !batch.answers.is_empty() {
                outbox.tell_client(&format!("[{}]", batch.answers.join(",")));
            }
            self.batches.remove(&number);
        }
    }
}
