//! `chaperon assess`.

use std::process::ExitCode;

use anyhow::Context;
use chaperon_history::{Filter, Machine};
use chaperon_model::Report;
use chaperon_report::{Assessment, Scope, demo};
use chaperon_secrets::Scanner;
use chaperon_store::{Dirs, files};

use super::check;
use crate::app::App;
use crate::flags::filter::SessionFilter;
use crate::flags::output::{self, Extra, ScanOutput, Subject};

/// Check sessions, configuration, skills and protection, worst first
#[derive(clap::Args)]
#[command(after_help = "For a page to share, add `-o report.html` or `-o report.md`.")]
pub struct Args {
    /// Scan a small made-up history instead of this machine
    #[arg(long)]
    demo: bool,

    #[command(flatten)]
    filter: SessionFilter,

    #[command(flatten)]
    output: ScanOutput,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    if args.demo {
        return run_demo(&args, app);
    }
    let filter = args.filter.resolve(app);
    let scans = args.output.triage(app, scan(app, &Machine::new(&app.dirs.home), &filter)?)?;
    let assessment = Assessment {
        scans,
        protection: Some(super::doctor::protection(app)),
        scope: scope(&filter),
        machine: output::machine(app),
    };
    args.output.deliver(&assessment, &Extra::default())
}

fn run_demo(args: &Args, real: &App) -> anyhow::Result<ExitCode> {
    let folder = tempfile::Builder::new().prefix("chaperon-demo-").tempdir();
    let folder = folder.context("cannot make a folder for the demo; set TMPDIR to one that can be written")?;
    let (home, project) = (folder.path(), folder.path().join(demo::PROJECT));
    for (path, text) in demo::files(home, jiff::Timestamp::now()) {
        let path = home.join(path);
        let write =
            || files::create_private_dir(path.parent().unwrap_or(home)).and_then(|()| std::fs::write(&path, text));
        write().map_err(chaperon_store::Error::io(&path))?;
    }
    let app = &App { dirs: Dirs::under(home), cwd: project.clone(), project, named_policy: real.named_policy.clone() };
    let scans = args.output.triage(app, scan(app, &Machine::isolated(home), &args.filter.resolve(app))?)?;
    let machine = chaperon_report::Machine { name: Some("demo".to_owned()), user: None, ..output::machine(app) };
    args.output.deliver(&Assessment { scans, protection: None, scope: Scope::Demo, machine }, &Extra::default())?;
    // What was found is made up, so it fails no script.
    Ok(ExitCode::SUCCESS)
}

fn scan(app: &App, machine: &Machine, filter: &Filter) -> anyhow::Result<Vec<(Subject, Report)>> {
    let (policy, listing) = (app.policy()?, chaperon_history::discover(machine, filter));
    let sessions = check::scan(app, &listing, filter, &policy, |scan| chaperon_history::check(&listing, scan));
    Ok(vec![(Subject::Sessions, sessions.report)])
}

fn scope(Filter { agents, project, session, since }: &Filter) -> Scope {
    let names = Vec::from_iter(agents.iter().map(|host| host.name));
    let conditions = [
        (!names.is_empty()).then(|| format!("of {}", names.join(", "))),
        project.as_ref().map(|project| format!("in {project}")),
        session.as_ref().map(|id| format!("with the id {id}")),
        since.map(|time| format!("since {}", crate::flags::recall::minute(time))),
    ];
    match Vec::from_iter(conditions.into_iter().flatten()).join(" ") {
        conditions if conditions.is_empty() => Scope::Whole,
        conditions => Scope::Narrowed(Scanner::built_in().redact(&format!("Only sessions {conditions}."))),
    }
}
