//! `chaperon check`.

use std::process::ExitCode;

use crate::app::App;

/// Find credentials and attacks in past sessions
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`check` is not built yet")
}
