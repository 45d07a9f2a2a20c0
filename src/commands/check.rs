//! `chaperon check`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use chaperon_history::{Checked, Filter, Listing, Machine, Scan};
use chaperon_policy::Policy;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::app::App;
use crate::flags::filter::SessionFilter;
use crate::flags::output::{Extra, ScanOutput, Subject};

/// A shorter run shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// Find credentials and attacks in past sessions
#[derive(clap::Args)]
pub struct Args {
    /// Files and folders to scan [default: every agent's sessions on this machine]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    filter: SessionFilter,

    #[command(flatten)]
    output: ScanOutput,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let checked = sessions(app, &args.paths, &args.filter.resolve(app))?;
    let json = serde_json::Map::from_iter([("sessions".to_owned(), checked.sessions.into())]);
    args.output.finish(app, checked.report, Subject::Sessions, Extra { json, ..Extra::default() })
}

/// Checks the files that [`list`] gives. The baseline is not applied.
pub fn sessions(app: &App, paths: &[PathBuf], filter: &Filter) -> anyhow::Result<Checked> {
    let (policy, listing) = (app.policy()?, list(app, paths, filter)?);
    Ok(scan(app, &listing, filter, &policy, |scan| chaperon_history::check(&listing, scan)))
}

/// The files in `paths`, or without any, in every store on this machine.
pub fn list(app: &App, paths: &[PathBuf], filter: &Filter) -> anyhow::Result<Listing> {
    let machine = Machine::new(&app.dirs.home);
    if paths.is_empty() {
        return Ok(chaperon_history::discover(&machine, filter));
    }
    Ok(chaperon_history::discover_paths(&machine, paths, filter)?)
}

/// Lets `pass` go over `listing`, with a progress bar on the terminal once it takes a while.
pub fn scan<T>(app: &App, listing: &Listing, filter: &Filter, policy: &Policy, pass: impl FnOnce(&Scan<'_>) -> T) -> T {
    let style =
        ProgressStyle::with_template("Reading sessions {bar:28.cyan/dim} {decimal_bytes} of {decimal_total_bytes}");
    let total = listing.files.iter().map(|file| file.size).sum();
    let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden())
        .with_style(style.expect("the template is valid").progress_chars("━╸─"));
    let shown = std::sync::Once::new();
    let progress = |bytes| {
        if !shown.is_completed() && bar.elapsed() > PATIENCE {
            shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        bar.inc(bytes);
    };
    let scanner = &chaperon_store::scanner(&app.dirs, policy);
    let result = pass(&Scan {
        filter,
        scanner,
        policy,
        repository: &app.project,
        home: &app.dirs.home,
        progress: &progress,
        cancelled: &|| false,
    });
    bar.finish_and_clear();
    result
}
