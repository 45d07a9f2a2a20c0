//! Cuts a stream into lines, without ever holding much more than the limit.

use std::io::{self, Read};

use crate::{Line, MESSAGE_LIMIT};

/// How much is read at once: what a pipe holds.
const CHUNK: usize = 64 << 10;
/// How much of each end of an oversized line is kept, to find its id in.
const END: usize = 4 << 10;

pub(super) struct Lines<R> {
    input: R,
    buffer: Vec<u8>,
    /// The bytes at the start of the buffer that belong to an unfinished line.
    filled: usize,
    /// The start of the current line, once it is known to be too long.
    oversized: Option<Vec<u8>>,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, buffer: vec![0; 2 * CHUNK], filled: 0, oversized: None }
    }

    /// Reads once, and hands each line that is now whole to `each`. False at the end of the input.
    pub(super) fn read(&mut self, mut each: impl FnMut(Line<'_>)) -> bool {
        if self.buffer.len() < self.filled + CHUNK {
            self.buffer.resize(self.filled + CHUNK, 0);
        }
        let count = match self.input.read(&mut self.buffer[self.filled..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return true,
            read => read.unwrap_or(0),
        };
        let (mut start, end) = (0, self.filled + count);
        let breaks = memchr::memchr_iter(b'\n', &self.buffer[self.filled..end]).map(|offset| self.filled + offset);
        for line_end in breaks.chain((count == 0 && end > 0).then_some(end)) {
            let line = &self.buffer[start..line_end];
            match self.oversized.take() {
                Some(head) => each(Line::Oversized { head: &head, tail: last(line) }),
                None if line.len() > MESSAGE_LIMIT => each(Line::Oversized { head: &line[..END], tail: last(line) }),
                None => each(Line::Whole(line)),
            }
            start = end.min(line_end + 1);
        }
        if end - start > MESSAGE_LIMIT {
            self.oversized.get_or_insert_with(|| self.buffer[start..start + END].to_vec());
            start = end - END;
        }
        if start > 0 {
            self.buffer.copy_within(start..end, 0);
        }
        self.filled = end - start;
        count > 0
    }
}

fn last(line: &[u8]) -> &[u8] {
    &line[line.len().saturating_sub(END)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_ends_of_an_oversized_line_and_goes_on() {
        let long = io::repeat(b'x').take(2 * MESSAGE_LIMIT as u64 + 5);
        let mut lines = Lines::new(b"a\n\nb".chain(&b"c\n<"[..]).chain(long).chain(&b">\nlast"[..]));
        let mut seen = Vec::new();
        while lines.read(|line| match line {
            Line::Whole(line) => seen.push(line.to_vec()),
            Line::Oversized { head, tail } => seen.push(vec![head[0], tail[tail.len() - 1]]),
        }) {}
        assert_eq!(seen, [&b"a"[..], b"", b"bc", b"<>", b"last"]);
        assert!(lines.buffer.len() <= MESSAGE_LIMIT + 2 * CHUNK);
    }
}
