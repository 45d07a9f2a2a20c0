//! `chaperon log`.

use std::process::ExitCode;

use crate::app::App;

/// Show what the guard and the gateway decided
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`log` is not built yet")
}
