//! `chaperon approve`.

use std::process::ExitCode;

use crate::app::App;

/// Let one held action through, once
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`approve` is not built yet")
}
