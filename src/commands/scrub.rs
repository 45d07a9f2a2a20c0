//! `chaperon scrub`.

mod output;

use std::path::PathBuf;
use std::process::ExitCode;

use chaperon_history::scrub::{self, Plan, Scope, Status};
use chaperon_history::{Filter, Listing, Machine};
use chaperon_report::words::count;
use chaperon_store::baseline::Baseline;

use super::check;
use crate::app::App;
use crate::cli::FAILED;
use crate::flags::filter::SessionFilter;
use crate::terminal;
use output::{Format, Output};

/// The exit code when a running session still holds a credential.
const INCOMPLETE: u8 = 1;

/// Mask the credentials in past sessions, in place
#[derive(clap::Args)]
pub struct Args {
    /// Files, and folders of sessions, to scrub [default: every agent's sessions on this machine]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Only the credential whose fingerprint starts with this, as `check` shows it; may be repeated
    #[arg(long = "fingerprint", value_name = "ID", value_delimiter = ',', value_parser = parse_fingerprint)]
    fingerprints: Vec<String>,

    #[command(flatten)]
    filter: SessionFilter,

    /// Also mask the copies of project files that hosts keep; a rewind then writes the mask into your project
    #[arg(long)]
    include_rewind: bool,

    /// Show what would be masked, and change nothing
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,

    /// Do not ask before changing files
    #[arg(short, long)]
    yes: bool,

    /// List every file, not just the first few
    #[arg(long)]
    all: bool,

    /// How to write the result
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
}

fn parse_fingerprint(text: &str) -> Result<String, &'static str> {
    let is_valid = (4..=16).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_valid
        .then(|| text.to_ascii_lowercase())
        .ok_or("give 4 to 16 digits of a fingerprint that `chaperon check` shows")
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let (policy, baseline, filter) = (app.policy()?, Baseline::load(&app.dirs.baseline())?, args.filter.resolve(app));
    let mut listing = list(app, &args.paths, &filter)?;
    if !args.dry_run {
        listing.gaps.extend(scrub::finish_interrupted(&listing));
    }
    let wants = |fingerprint: &str| match &args.fingerprints[..] {
        [] => !baseline.accepts(fingerprint),
        chosen => chosen.iter().any(|start| fingerprint.starts_with(start)),
    };
    let scope = Scope { wants: &wants, includes_rewind: args.include_rewind, machine: &Machine::new(&app.dirs.home) };
    let mut plan = check::scan(app, &listing, &filter, &policy, |scan| scrub::plan(&listing, scan, scope));
    for start in &args.fingerprints {
        let matches = plan.findings.iter().filter(|finding| finding.fingerprint.starts_with(start)).count();
        anyhow::ensure!(matches > 0, "no credential here has the fingerprint {start}; `chaperon check` lists them");
        anyhow::ensure!(matches == 1, "{matches} fingerprints start with {start}; give more of the one that you mean");
    }

    let scanner = chaperon_store::scanner(&app.dirs, &policy);
    let output = Output { app, scanner: &scanner, format: args.format, lists_all: args.all };
    output.proposal(&plan)?;
    let files = plan.planned().count();
    if files > 0 && !args.dry_run {
        let question = format!("Change {}? No backup is kept.", count(files, "file"));
        if terminal::confirm(&question, args.yes)? {
            plan.apply(&scanner);
        }
    }
    output.result(&plan)?;
    Ok(exit_code(&plan).into())
}

/// A file that no host wrote is changed only if it is named itself: in a folder it may be a project's real `.env`.
fn list(app: &App, paths: &[PathBuf], filter: &Filter) -> anyhow::Result<Listing> {
    let mut listing = check::list(app, paths, filter)?;
    let named = Vec::from_iter(paths.iter().flat_map(std::path::absolute));
    let listed = listing.files.len();
    listing.files.retain(|file| file.host.is_some() || named.contains(&file.path));
    if let others @ 1.. = listed - listing.files.len() {
        terminal::warning(&format!("left out {} that no agent wrote; name one to scrub it", count(others, "file")));
    }
    Ok(listing)
}

fn exit_code(plan: &Plan<'_>) -> u8 {
    let codes = plan.targets.iter().map(|target| match target.status {
        Status::Failed(_) => FAILED,
        Status::InUse => INCOMPLETE,
        Status::Planned | Status::Scrubbed | Status::Rewind => 0,
    });
    codes.chain(plan.gaps.first().map(|_| FAILED)).max().unwrap_or(0)
}
