//! `chaperon rules`.

use std::process::ExitCode;

use crate::app::App;

/// List the rules
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`rules` is not built yet")
}
