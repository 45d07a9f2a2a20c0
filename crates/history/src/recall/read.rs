//! Reads files on every core, and hands on what each gave in a fixed order.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use chaperon_model::Gap;
use rayon::prelude::*;

use super::cache::{Cache, Notes};
use super::masker::{Learner, Lessons, Masker};
use super::{Error, Recall};
use crate::{Block, Entry, Filter, Listing, Reader, StoreFile, Timeline, discover};

/// One file, which is opened when its first block is asked for.
pub(super) struct Blocks<'a> {
    recall: &'a Recall<'a>,
    file: &'a StoreFile,
    block: &'a mut Block,
    reader: Option<Reader>,
    /// How reading ended, once it has.
    outcome: Option<Result<(), String>>,
    learner: Option<Learner<'a>>,
}

impl Blocks<'_> {
    pub(super) fn next(&mut self) -> Option<&Block> {
        if self.outcome.is_some() || (self.recall.cancelled)() {
            return None;
        }
        match self.fill() {
            Ok(true) => {
                self.learner.iter_mut().for_each(|learner| learner.learn(self.block));
                return Some(self.block);
            }
            // Hosts delete some of their files when they exit.
            Err(error) if self.file.path.try_exists().unwrap_or(true) => self.give_up(&error.cause()),
            _ => self.outcome = Some(Ok(())),
        }
        None
    }

    fn fill(&mut self) -> chaperon_store::Result<bool> {
        match &mut self.reader {
            Some(reader) => reader.next(self.block),
            None => self.reader.insert(Reader::open(self.file)?).next(self.block),
        }
    }

    /// Stops reading, and makes the file a gap.
    pub(super) fn give_up(&mut self, reason: &str) {
        self.outcome = Some(Err(reason.to_owned()));
    }

    /// Visits each entry that the filter leaves and that is no copy, with its line.
    pub(super) fn entries(&mut self, visit: impl FnMut(&Timeline, Entry<'_>, Option<u64>)) {
        self.entries_until(|_| false, visit);
    }

    /// Like [`entries`](Self::entries), up to the first record after which `is_done`.
    pub(super) fn entries_until(
        &mut self,
        is_done: impl Fn(&Timeline) -> bool,
        mut visit: impl FnMut(&Timeline, Entry<'_>, Option<u64>),
    ) -> Timeline {
        let (recall, file, mut timeline) = (self.recall, self.file, self.file.timeline());
        while let Some(block) = self.next() {
            for record in block.records() {
                let line = record.line.filter(|_| !block.is_compressed());
                record.read(file.host, &mut timeline, |timeline, entry| {
                    let named = timeline.session.is_empty().then(|| named_after(file, timeline));
                    let timeline = named.as_ref().unwrap_or(timeline);
                    if !entry.is_copy && recall.wants(file, timeline) {
                        visit(timeline, entry, line);
                    }
                });
                if is_done(&timeline) {
                    return timeline;
                }
            }
        }
        timeline
    }
}

/// `timeline` with an id from the file's name, so that a session whose first record is damaged is not lost.
fn named_after(file: &StoreFile, timeline: &Timeline) -> Timeline {
    const UUID_LENGTH: usize = 36;
    let stem = file.path.file_prefix().unwrap_or_default().to_string_lossy();
    let mut named = timeline.clone();
    named.session = stem[stem.ceil_char_boundary(stem.len().saturating_sub(UUID_LENGTH))..].to_owned();
    named
}

/// The files to read, oldest first, so that what a resumed session repeats belongs to the original.
pub(super) struct Selection {
    pub(super) files: Vec<StoreFile>,
    pub(super) gaps: Vec<Gap>,
    /// The rest of the history, which only the masker needs.
    others: Vec<StoreFile>,
}

impl<'a> Recall<'a> {
    /// The files that the filter leaves and `is_wanted` accepts.
    pub(super) fn select(&self, is_wanted: impl Fn(&StoreFile) -> bool) -> Selection {
        let Listing { files, gaps } = discover(self.machine, self.filter);
        let (mut files, others): (Vec<_>, _) = files.into_iter().partition(is_wanted);
        files.sort_by_key(|file| file.modified);
        Selection { files, gaps: gaps.iter().map(|(path, reason)| self.gap(path, reason)).collect(), others }
    }

    fn gap(&self, path: &Path, reason: &str) -> Gap {
        Gap { path: self.scanner.redact(&path.to_string_lossy()), reason: self.scanner.redact(reason) }
    }

    /// Lets `read` go through each selected file, and gives its results to `merge` in the order of the files.
    pub(super) fn read<T: Send>(
        &self,
        selection: &mut Selection,
        read: impl Fn(&StoreFile, &mut Blocks<'_>) -> T + Sync,
        merge: impl FnMut(&StoreFile, T) + Send,
    ) -> Result<(), Error> {
        selection.gaps.extend(self.run(&selection.files, None, &mut Lessons::default(), read, merge)?);
        selection.gaps.sort();
        selection.gaps.dedup();
        Ok(())
    }

    /// Like [`read`](Self::read), while learning the secrets of the whole history, whatever the filter says.
    pub(super) fn read_and_learn<T: Send>(
        &self,
        selection: &mut Selection,
        read: impl Fn(&StoreFile, &mut Blocks<'_>) -> T + Sync,
        merge: impl FnMut(&StoreFile, T) + Send,
    ) -> Result<Masker<'a>, Error> {
        let (notes, mut lessons) = (self.cache.map(Cache::load).unwrap_or_default(), Lessons::default());
        selection.gaps.extend(self.run(&selection.files, Some(&notes), &mut lessons, read, merge)?);
        let Filter { agents, session, since, project: _ } = self.filter;
        if !agents.is_empty() || session.is_some() || since.is_some() {
            let selected: foldhash::HashSet<_> = selection.files.iter().map(|file| file.path.as_os_str()).collect();
            selection.others = discover(self.machine, &Filter::default()).files;
            selection.others.retain(|file| !selected.contains(file.path.as_os_str()));
        }
        self.run(&selection.others, Some(&notes), &mut lessons, |_, _| (), |_, ()| ())?;
        if let Some(cache) = self.cache.filter(|_| lessons.notes != notes) {
            cache.save(&lessons.notes);
        }
        Ok(Masker::new(self.scanner, &lessons))
    }

    /// Gives the files that could not be read. Learns only if there are `notes`, which may be empty.
    fn run<T: Send>(
        &self,
        files: &[StoreFile],
        notes: Option<&Notes>,
        lessons: &mut Lessons,
        read: impl Fn(&StoreFile, &mut Blocks<'_>) -> T + Sync,
        mut merge: impl FnMut(&StoreFile, T) + Send,
    ) -> Result<Vec<Gap>, Error> {
        let (mut gaps, mut waiting, mut due) = (Vec::new(), BTreeMap::new(), 0);
        let deliver = Mutex::new(|index: usize, result, Blocks { file, outcome, learner, .. }: Blocks<'_>| {
            let failure = outcome.and_then(Result::err);
            learner.into_iter().for_each(|learner| lessons.add(file, learner, failure.is_none()));
            gaps.extend(failure.map(|reason| self.gap(&file.path, &reason)));
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(&due) {
                merge(&files[due], result);
                due += 1;
            }
        });
        let pending = files.iter().enumerate().take_while(|_| !(self.cancelled)());
        pending.par_bridge().for_each_init(Block::default, |block, (index, file)| {
            let learner = notes.map(|notes| Learner::new(self.scanner, file, notes));
            let mut blocks = Blocks { recall: self, file, block, reader: None, outcome: None, learner };
            let result = read(file, &mut blocks);
            while blocks.learner.as_ref().is_some_and(Learner::wants_more) && blocks.next().is_some() {}
            blocks.reader = None;
            deliver.lock().unwrap_or_else(PoisonError::into_inner)(index, result, blocks);
        });
        gaps.sort();
        if (self.cancelled)() { Err(Error::Cancelled) } else { Ok(gaps) }
    }
}
