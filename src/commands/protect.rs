//! `chaperon protect`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use chaperon_report::layout::{GOOD, QUIET, STRONG, pad, paint};
use chaperon_report::words::count;
use chaperon_setup::servers::{Gateway, Server, ServerFile, Standing};
use chaperon_setup::{Program, path_text};

use crate::app::App;
use crate::editing::{Run, policy_text};
use crate::terminal;

/// Route local MCP servers through the gateway
///
/// Puts `chaperon run --` in front of each server's command. Each file is backed up first, and keeps its comments,
/// layout and mode. `chaperon unprotect` undoes it.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Args)]
pub struct Choice {
    /// The files to change [default: those of every agent, for you and for this project]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Show what would be done, and change nothing
    #[arg(long)]
    pub print: bool,
}

impl Choice {
    pub fn files(&self, run: &mut Run<'_>) -> Vec<ServerFile> {
        let site = run.site;
        if self.files.is_empty() {
            return ServerFile::all(site);
        }
        self.files.iter().filter_map(|path| run.attempt(ServerFile::named(site, path))).collect()
    }
}

pub fn run(Args { choice }: Args, app: &App) -> anyhow::Result<ExitCode> {
    let site = app.site();
    let mut run = Run::new(app, &site);
    // The gateway fails closed, so with a broken policy no server would start.
    app.policy()?;
    let (program, policy) = (Program::locate(&site)?, policy_text(app)?);
    let gateway = Gateway { program: &path_text(&program.path)?, policy: policy.as_deref() };

    let (mut found, mut changed, mut has_shared) = (0, 0, false);
    for file in choice.files(&mut run) {
        let Some((change, servers)) = run.attempt(file.protect(&site, gateway)) else { continue };
        let has_gateway = |server: &Server| server.is_changed || matches!(server.standing, Standing::Protected(_));
        if !choice.print && !file.is_shared && servers.iter().any(has_gateway) {
            program.install()?;
        }
        if choice.print || run.apply(&change) {
            list(&mut run, &file, &servers, |server| outcome(server, choice.print))?;
            found += servers.len();
            changed += servers.iter().filter(|server| server.is_changed).count();
            has_shared |= file.is_shared && !change.is_empty();
        }
    }

    if found == 0 {
        run.say("Found no MCP servers.")?;
    } else if changed == 0 || choice.print {
        run.say("Nothing was changed.")?;
    } else {
        run.say(&format!(
            "Routed {} through the gateway. Restart the agents that use them.",
            count(changed, "server")
        ))?;
    }
    if has_shared {
        let here = if site.machine.programs("chaperon").is_empty() { " It is not on yours yet." } else { "" };
        run.say(&format!(
            "A project's file calls `chaperon` by name, so whoever uses it needs that on their PATH.{here}"
        ))?;
    }
    run.finish()
}

fn outcome(server: &Server, is_trial: bool) -> String {
    match &server.standing {
        _ if server.is_changed && is_trial => "would be protected".to_owned(),
        Standing::Protected(_) if server.is_changed => "protected, and brought up to date".to_owned(),
        Standing::Protected(_) => "already protected".to_owned(),
        Standing::Unprotected => "protected".to_owned(),
        Standing::Remote => "left: remote".to_owned(),
        Standing::Ours => "left: Chaperon's own".to_owned(),
        Standing::Unfit(reason) => format!("left: {reason}"),
    }
}

/// Writes a file's name and a line for each server, if it has any.
pub fn list(
    run: &mut Run<'_>,
    file: &ServerFile,
    servers: &[Server],
    outcome: impl Fn(&Server) -> String,
) -> io::Result<()> {
    if servers.is_empty() {
        return Ok(());
    }
    writeln!(run.out, "{}", paint(STRONG, terminal::safe(&run.site.show(&file.path))))?;
    for server in servers {
        let name = pad(&terminal::safe(&server.label(run.site)), 24);
        writeln!(run.out, "  {name} {}", paint(if server.is_changed { GOOD } else { QUIET }, outcome(server)))?;
    }
    writeln!(run.out)
}
