//! `chaperon approve`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use chaperon_hosts::HOSTS;
use chaperon_model::{printable, printable_lines};
use chaperon_report::layout::{COMMAND, GOOD, QUIET, STRONG, clip, paint};
use chaperon_report::words::count;
use chaperon_store::approvals::{APPROVAL_LIFETIME, Approvals, HOLD_LIFETIME, Held};
use jiff::tz::TimeZone;

use crate::app::App;
use crate::terminal;

/// Let one held action through, once, where the host cannot ask
#[derive(clap::Args)]
pub struct Args {
    /// The id that the agent was given, or its start; without one, the waiting actions are listed
    id: Option<String>,

    /// Do not ask
    #[arg(short, long, requires = "id")]
    yes: bool,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    refuse_agents()?;
    let approvals = Approvals::new(&app.dirs);
    let waiting = approvals.waiting()?;
    let mut out = terminal::styled();
    let held = match (&args.id, &waiting[..]) {
        (Some(id), _) => find(&waiting, id)?,
        (None, [only]) if terminal::is_interactive() => only,
        (None, _) => {
            write_list(&mut out, &waiting)?;
            out.flush()?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    write_whole(&mut out, held, app)?;
    out.flush()?;
    if !terminal::confirm("Let it through once?", args.yes)? {
        writeln!(out, "Not approved.")?;
        out.flush()?;
        return Ok(ExitCode::FAILURE);
    }
    ensure!(approvals.approve(held)?, "the action no longer waits; have the agent try it again");
    let minutes = APPROVAL_LIFETIME.as_secs() / 60;
    writeln!(out, "{} Tell the agent to repeat it unchanged, within {minutes} minutes.", paint(GOOD, "Approved."))?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// The guard denies this command to an agent. This also catches one that runs it from a script that the guard never saw.
fn refuse_agents() -> anyhow::Result<()> {
    for host in HOSTS {
        if let Some(variable) = host.hooks.and_then(|hooks| hooks.agent_variable)
            && std::env::var_os(variable).is_some()
        {
            bail!("this shell is {}'s ({variable} is set); the user approves in a terminal of their own", host.name);
        }
    }
    Ok(())
}

fn find<'a>(waiting: &'a [Held], id: &str) -> anyhow::Result<&'a Held> {
    let id = id.trim().to_lowercase();
    let mut matches = waiting.iter().filter(|held| !id.is_empty() && held.id.starts_with(&id));
    let held = matches.next().with_context(|| {
        let minutes = HOLD_LIFETIME.as_secs() / 60;
        format!("nothing waits under `{id}`; an id works once, for {minutes} minutes. `chaperon approve` lists them")
    })?;
    ensure!(matches.next().is_none(), "several ids start with `{id}`; give more of it");
    Ok(held)
}

fn write_list(out: &mut impl Write, waiting: &[Held]) -> io::Result<()> {
    if waiting.is_empty() {
        return writeln!(out, "Nothing waits for approval.");
    }
    let zone = TimeZone::system();
    for Held { id, request, since, .. } in waiting {
        let time = zone.to_datetime(*since);
        writeln!(
            out,
            "{}  {}  {}",
            paint(STRONG, id),
            paint(QUIET, time.strftime("%H:%M")),
            printable(&request.origin)
        )?;
        writeln!(out, "  {}", clip(&printable(&request.action), terminal::width() - 2))?;
    }
    writeln!(out, "\nTo see one whole and let it through: {}", paint(COMMAND, "chaperon approve ID"))
}

/// Each line of the action stands behind a bar, so that none can pose as Chaperon's own. What it is comes last, where
/// a long action cannot push it off the screen.
fn write_whole(out: &mut impl Write, Held { request, .. }: &Held, app: &App) -> io::Result<()> {
    let place = app.dirs.shorten(Path::new(&*request.directory));
    let place = if place.is_empty() { place } else { format!(", in {}", printable(&place)) };
    writeln!(out, "{} wants to do this{place}:\n", paint(STRONG, printable(&request.origin)))?;
    let action = printable_lines(&request.action);
    for line in action.lines() {
        writeln!(out, "  {} {line}", paint(QUIET, "│"))?;
    }
    let lines = action.lines().count();
    if lines + action.len() / terminal::width() > terminal::height() / 2 {
        writeln!(out, "\nThat was {}; scroll up to read it all.", count(lines, "line"))?;
    }
    writeln!(out, "\n{}\n", terminal::paragraph(&printable_lines(&request.reason)))
}
