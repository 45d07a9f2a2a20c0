//! `chaperon assess`.

use std::fs;
use std::process::ExitCode;

use anyhow::Context;
use chaperon_history::{Filter, Machine};
use chaperon_model::Report;
use chaperon_policy::Policy;
use chaperon_report::{Assessment, Scope, demo};
use chaperon_secrets::Scanner;
use chaperon_setup::Site;
use chaperon_store::{Dirs, Error};
use chaperon_vet::{Reach, Vetter};

use super::{check, doctor};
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
        return demonstrate(&args, app);
    }
    args.output.deliver(&assess(&args, app, &app.site())?, &Extra::default())
}

/// Every scan, before the baseline is applied.
pub fn scan(app: &App, site: &Site, policy: &Policy, filter: &Filter) -> [(Subject, Report); 3] {
    let listing = chaperon_history::discover(&site.machine, filter);
    let sessions = check::scan(app, &listing, filter, policy, |scan| chaperon_history::check(&listing, scan));
    let scanner = chaperon_store::scanner(&app.dirs, policy);
    let vetter = Vetter::new(policy, &scanner, &app.dirs.home).on(site.machine.clone());
    [
        (Subject::Sessions, sessions.report),
        (Subject::Configuration, vetter.configuration(Reach::Machine(&app.project))),
        (Subject::Skills, vetter.installed_skills(&app.project, None).0),
    ]
}

fn assess(args: &Args, app: &App, site: &Site) -> anyhow::Result<Assessment> {
    let (policy, filter) = (app.policy()?, args.filter.resolve(app));
    Ok(Assessment {
        scans: args.output.triage(app, scan(app, site, &policy, &filter))?,
        protection: Some(doctor::protection(site, &policy)),
        scope: scope(&filter),
        machine: output::machine(app),
    })
}

fn demonstrate(args: &Args, real: &App) -> anyhow::Result<ExitCode> {
    let folder = tempfile::Builder::new().prefix("chaperon-demo-").tempdir();
    let folder = folder.context("cannot make a folder for the demo; set TMPDIR to one that can be written")?;
    let (home, project) = (folder.path(), folder.path().join(demo::PROJECT));
    for (path, text) in demo::files(home, jiff::Timestamp::now()) {
        let path = home.join(path);
        let write = || fs::create_dir_all(path.parent().unwrap_or(home)).and_then(|()| fs::write(&path, text));
        write().map_err(Error::io(&path))?;
    }
    let app = &App { dirs: Dirs::under(home), cwd: project.clone(), project, named_policy: real.named_policy.clone() };
    let mut assessment = assess(args, app, &Site { machine: Machine::isolated(home), ..app.site() })?;
    (assessment.scope, assessment.machine.name, assessment.machine.user) = (Scope::Demo, Some("demo".into()), None);
    // What was found is made up, so it fails no script.
    args.output.deliver(&assessment, &Extra::default()).map(|_| ExitCode::SUCCESS)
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
