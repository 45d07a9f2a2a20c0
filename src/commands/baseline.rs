//! `chaperon baseline`.

use std::process::ExitCode;

use crate::app::App;

/// Triage findings as false alarms or real leaks
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`baseline` is not built yet")
}
