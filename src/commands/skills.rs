//! `chaperon skills`.

use std::process::ExitCode;

use crate::app::App;

/// Find risky skills
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`skills` is not built yet")
}
