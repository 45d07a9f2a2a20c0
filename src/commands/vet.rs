//! `chaperon vet`.

use std::process::ExitCode;

use crate::app::App;

/// Find risky agent configuration
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`vet` is not built yet")
}
