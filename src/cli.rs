//! Parses the command line, runs the command and reports its error.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::app::App;
use crate::commands::Command;
use crate::terminal;

/// The exit code of a command that could not run.
pub const FAILED: u8 = 2;

/// Keeps AI coding agents from leaking credentials and destroying work
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = "Start with `chaperon assess`, then `chaperon setup`.")]
pub struct Cli {
    /// Use this policy file instead of ~/.config/chaperon/policy.toml
    #[arg(long, global = true, value_name = "FILE", display_order = 900)]
    policy: Option<PathBuf>,

    #[command(subcommand)]
    command: Command,
}

pub fn run() -> ExitCode {
    // A panic's own message may quote the text that was being scanned.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        terminal::error(&format!("Chaperon failed{place}; please report this bug"));
    }));
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // The message repeats the argument, which may be a secret pasted in the wrong place.
        Err(mistake) if let Some(message) = mistake.to_string().strip_prefix("error: ") => {
            terminal::error(message.trim_end());
            return ExitCode::from(FAILED);
        }
        Err(help) => help.exit(),
    };
    App::new(cli.policy.as_deref()).and_then(|app| cli.command.run(&app)).unwrap_or_else(|error| {
        if !is_closed_pipe(&error) {
            terminal::error(&format!("{error:#}"));
        }
        ExitCode::from(FAILED)
    })
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref())
        .any(|cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe)
}
