//! `chaperon completions`.

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::app::App;
use crate::cli::Cli;
use crate::terminal;

/// Print a completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    // The generator panics when a write fails, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "chaperon", &mut script);
    let mut out = terminal::plain();
    out.write_all(&script)?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
