//! `chaperon run`.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context as _;
use chaperon_actions::Context;
use chaperon_gateway::{Relay, Setup, server_name, stdio};
use chaperon_store::log::Log;
use chaperon_store::process;

use crate::app::App;
use crate::terminal;

/// What a shell exits with when it cannot start a program.
const CANNOT_START: u8 = 127;

/// Relay one MCP server through the gateway
///
/// Put this in front of a server's command in your MCP client's configuration, or let `chaperon protect` do it.
/// It exits with the server's code, or with 127 if the server cannot start.
#[derive(clap::Args)]
pub struct Args {
    /// What rules, questions and the log call the server [default: its package or program]
    #[arg(long, value_name = "SERVER", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,

    /// The server's command and arguments, after `--`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    // The relay's threads use these until the process ends.
    let policy = &*Box::leak(Box::new(app.policy()?));
    let scanner = &*Box::leak(Box::new(chaperon_store::scanner(&app.dirs, policy)));
    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy().into_owned()).collect();

    let sources = app.policy_sources();
    let log = Log::locate(&app.dirs, sources.audit_log(&app.dirs, policy).as_deref());
    let own_files = [&*app.dirs.config, &app.dirs.state, &sources.user, log.path()];
    let context =
        own_files.into_iter().fold(Context::live(&app.dirs.home, &app.cwd, &app.project), Context::protecting);
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).context("cannot get random bytes from the system")?;
    let setup = Setup {
        server: args.name.unwrap_or_else(|| server_name(&words)),
        command: words.join(" "),
        directory: app.cwd.clone(),
        policy,
        scanner,
        context,
        dirs: app.dirs.clone(),
        log,
        seed,
    };

    let mut command = process::command(&args.command[0]);
    command.args(&args.command[1..]);
    let warn = |warning: &str| terminal::warning(&format!("chaperon: {warning}"));
    Ok(ExitCode::from(stdio::run(Relay::new(setup, Instant::now()), command, warn).unwrap_or_else(|error| {
        let program = scanner.redact(&words[0]);
        terminal::error(&format!(
            "cannot start `{program}`: {error}; check the command, and the PATH that the client sets"
        ));
        CANNOT_START
    })))
}
