//! A piece of a file, and the records in it.

use std::ops::Range;

use chaperon_hosts::Host;
use chaperon_hosts::sessions::{Entry, Format, Shape, Timeline};
use chaperon_json::Document;
use chaperon_model::Route;
use chaperon_secrets::{Scanner, Secret};
use jiff::Timestamp;

use super::BLOCK_SIZE;
use crate::StoreFile;

/// How many records into a transcript its session and directory are looked for.
const HEADER_RECORDS: usize = 32;

/// A piece of a file. Reuse one for every read: it keeps its memory.
#[derive(Debug, Default)]
pub struct Block {
    /// Initialised beyond `length`, so that reading into it does not clear it first.
    buffer: Vec<u8>,
    length: usize,
    pub(super) spans: Vec<Span>,
    pub(super) rows: Vec<Row>,
    pub(super) is_compressed: bool,
    /// Where it starts in the file's decoded text.
    pub(super) offset: u64,
}

/// Where a record lies in its block.
#[derive(Debug)]
pub(super) struct Span {
    pub(super) bytes: Range<usize>,
    pub(super) own: Range<usize>,
    pub(super) is_json: bool,
    pub(super) shape: Option<&'static Shape>,
    /// The line, or the index of the row.
    pub(super) position: u64,
}

impl Span {
    pub(super) fn whole(bytes: Range<usize>, is_json: bool, shape: Option<&'static Shape>, position: u64) -> Self {
        Self { own: 0..bytes.len(), bytes, is_json, shape: shape.filter(|_| is_json), position }
    }
}

/// A line of JSON, a JSON file, a piece of either, a cell of a database, or a stretch of text.
#[derive(Clone, Debug)]
pub struct Record<'a> {
    /// Its bytes. JSON may be cut off or damaged.
    pub bytes: &'a [u8],
    /// What starts in this range belongs to this record. Stretches of text overlap, so that nothing is cut in two, and
    /// a later piece of a long JSON value starts with an opening that is not in the file.
    pub own: Range<usize>,
    /// Whether it looks like JSON.
    pub is_json: bool,
    /// How its host's reader interprets it.
    pub shape: Option<&'static Shape>,
    /// The line that it starts on, from 1, after decompression; none in a database.
    pub line: Option<u64>,
    /// Where it starts in the file's decoded text. In a database this means nothing.
    pub offset: u64,
    /// The row that it is a cell of.
    pub row: Option<&'a Row>,
}

/// What a database says of a row. A string is empty if it is unknown.
#[derive(Debug)]
pub struct Row {
    /// The table's name.
    pub table: std::sync::Arc<str>,
    /// The row's `rowid`, or its number in a table without one.
    pub id: i64,
    /// The session's id.
    pub session: String,
    /// The session's directory.
    pub project: String,
    /// When it was written.
    pub time: Option<Timestamp>,
    /// How its contents got there, unless the record says otherwise.
    pub route: Route,
    /// Whether the host may write its contents back into the user's project.
    pub restored: bool,
    pub(super) tag: String,
}

impl Record<'_> {
    /// Parses the record, moves `timeline` on to it, and visits its entries.
    pub fn read(&self, host: Option<&Host>, timeline: &mut Timeline, mut visit: impl FnMut(&Timeline, Entry<'_>)) {
        self.locate(timeline);
        if let (Some(host), Some(shape)) = (host, self.shape) {
            let tag = self.row.map_or("", |row| &row.tag);
            // Two processes that append at once can leave two records on one line.
            for document in std::iter::successors(Some(Document::parse(self.bytes)), Document::following) {
                timeline.read(host, shape, (document.root(), tag), &mut visit);
            }
        }
    }

    /// The secrets that start in its own bytes.
    pub fn secrets(&self, scanner: &Scanner) -> Vec<Secret> {
        let mut found = if self.is_json { scanner.find_in_json(self.bytes) } else { scanner.find(self.bytes) };
        found.retain(|secret| self.own.contains(&secret.span.start));
        found
    }

    /// Moves `timeline` on to what is known of the record without parsing it.
    pub fn locate(&self, timeline: &mut Timeline) {
        if let Some(row) = self.row {
            timeline.enter_row(&row.session, &row.project, row.time);
        }
    }
}

impl Block {
    /// Its records, in order.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.spans.iter().map(|span| {
            let row = self.rows.get(span.position as usize);
            let Span { is_json, shape, position, .. } = *span;
            let (bytes, own) = (&self.buffer[span.bytes.clone()], span.own.clone());
            let offset = self.offset + span.bytes.start as u64;
            Record { bytes, own, is_json, shape, line: row.is_none().then_some(position), offset, row }
        })
    }

    /// The state to read `file` in from this, its first block, on: with the session and directory that it names.
    pub(crate) fn opening_timeline(&self, file: &StoreFile) -> Timeline {
        let mut ahead = file.timeline();
        // Its one record is the whole session, which would be read twice to learn what the path has said.
        if matches!(file.format, Format::Document(_)) && !ahead.session.is_empty() {
            return ahead;
        }
        let header = self.records().take(HEADER_RECORDS);
        for record in header.filter(|record| file.is_transcript() && record.row.is_none()) {
            record.read(file.host, &mut ahead, |_, _| ());
            if !ahead.session.is_empty() && !ahead.project.is_empty() && ahead.time.is_some() {
                break;
            }
        }
        let mut timeline = Timeline::new(&ahead.session, &ahead.project, ahead.is_subagent);
        timeline.time = ahead.time;
        timeline
    }

    /// All its records' bytes, to rule them out with one search.
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// Whether its lines are not those of the file on disk.
    pub fn is_compressed(&self) -> bool {
        self.is_compressed
    }

    pub(super) fn clear(&mut self) {
        // One huge record should not cost memory for the rest of the run.
        if self.buffer.len() > 16 * BLOCK_SIZE {
            self.buffer = Vec::new();
        }
        self.length = 0;
        self.spans.clear();
        self.rows.clear();
        self.is_compressed = false;
    }

    /// Room for `count` more bytes, of which [`set_length`](Self::set_length) keeps those that were filled.
    pub(super) fn spare(&mut self, count: usize) -> &mut [u8] {
        let end = self.length + count;
        if self.buffer.len() < end {
            self.buffer.resize(end, 0);
        }
        &mut self.buffer[self.length..end]
    }

    pub(super) fn set_length(&mut self, length: usize) {
        self.length = length;
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> Range<usize> {
        self.spare(bytes.len()).copy_from_slice(bytes);
        self.length += bytes.len();
        self.length - bytes.len()..self.length
    }
}

/// Whether `bytes` start as a JSON object or array does.
pub(super) fn starts_as_json(bytes: &[u8]) -> bool {
    matches!(bytes.trim_prefix("\u{feff}".as_bytes()).trim_ascii_start(), [b'{' | b'[', ..])
}
