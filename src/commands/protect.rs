//! `chaperon protect`.

use std::process::ExitCode;

use crate::app::App;

/// Route local MCP servers through the gateway
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _app: &App) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`protect` is not built yet")
}
