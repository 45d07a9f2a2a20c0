//! `chaperon run`.

use std::process::ExitCode;

use crate::app::App;

/// Relay one MCP server through the gateway
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`run` is not built yet")
}
