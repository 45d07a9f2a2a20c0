//! `chaperon show`.

use std::process::ExitCode;

use crate::app::App;

/// Print one session, masked
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`show` is not built yet")
}
