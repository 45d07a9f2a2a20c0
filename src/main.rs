//! The `chaperon` command. Only this crate prints, asks or exits.

mod app;
mod catalogue;
mod cli;
mod commands;
mod editing;
mod flags;
mod terminal;

use std::process::ExitCode;

use commands::guard::hook;

fn main() -> ExitCode {
    // The hook runs before every action of an agent, and building the full parser would double its time.
    match hook::options(std::env::args_os().skip(1)) {
        Some(options) => hook::run(&options),
        None => cli::run(),
    }
}
