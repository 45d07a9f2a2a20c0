//! `chaperon policy`.

use std::process::ExitCode;

use crate::app::App;

/// Write or check the policy file
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`policy` is not built yet")
}
