//! Cuts a stream of bytes into blocks of whole records.

use std::io::{self, Read};

use chaperon_hosts::sessions::{Format, Shape};
use memchr::{memchr, memchr_iter, memrchr};

use super::block::{Span, starts_as_json};
use super::split::{Split, split};
use super::{BLOCK_SIZE, Block, Container};

/// A longer JSON record is read in pieces, if it has a list to be split in.
const PIECE_SIZE: usize = 4 << 20;
/// A longer piece is scanned as text.
const RECORD_LIMIT: usize = 16 << 20;
/// How much text is kept before and after a stretch's own: a secret's name, and the longest key.
const BEFORE: usize = 2 << 10;
const AFTER: usize = 24 << 10;

pub(super) struct Stream {
    input: Box<dyn Read + Send>,
    format: Format,
    is_compressed: bool,
    /// Read already, and the start of the next block.
    carry: Vec<u8>,
    /// How much has been read.
    length: u64,
    /// The line that `carry` starts on.
    line: u64,
    /// While text is being read: how much of `carry` belonged to the stretch before.
    overlap: Option<usize>,
    /// While a record is being read in pieces: how much of `carry` was made up to open the next.
    opening: usize,
    is_at_end: bool,
    /// Held back until what came before it is delivered.
    error: Option<io::Error>,
    first_too_long: Option<u64>,
    first_damaged: Option<u64>,
}

impl Stream {
    pub(super) fn new(input: Box<dyn Read + Send>, start: Vec<u8>, format: Format, container: Container) -> Self {
        Self {
            input,
            format,
            is_compressed: matches!(container, Container::Zstd | Container::Gzip),
            length: start.len() as u64,
            carry: start,
            line: 1,
            overlap: (!matches!(format, Format::Lines(_) | Format::Document(_))).then_some(0),
            opening: 0,
            is_at_end: false,
            error: None,
            first_too_long: None,
            first_damaged: None,
        }
    }

    pub(super) fn not_understood(&self) -> Option<String> {
        let limit = RECORD_LIMIT >> 20;
        let too_long = |line| format!("the record on line {line} is over {limit} MiB, and was scanned as text");
        let damaged = |line| format!("the record on line {line} is damaged, and was scanned as text");
        self.first_too_long.map(too_long).or(self.first_damaged.map(damaged))
    }

    pub(super) fn next(&mut self, block: &mut Block) -> io::Result<bool> {
        if self.is_at_end && self.carry.is_empty() {
            return self.error.take().map_or(Ok(false), Err);
        }
        block.is_compressed = self.is_compressed;
        block.offset = self.length - self.carry.len() as u64;
        block.append(&self.carry);
        self.carry.clear();
        let (opening, mut searched, mut split_size) = (std::mem::take(&mut self.opening), 0, PIECE_SIZE);
        loop {
            self.fill(block);
            let bytes = block.bytes();
            match (self.overlap, self.format) {
                (Some(overlap), _) => self.cut_text(block, overlap),
                (_, Format::Lines(shape)) if self.is_at_end => self.cut_lines(block, bytes.len(), shape),
                (_, Format::Lines(shape)) if let Some(last) = memrchr(b'\n', &bytes[searched..]) => {
                    self.cut_lines(block, searched + last + 1, shape);
                }
                (_, Format::Document(shape)) if self.is_at_end => {
                    block.spans.push(Span::whole(0..bytes.len(), starts_as_json(bytes), Some(shape), self.line));
                }
                (_, Format::Lines(shape) | Format::Document(shape)) if bytes.len() > split_size => {
                    (searched, split_size) = (bytes.len(), 2 * split_size);
                    match split(bytes) {
                        Some(split) => self.cut_piece(block, split, shape),
                        None if bytes.len() > RECORD_LIMIT => {
                            self.first_too_long.get_or_insert(self.line);
                            self.cut_text(block, 0);
                        }
                        None => continue,
                    }
                }
                _ => {
                    searched = bytes.len();
                    continue;
                }
            }
            if let Some(first) = block.spans.first_mut() {
                first.own.start += opening;
            }
            return Ok(true);
        }
    }

    fn fill(&mut self, block: &mut Block) {
        let full = block.bytes().len() + BLOCK_SIZE;
        while !self.is_at_end && block.bytes().len() < full {
            let length = block.bytes().len();
            match self.input.read(block.spare(full - length)) {
                Ok(0) => self.is_at_end = true,
                Ok(count) => {
                    block.set_length(length + count);
                    self.length += count as u64;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.is_at_end, self.error) = (true, Some(error)),
            }
        }
    }

