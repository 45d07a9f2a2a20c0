//! Cuts a file of any format into records, a block at a time, in constant memory.

mod block;
mod container;
pub mod database;
mod split;
mod stream;

use std::io::{self, Read};
use std::path::PathBuf;

use chaperon_hosts::sessions::{ANY_JSON, Format};
use chaperon_json::Document;
use chaperon_store::{Error, Result, files};

pub use block::{Block, Record, Row};
pub use container::Container;

use crate::StoreFile;
use database::Tables;
use stream::Stream;

/// Small enough to stay in a core's cache from the read to the last pass over it.
const BLOCK_SIZE: usize = 256 << 10;

/// An open file. Blocks come in order, and each can be worked on by another thread.
pub struct Reader {
    path: PathBuf,
    format: Format,
    source: Source,
}

enum Source {
    Stream(Stream),
    Database(Tables),
}

impl Reader {
    /// Opens a file without changing it or leaving anything beside it. Its first bytes say whether it is compressed
    /// or a database, whatever its name.
    pub fn open(file: &StoreFile) -> Result<Self> {
        let path = &file.path;
        let (mut input, size) = files::open(path)?.ok_or_else(|| Error::io(path)(io::ErrorKind::NotFound.into()))?;
        let mut head = Vec::with_capacity(Container::HEAD);
        input.by_ref().take(Container::HEAD as u64).read_to_end(&mut head).map_err(Error::io(path))?;
        if let Some(kind) = container::archive(&head) {
            return Err(Error::invalid(path, format!("{kind} files are not opened; unpack it and check the result")));
        }
        let container = Container::of(&head);
        if container == Container::Sqlite {
            // Closing any descriptor of a file drops the process's locks on it, so this one goes first.
            drop(input);
            let known = if let Format::Database(tables) = file.format { tables } else { Vec::new };
            let source = Source::Database(Tables::open(path, &known())?);
            return Ok(Self { path: path.clone(), format: Format::Database(known), source });
        }
        let mut input = container.decode(io::Cursor::new(head).chain(input), size).map_err(Error::io(path))?;
        let mut start = Vec::new();
        let format = match file.format {
            // What is left of a database may hold the host's tokens, in rows that cannot be told apart.
            Format::Database(_) if size > 0 => return Err(Error::invalid(path, "not a SQLite database, or damaged")),
            Format::Unknown => {
                input.by_ref().take(16 << 10).read_to_end(&mut start).map_err(Error::io(path))?;
                guess_format(&start)
            }
            known => known,
        };
        let source = Source::Stream(Stream::new(input, start, format, container));
        Ok(Self { path: path.clone(), format, source })
    }

    /// The format that the file turned out to have.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Fills `block` with the next records; false at the end. What came before an error was delivered in full.
    pub fn next(&mut self, block: &mut Block) -> Result<bool> {
        block.clear();
        match &mut self.source {
            Source::Stream(stream) => stream.next(block).map_err(Error::io(&self.path)),
            Source::Database(tables) => tables.next(block).map_err(database::failed(&self.path)),
        }
    }

    /// Why some of what was read so far could only be taken as text.
    pub fn not_understood(&self) -> Option<String> {
        match &self.source {
            Source::Stream(stream) => stream.not_understood(),
            Source::Database(tables) => tables.not_understood(),
        }
    }
}

fn guess_format(start: &[u8]) -> Format {
    let start = start.trim_prefix("\u{feff}".as_bytes()).trim_ascii_start();
    let first_line = memchr::memchr(b'\n', start).map(|end| &start[..end]);
    let is_json = matches!(start, [b'{' | b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [b'"' | b'{', ..]));
    match first_line {
        _ if !is_json => Format::Text,
        Some(line) if line.trim_ascii_end().len() == 1 || start[0] == b'[' => Format::Document(&ANY_JSON),
        Some(line) if !Document::parse(line).is_complete() && !start[line.len()..].starts_with(b"\n{") => {
            Format::Document(&ANY_JSON)
        }
        None if start[0] == b'[' => Format::Document(&ANY_JSON),
        _ => Format::Lines(&ANY_JSON),
    }
}
