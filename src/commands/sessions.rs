//! `chaperon sessions`.

use std::process::ExitCode;

use crate::app::App;

/// List past sessions
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`sessions` is not built yet")
}
