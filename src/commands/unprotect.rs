//! `chaperon unprotect`.

use std::process::ExitCode;

use crate::app::App;

/// Take MCP servers out of the gateway again
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`unprotect` is not built yet")
}
