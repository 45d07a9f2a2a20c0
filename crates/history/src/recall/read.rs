//! Reads files on every core, and hands on what each gave in a fixed order.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use chaperon_model::Gap;
use rayon::prelude::*;

use super::masker::{Lessons, Masker};
use super::{Error, Recall};
use crate::{Block, Entry, Filter, Listing, Reader, StoreFile, Timeline, discover};

/// One file being read.
pub(super) struct Blocks<'a> {
    recall: &'a Recall<'a>,
    file: &'a StoreFile,
    reader: Option<Reader>,
    block: &'a mut Block,
    failure: Option<String>,
    /// The secrets in the blocks so far, if they are wanted.
    lessons: Option<Lessons>,
}

impl Blocks<'_> {
    pub(super) fn next(&mut self) -> Option<&Block> {
        let reader = self.reader.as_mut().filter(|_| !(self.recall.cancelled)())?;
        match reader.next(self.block) {
            Ok(true) => {
                self.lessons.iter_mut().for_each(|lessons| lessons.learn(self.recall.scanner, self.block));
                Some(self.block)
            }
            ended => {
                (self.reader, self.failure) = (None, ended.err().map(|error| error.cause()));
                None
            }
        }
    }

    /// Stops reading, and makes the file a gap.
    pub(super) fn give_up(&mut self, reason: &str) {
        (self.reader, self.failure) = (None, Some(reason.to_owned()));
    }

    /// Visits each entry that the filter leaves and that is no copy, with its line.
    pub(super) fn entries(&mut self, mut visit: impl FnMut(&Timeline, Entry<'_>, Option<u64>)) {
        let (recall, file, mut timeline) = (self.recall, self.file, self.file.timeline());
        while let Some(block) = self.next() {
            for record in block.records() {
                let line = record.line.filter(|_| !block.is_compressed());
                record.read(file.host, &mut timeline, |timeline, entry| {
                    if !entry.is_copy && recall.wants(file, timeline) {
                        visit(timeline, entry, line);
                    }
                });
            }
        }
    }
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
        let (gaps, _) = self.run(&selection.files, false, read, merge)?;
        selection.gaps.extend(gaps);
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
        let (gaps, mut lessons) = self.run(&selection.files, true, read, merge)?;
        selection.gaps.extend(gaps);
        let Filter { agents, session, since, project: _ } = self.filter;
        if !agents.is_empty() || session.is_some() || since.is_some() {
            let selected: foldhash::HashSet<_> = selection.files.iter().map(|file| file.path.as_os_str()).collect();
            selection.others = discover(self.machine, &Filter::default()).files;
            selection.others.retain(|file| !selected.contains(file.path.as_os_str()));
        }
        lessons.merge(self.run(&selection.others, true, |_, _| (), |_, ()| ())?.1);
        Ok(Masker::new(self.scanner, &lessons))
    }

    fn run<T: Send>(
        &self,
        files: &[StoreFile],
        learns: bool,
        read: impl Fn(&StoreFile, &mut Blocks<'_>) -> T + Sync,
        mut merge: impl FnMut(&StoreFile, T) + Send,
    ) -> Result<(Vec<Gap>, Lessons), Error> {
        let (mut gaps, mut all_lessons) = (Vec::new(), Lessons::default());
        let (mut waiting, mut due) = (BTreeMap::new(), 0);
        let deliver = Mutex::new(|index, outcome: (T, Option<String>, Option<Lessons>)| {
            waiting.insert(index, outcome);
            while let Some((result, failure, lessons)) = waiting.remove(&due) {
                let file: &StoreFile = &files[due];
                merge(file, result);
                gaps.extend(failure.map(|reason| self.gap(&file.path, &reason)));
                all_lessons.merge(lessons.unwrap_or_default());
                due += 1;
            }
        });
        let pending = files.iter().enumerate().take_while(|_| !(self.cancelled)());
        pending.par_bridge().for_each_init(Block::default, |block, (index, file)| {
            let (reader, failure) = match Reader::open(file) {
                Ok(reader) => (Some(reader), None),
                // Hosts delete some of their files when they exit.
                Err(_) if file.path.try_exists().is_ok_and(|exists| !exists) => (None, None),
                Err(error) => (None, Some(error.cause())),
            };
            let mut blocks =
                Blocks { recall: self, file, reader, block, failure, lessons: learns.then(Lessons::default) };
            let result = read(file, &mut blocks);
            while learns && blocks.next().is_some() {}
            deliver.lock().unwrap_or_else(PoisonError::into_inner)(index, (result, blocks.failure, blocks.lessons));
        });
        if (self.cancelled)() { Err(Error::Cancelled) } else { Ok((gaps, all_lessons)) }
    }
}
