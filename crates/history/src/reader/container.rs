//! What stands between a file's bytes and its text.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytes;

/// A compressed file may expand this many times, or to [`SMALL_EXPANSION`] if that is more. Transcripts stay near 10.
const EXPANSION_RATIO: u64 = 250;
const SMALL_EXPANSION: u64 = 64 << 20;

/// How a file is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// As it is.
    Plain,
    /// As UTF-16, which PowerShell writes.
    Utf16,
    /// Compressed with Zstandard.
    Zstd,
    /// Compressed with gzip.
    Gzip,
    /// In a SQLite database.
    Sqlite,
}

impl Container {
    /// How many bytes [`of`](Self::of) needs.
    pub const HEAD: usize = 16;

    /// Recognises a file by its first bytes.
    pub fn of(head: &[u8]) -> Self {
        match head {
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Self::Utf16,
            _ if head.starts_with(b"SQLite format 3\0") => Self::Sqlite,
            _ => Self::Plain,
        }
    }

    /// The text of a file of `size` bytes. Reading fails once it has expanded beyond the limit.
    pub fn decode<'a>(self, input: impl Read + Send + 'a, size: u64) -> io::Result<Box<dyn Read + Send + 'a>> {
        let left = size.saturating_mul(EXPANSION_RATIO).max(SMALL_EXPANSION);
        Ok(match self {
            Self::Plain | Self::Sqlite => Box::new(input),
            Self::Utf16 => Box::new(DecodeReaderBytes::new(input)),
            Self::Zstd => Box::new(Limited { input: zstd::Decoder::new(input)?, left }),
            Self::Gzip => Box::new(Limited { input: flate2::read::MultiGzDecoder::new(input), left }),
        })
    }
}

/// The name of a packed format that is not read, if a file starts as one does. As text it would only seem clean.
pub(super) fn archive(head: &[u8]) -> Option<&'static str> {
    Some(match head {
        [b'P', b'K', 3, 4, ..] => "zip",
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => "xz",
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => "bzip2",
        [b'7', b'z', 0xbc, 0xaf, ..] => "7z",
        [0x04, 0x22, 0x4d, 0x18, ..] => "lz4",
        [b'R', b'a', b'r', b'!', 0x1a, ..] => "rar",
        _ => return None,
    })
}

struct Limited<R> {
    input: R,
    left: u64,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |cause| io::Error::other(format!("cannot be decompressed to its end ({cause})"));
        let count = self.input.read(buffer).map_err(damaged)?;
        self.left = self.left.checked_sub(count as u64).ok_or_else(|| {
            io::Error::other(format!("expands more than {EXPANSION_RATIO} times; decompress it and check the result"))
        })?;
        Ok(count)
    }
}
