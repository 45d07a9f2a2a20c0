//! `chaperon completions`.

use std::process::ExitCode;

use crate::app::App;

/// Print a completion script for a shell
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`completions` is not built yet")
}
