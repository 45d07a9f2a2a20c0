//! `chaperon pins`.

use std::io::Write;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use chaperon_model::printable;
use chaperon_report::layout::{CAUTION, COMMAND, GOOD, QUIET, STRONG, clip, paint};
use chaperon_report::words::count;
use chaperon_store::pins::{Pin, Pins};
use similar::{ChangeTag, TextDiff};

use crate::app::App;
use crate::cli::FAILED;
use crate::terminal;

/// Review the MCP tools that the gateway holds
///
/// The gateway pins each tool's definition on first use. It holds one that changes or looks poisoned, until you accept
/// it. Without a subcommand this lists the servers, and shows each held definition as a diff.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    change: Option<Change>,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Show a server's held definitions, and put them in force
    Accept {
        /// The server's name, as `chaperon pins` lists it
        server: String,
        /// Only these tools
        tools: Vec<String>,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Drop a server's pins, so that its next definitions count as a first use
    Forget {
        /// The server's name, as `chaperon pins` lists it
        server: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let (mut all, errors) = Pins::load_all(&app.dirs);
    errors.iter().for_each(|error| terminal::error(&error.to_string()));
    if let Some(Change::Accept { server, .. } | Change::Forget { server, .. }) = &args.change {
        all.retain(|pins| *pins.server == *server);
        anyhow::ensure!(!all.is_empty(), "no server of that name has pins; `chaperon pins` lists those that do");
    }
    let mut out = terminal::styled();
    match args.change {
        None => list(&mut out, &all)?,
        Some(Change::Accept { tools, yes, .. }) => accept(&mut out, app, all, &tools, yes)?,
        Some(Change::Forget { yes, .. }) => {
            if terminal::confirm("Trust whatever this server advertises next?", yes)? {
                all.iter().try_for_each(|pins| pins.forget(&app.dirs))?;
                writeln!(out, "Forgotten.")?;
            }
        }
    }
    out.flush()?;
    Ok(if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(FAILED) })
}

fn list(out: &mut impl Write, all: &[Pins]) -> anyhow::Result<()> {
    if all.is_empty() {
        writeln!(out, "No tools are pinned yet. `chaperon protect` puts your MCP servers behind the gateway.")?;
    }
    for pins in all {
        show(out, pins, |_| true)?;
        if pins.held().next().is_some() {
            let name = printable(&pins.server);
            let command = format!("chaperon pins accept {}", shlex::try_quote(&name)?);
            writeln!(out, "\nIf you trust the above: {}\n", paint(COMMAND, command))?;
        }
    }
    Ok(())
}

fn accept(out: &mut impl Write, app: &App, mut all: Vec<Pins>, tools: &[String], yes: bool) -> anyhow::Result<()> {
    let is_chosen = |name: &str| tools.is_empty() || tools.iter().any(|tool| tool == name);
    let chosen = |pins: &Pins| pins.held().filter(|(name, ..)| is_chosen(name)).count();
    all.retain(|pins| chosen(pins) > 0);
    anyhow::ensure!(!all.is_empty(), "nothing of that name is held; `chaperon pins` shows what is");
    all.iter().try_for_each(|pins| show(out, pins, is_chosen))?;
    out.flush()?;
    let definitions = count(all.iter().map(chosen).sum::<usize>(), "definition");
    if terminal::confirm(&format!("Accept {definitions}?"), yes)? {
        // What was shown is what is accepted, even if the server has changed again meanwhile.
        for pins in &mut all {
            pins.tools.iter_mut().filter(|(name, _)| is_chosen(name)).for_each(|(_, pin)| pin.accept());
            pins.save(&app.dirs)?;
        }
        writeln!(out, "Accepted {definitions}. If your client still shows the old list, reconnect the server.")?;
    }
    Ok(())
}

fn show(out: &mut impl Write, pins: &Pins, is_chosen: impl Fn(&str) -> bool) -> anyhow::Result<()> {
    let pinned = count(pins.tools.values().filter(|pin| pin.pinned.is_some()).count(), "tool");
    let held = match pins.held().count() {
        0 => String::new(),
        held => paint(CAUTION, format!(", {held} held")),
    };
    writeln!(out, "{}: {pinned} pinned{held}", paint(STRONG, printable(&pins.server)))?;
    writeln!(out, "  {}", paint(QUIET, clip(&printable(&pins.command), terminal::width() - 2)))?;
    for (name, pin, held) in pins.held().filter(|(name, ..)| is_chosen(name)) {
        writeln!(out, "\n{}: {}", paint(STRONG, printable(name)), printable(&held.reason))?;
        write_diff(out, pin, &held.definition.text)?;
    }
    Ok(())
}

fn write_diff(out: &mut impl Write, pin: &Pin, new: &str) -> anyhow::Result<()> {
    let old = pin.pinned.as_ref().map_or("", |pinned| &pinned.text);
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(old, new);
    for hunk in diff.unified_diff().iter_hunks() {
        writeln!(out, "{}", paint(QUIET, hunk.header()))?;
        for change in hunk.iter_changes() {
            let style = match change.tag() {
                ChangeTag::Delete => AnsiColor::Red.on_default(),
                ChangeTag::Insert => GOOD,
                ChangeTag::Equal => Style::new(),
            };
            let line = printable(change.value().trim_end_matches('\n'));
            writeln!(out, "{}", paint(style, format!("{}{line}", change.tag())))?;
        }
    }
    Ok(())
}
