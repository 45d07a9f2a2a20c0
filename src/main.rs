//! The `chaperon` command. Only this crate prints, asks or exits.

mod app;
mod catalogue;
mod cli;
mod commands;
mod flags;
mod terminal;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run()
}
