//! `chaperon search`.

use std::process::ExitCode;

use crate::app::App;

/// Search past sessions, masked
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`search` is not built yet")
}
