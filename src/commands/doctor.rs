//! `chaperon doctor`.

use std::process::ExitCode;

use crate::app::App;

/// Show whether the guard is really active
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`doctor` is not built yet")
}
