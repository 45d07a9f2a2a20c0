//! `chaperon explain`.

use std::process::ExitCode;

use crate::app::App;

/// Say why a command gets its verdict, or what a rule means
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`explain` is not built yet")
}
