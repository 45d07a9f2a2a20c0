//! `chaperon mcp`.

use std::process::ExitCode;

use crate::app::App;

/// Serve read-only scans over MCP
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`mcp` is not built yet")
}
