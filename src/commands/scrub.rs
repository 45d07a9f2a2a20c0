//! `chaperon scrub`.

use std::process::ExitCode;

use crate::app::App;

/// Mask the credentials in past sessions, in place
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`scrub` is not built yet")
}
