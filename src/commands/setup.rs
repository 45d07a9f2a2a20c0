//! `chaperon setup`.

use std::process::ExitCode;

use crate::app::App;

/// Wire the guard into your agents, or take it out
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`setup` is not built yet")
}
