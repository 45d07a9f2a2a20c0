//! Reads a file's lines from the last to the first, so that the latest cost the same however long it is.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

/// The guard reads only the last record or two, and each page that it touches costs time.
const FIRST_BLOCK: u64 = 4 << 10;
const USUAL_BLOCK: u64 = 16 << 10;

/// No record is this long. A longer line is handed over in pieces, none of which parses.
const LONGEST_LINE: usize = 8 << 20;

/// Calls `visit` with each line that is not empty among the first `size` bytes, until it breaks.
pub(super) fn visit_backwards(
    mut file: &File,
    size: u64,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> io::Result<ControlFlow<()>> {
    let (mut unread, mut block) = (size, FIRST_BLOCK);
    // Between blocks this holds the end of a line whose start is yet to be read.
    let mut buffer = Vec::new();
    while unread > 0 {
        let (length, carried) = (block.min(unread) as usize, buffer.len());
        unread -= length as u64;
        // Within a long line the block grows with it, or moving what is carried would take quadratic time.
        block = USUAL_BLOCK.max(carried as u64);
        buffer.resize(length + carried, 0);
        buffer.copy_within(..carried, length);
        file.seek(SeekFrom::Start(unread))?;
        file.read_exact(&mut buffer[..length])?;
        let mut end = buffer.len();
        let starts = memchr::memrchr_iter(b'\n', &buffer[..length]).map(|newline| newline + 1);
        for start in starts.chain((unread == 0 || carried > LONGEST_LINE).then_some(0)) {
            if start < end && visit(&buffer[start..end]).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            end = start.saturating_sub(1);
        }
        buffer.truncate(end);
    }
    Ok(ControlFlow::Continue(()))
}
