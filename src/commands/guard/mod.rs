//! `chaperon guard` and its subcommands.

mod backtest;
pub mod hook;
mod report;
mod self_test;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use chaperon_guard::Options;
use chaperon_hosts::Host;
use chaperon_policy::Mode;
use chaperon_store::baseline::Status;

use super::baseline;
use crate::app::App;
use crate::flags::filter::parse_host;

/// The hook that agents call; also report, accept and backtest
///
/// Without a subcommand it reads one event from standard input, and answers in the host's own protocol.
/// `chaperon setup` wires it into your agents.
#[derive(clap::Args)]
pub struct Args {
    /// The host to assume where the event does not tell, such as claude or codex
    #[arg(long, value_name = "HOST", value_parser = parse_host)]
    agent: Option<&'static Host>,

    /// The event's name, for hosts that leave it out
    #[arg(long, value_name = "NAME")]
    event: Option<String>,

    /// Override the policy's mode: enforce, or audit, which only logs
    #[arg(long, value_name = "MODE")]
    guard_mode: Option<Mode>,

    /// Stop the action when the event is unknown or a file of Chaperon's is broken
    #[arg(long)]
    strict: bool,

    /// Log to this file
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,

    /// Check that this binary answers every host, or the one given with --agent
    #[arg(long)]
    self_test: bool,

    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    Report(report::Args),
    /// Record a finding as a false alarm, for the guard and the scans alike
    Accept(baseline::Judged),
    Backtest(backtest::Args),
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let Args { agent, event, guard_mode: mode, strict, log, self_test, command } = args;
    match command {
        Some(Command::Report(args)) => report::run(args, app),
        Some(Command::Accept(judged)) => baseline::record(app, &judged, Status::Accepted),
        Some(Command::Backtest(args)) => backtest::run(args, app),
        None if self_test => self_test::run(agent),
        None if io::stdin().is_terminal() => anyhow::bail!(
            "`chaperon guard` is the hook, and reads an agent's event from its input.\n\
             Try `chaperon explain 'COMMAND'`, `chaperon guard report` or `chaperon guard --help`."
        ),
        None => {
            let policy = app.named_policy.clone();
            hook::run(&Options { agent, event, strict, mode, log, policy, mistakes: Vec::new() })
        }
    }
}
