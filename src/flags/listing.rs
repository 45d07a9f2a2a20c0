//! The format of a command that lists or sums up, and scans nothing.

use std::io::{self, Write};

use serde::Serialize;

use crate::terminal;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// Prints the fields of `value` as JSON, or else what `text` writes.
    pub fn print(self, value: &impl Serialize, text: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        #[derive(Serialize)]
        struct Versioned<T> {
            schema: u32,
            #[serde(flatten)]
            value: T,
        }
        if self == Self::Text {
            let mut out = terminal::styled();
            return text(&mut out).and_then(|()| out.flush());
        }
        let mut out = terminal::plain();
        serde_json::to_writer_pretty(&mut out, &Versioned { schema: 1, value })?;
        writeln!(out).and_then(|()| out.flush())
    }
}
