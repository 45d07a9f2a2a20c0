//! `chaperon stats`.

use std::process::ExitCode;

use crate::app::App;

/// Count sessions, tokens, models and tools
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`stats` is not built yet")
}
