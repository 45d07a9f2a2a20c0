//! Spreads files over the cores, and the blocks of one file when no other is left.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use chaperon_hosts::sessions::Format;

use crate::{Block, Reader, StoreFile};

/// A smaller file is one block, or a few, and not worth sharing.
const SHARED_SIZE: u64 = 256 << 10;

/// As much as a main thread has, where the same parsers run for the guard.
const STACK_SIZE: usize = 8 << 20;

/// What is done with each block.
pub(crate) trait Work: Sync {
    /// What a block gives when looked at alone.
    type Notes;
    /// What is carried from each block of a file to the next.
    type State: Send;

    /// Runs on any thread, in any order.
    fn examine(&self, file: &StoreFile, block: &Block) -> Self::Notes;
    /// Runs on a file's first block, before that is absorbed.
    fn begin(&self, index: usize, block: &Block) -> Self::State;
    /// Runs on one block of a file at a time, in order.
    fn absorb(&self, state: &mut Self::State, block: &Block, notes: Self::Notes);
    /// Runs once for each file, last.
    fn finish(&self, file: &StoreFile, outcome: Outcome);
    /// Hears of so many more bytes on disk being done.
    fn advance(&self, bytes: u64);
    /// Asked before each block that is read.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// How reading a file went.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) was_opened: bool,
    /// Why some or all of it was not read.
    pub(crate) failure: Option<String>,
    /// Why some or all of it was only taken as text.
    pub(crate) not_understood: Option<String>,
}

/// Does `work` on every file. Transcripts go first, since they tell which project a side file belongs to.
pub(crate) fn run_transcripts_first(files: &[StoreFile], work: &impl Work) {
    let (transcripts, others) = (0..files.len()).partition(|&index| files[index].is_transcript());
    run(files, transcripts, work);
    run(files, others, work);
}

/// Does `work` on the files with these indices.
pub(crate) fn run<W: Work>(files: &[StoreFile], mut indices: Vec<usize>, work: &W) {
    indices.sort_by_key(|&index| Reverse(files[index].size));
    let large = indices.iter().take_while(|&&index| files[index].size >= SHARED_SIZE);
    let shared = Vec::from_iter(large.map(|&index| Job::new(index, &files[index])));
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut block = Block::default();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            match (shared.get(position), indices.get(position)) {
                (Some(job), _) => job.drain(work, &mut block),
                (_, Some(&index)) => Job::new(index, &files[index]).drain(work, &mut block),
                _ => break,
            }
        }
        shared.iter().for_each(|job| job.drain(work, &mut block));
    };
    let threads = if indices.is_empty() { 1 } else { std::thread::available_parallelism().map_or(1, usize::from) };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // With fewer threads than cores the work still gets done.
            std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, worker).ok();
        }
        worker();
    });
}

/// One file. Each block read from it takes a ticket, and is absorbed when the ticket's turn comes.
struct Job<'a, S> {
    index: usize,
    file: &'a StoreFile,
    source: Mutex<Source>,
    turn: Mutex<Turn<S>>,
    turn_changed: Condvar,
}

#[derive(Default)]
struct Source {
    reader: Option<Box<Reader>>,
    tickets: u64,
    bytes_done: u64,
    is_drained: bool,
}

struct Turn<S> {
    ticket: u64,
    state: Option<Box<S>>,
    panicked: bool,
}

impl<'a, S> Job<'a, S> {
    fn new(index: usize, file: &'a StoreFile) -> Self {
        let turn = Mutex::new(Turn { ticket: 0, state: None, panicked: false });
        Self { index, file, source: Mutex::default(), turn, turn_changed: Condvar::new() }
    }

    fn drain<W: Work<State = S>>(&self, work: &W, block: &mut Block) {
        loop {
            let mut source = lock(&self.source);
            if source.is_drained {
                return;
            }
            let ticket = source.tickets;
            source.tickets += 1;
            let end = if work.is_cancelled() {
                Some(Outcome { failure: Some("the scan was cancelled".into()), ..Outcome::default() })
            } else {
                attempt(|| source.read(self.file, block)).unwrap_or_else(|| Some(crashed()))
            };
            let left = self.file.size - source.bytes_done;
            let bytes = if end.is_some() { left } else { left.min(block.bytes().len() as u64) };
            source.bytes_done += bytes;
            if let Some(outcome) = end {
                (source.is_drained, source.reader) = (true, None);
                drop(source);
                let mut turn = self.wait_for(ticket);
                turn.state = None;
                work.finish(self.file, if turn.panicked { crashed() } else { outcome });
                return work.advance(bytes);
            }
            drop(source);

            let notes = attempt(|| work.examine(self.file, block));
            let mut turn = self.wait_for(ticket);
            let absorb = |notes| {
                let state = turn.state.get_or_insert_with(|| Box::new(work.begin(self.index, block)));
                work.absorb(state, block, notes);
            };
            let absorbed = attempt(|| notes.map(absorb)).flatten();
            turn.panicked |= absorbed.is_none();
            turn.ticket += 1;
            drop(turn);
            self.turn_changed.notify_all();
            work.advance(bytes);
        }
    }

    fn wait_for(&self, ticket: u64) -> MutexGuard<'_, Turn<S>> {
        let turn = self.turn_changed.wait_while(lock(&self.turn), |turn| turn.ticket != ticket);
        turn.unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source {
    /// Fills `block`, or says how the file ended.
    fn read(&mut self, file: &StoreFile, block: &mut Block) -> Option<Outcome> {
        let reader = match &mut self.reader {
            Some(reader) => reader,
            None => match Reader::open(file) {
                Ok(reader) => self.reader.insert(Box::new(reader)),
                // Hosts delete their snapshots when they exit.
                Err(_) if file.path.try_exists().is_ok_and(|exists| !exists) => return Some(Outcome::default()),
                Err(error) => return Some(Outcome { failure: Some(error.cause()), ..Outcome::default() }),
            },
        };
        let failure = match reader.next(block) {
            Ok(true) => return None,
            ended => ended.err().map(|error| error.cause()),
        };
        let is_unknown = matches!(file.format, Format::Unknown) && file.size > 0;
        let unknown = is_unknown.then(|| "its format is not known, so it was scanned for credentials only".to_owned());
        let not_understood = unknown.or_else(|| reader.not_understood()).or(file.caveat.map(str::to_owned));
        Some(Outcome { was_opened: true, failure, not_understood })
    }
}

/// A panic must not strand the threads that wait for their turn, nor cost the findings in other files.
fn attempt<T>(step: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(step)).ok()
}

fn crashed() -> Outcome {
    let failure = Some("part of it made the scan fail; please report this bug".to_owned());
    Outcome { was_opened: true, failure, not_understood: None }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