    fn cut_lines(&mut self, block: &mut Block, end: usize, shape: &'static Shape) {
        self.carry.extend_from_slice(&block.bytes()[end..]);
        block.set_length(end);
        let mut spans = std::mem::take(&mut block.spans);
        let bytes = block.bytes();
        let mut start = 0;
        for stop in memchr_iter(b'\n', bytes).chain((bytes.last() != Some(&b'\n')).then_some(end)) {
            let line = bytes[start..stop].trim_ascii();
            let is_json = starts_as_json(line);
            // A last line that is cut off is only being written.
            if !line.is_empty() && stop < end && !(is_json && matches!(line.last(), Some(b'}' | b']'))) {
                self.first_damaged.get_or_insert(self.line);
            }
            match spans.last_mut() {
                // Lines of plain text stay together, since a key spans several.
                Some(text) if !is_json && !text.is_json => {
                    *text = Span::whole(text.bytes.start..stop, false, None, text.position);
                }
                _ if line.is_empty() => {}
                _ => spans.push(Span::whole(start..stop, is_json, Some(shape), self.line)),
            }
            self.line += 1;
            start = stop + 1;
        }
        block.spans = spans;
    }

    fn cut_piece(&mut self, block: &mut Block, Split { at, opening }: Split, shape: &'static Shape) {
        block.spans.push(Span::whole(0..at, true, Some(shape), self.line));
        let (piece, rest) = block.bytes().split_at(at);
        self.line += memchr_iter(b'\n', piece).count() as u64;
        self.opening = opening.len();
        self.carry = [&opening, rest].concat();
        block.set_length(at);
    }

    fn cut_text(&mut self, block: &mut Block, overlap: usize) {
        let bytes = block.bytes();
        let record_end = matches!(self.format, Format::Lines(_)).then(|| memchr(b'\n', bytes)).flatten();
        let (end, own_end, next) = match record_end {
            Some(end) => (end, end, end + 1),
            None if self.is_at_end => (bytes.len(), bytes.len(), bytes.len()),
            None => (bytes.len(), bytes.len() - AFTER, bytes.len() - AFTER - BEFORE),
        };
        let span = Span { own: overlap..own_end, ..Span::whole(0..end, false, None, self.line) };
        self.overlap = record_end.is_none().then_some(BEFORE);
        self.line += memchr_iter(b'\n', &bytes[..next]).count() as u64;
        self.carry.extend_from_slice(&bytes[next..]);
        block.set_length(end);
        block.spans.push(span);
    }
}

#[cfg(test)]
mod tests {
    use chaperon_hosts::sessions::ANY_JSON;

    use super::*;

    /// Each record's line, whether it is JSON, and its own bytes.
    fn records(input: Vec<u8>, format: Format) -> Vec<(u64, bool, Vec<u8>)> {
        let mut stream = Stream::new(Box::new(io::Cursor::new(input)), Vec::new(), format, Container::Plain);
        let (mut block, mut all) = (Block::default(), Vec::new());
        while stream.next(&mut block).unwrap() {
            all.extend(block.records().map(|each| (each.line.unwrap(), each.is_json, each.bytes[each.own].to_vec())));
            block.clear();
        }
        all
    }

    #[test]
    fn lines_come_whole_and_numbered_whatever_their_length() {
        let mut random = fastrand::Rng::with_seed(1);
        let lengths = [0, 9, BLOCK_SIZE - 3, BLOCK_SIZE, 3 * BLOCK_SIZE, 70_000];
        let lines = Vec::from_iter((0..60).map(|_| format!("{{{}}}", " ".repeat(random.choice(lengths).unwrap()))));
        let expected = Vec::from_iter(lines.iter().zip(1..).map(|(line, at)| (at, true, line.clone().into_bytes())));
        assert!(records(lines.join("\n").into(), Format::Lines(&ANY_JSON)) == expected);
    }

    #[test]
    fn stretches_of_text_own_every_byte_once() {
        for size in [0, 1, BLOCK_SIZE, BLOCK_SIZE + 1, 4 * BLOCK_SIZE + 17] {
            let text = Vec::from_iter((0..size).map(|index| (index % 251) as u8));
            assert!(records(text.clone(), Format::Text).into_iter().flat_map(|record| record.2).eq(text), "{size}");
        }
    }

    #[test]
    fn pieces_of_a_long_value_own_every_byte_once() {
        let item = format!("{{\"text\": \"{}\"}}", "a".repeat(300_000));
        for (separator, format) in [(",", Format::Lines(&ANY_JSON)), (",\n", Format::Document(&ANY_JSON))] {
            let value = format!("{{\"id\": 1, \"all\": [{}]}}", vec![&*item; 40].join(separator));
            let (mut line, mut whole) = (1, Vec::new());
            let pieces = records(value.clone().into(), format);
            assert_eq!(pieces.len(), 3);
            for (first_line, is_json, own) in pieces {
                assert_eq!((first_line, is_json), (line, true));
                line += memchr_iter(b'\n', &own).count() as u64;
                whole.extend(own);
            }
            assert!(whole == value.as_bytes());
        }
    }

    #[test]
    fn a_record_past_the_limit_is_text_and_the_next_is_whole() {
        let long = format!("{{\"{}\"}}", "a".repeat(RECORD_LIMIT + 3 * BLOCK_SIZE));
        let found = records(format!("{{}}\n{long}\n{{\"b\":1}}\n").into(), Format::Lines(&ANY_JSON));
        let text = found.iter().filter(|record| record.0 == 2 && !record.1);
        assert_eq!(text.map(|record| record.2.len()).sum::<usize>(), long.len());
        assert_eq!(found.last().unwrap(), &(3, true, b"{\"b\":1}".to_vec()));
    }
}
