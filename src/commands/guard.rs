//! `chaperon guard`.

use std::process::ExitCode;

use crate::app::App;

/// The hook that agents call; also report, accept and backtest
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`guard` is not built yet")
}
