//! `chaperon assess`.

use std::process::ExitCode;

use crate::app::App;

/// Check sessions, configuration, skills and protection, worst first
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`assess` is not built yet")
}
