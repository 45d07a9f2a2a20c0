//! The types that `programs.txt` compiles into.

// An entry that sets every field still ends in the defaults.
#![allow(clippy::needless_update)]

use chaperon_packages::Ecosystem;

use super::{Call, archives, database, files, git, interpreters, network, packages, search, shells, system};
use super::{empty, silent, text, unknown, windows};
use crate::lower::Lowering;
use crate::{Data, Hazard};

const TABLE: &str = include_str!("../../programs.txt");

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// What is known of one program.
#[derive(Clone, Copy)]
pub(super) struct Program {
    /// Notes the effects of a call that no verb has settled, and returns what it prints.
    pub(super) does: fn(&mut Lowering, &Call) -> Data,
    pub(super) style: Style,
    pub(super) values: Span,
    pub(super) harmless: Span,
    pub(super) verbs: &'static [(Verb, Span)],
}

impl Program {
    pub(super) const UNKNOWN: Self =
        Self { does: unknown, style: Style::Clusters, values: Span(0, 0), harmless: Span(0, 0), verbs: &[] };
}

/// A part of the table. Unlike a `&str` it needs no relocation at start-up.
#[derive(Clone, Copy)]
pub(super) struct Span(u32, u32);

impl Span {
    pub(super) fn text(self) -> &'static str {
        &TABLE[self.0 as usize..self.1 as usize]
    }
}

/// How a program's options are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// `-rf` is two options.
    Clusters,
    /// `-destroy` is one.
    Words,
    /// Words in any letter case, cut short at will.
    Powershell,
    /// The same, and `/s` too.
    Cmd,
}

/// What a call that matches a pattern does. "The rest" is the operands after those of the pattern.
#[derive(Clone, Copy)]
pub(super) enum Verb {
    Risks(Hazard),
    /// Prints a credential.
    Token,
    /// The rest is a command.
    Runs,
    /// The rest is a line for a shell.
    RunsLine,
    /// The rest is a command in a running container.
    Enters,
    /// The rest is a command in a new container.
    Starts,
    /// The rest are packages to install.
    Installs(Ecosystem),
    /// The rest is a package to run, and its arguments.
    Fetches(Ecosystem),
    /// The rest are sources and a destination, here or elsewhere.
    Copies,
    /// The rest are files to send to the program's service.
    Uploads,
    /// An option names a file to send to the program's service.
    UploadsOption,
}
