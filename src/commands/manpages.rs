//! `chaperon manpages`.

use std::path::PathBuf;
use std::process::ExitCode;

use chaperon_store::Error;
use clap::CommandFactory;

use crate::app::App;
use crate::cli::Cli;

/// Write a man page for each command into a folder
#[derive(clap::Args)]
pub struct Args {
    /// The folder, such as ~/.local/share/man/man1
    folder: PathBuf,
}

pub fn run(args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    std::fs::create_dir_all(&args.folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &args.folder))
        .map_err(Error::io(&args.folder))?;
    Ok(ExitCode::SUCCESS)
}
