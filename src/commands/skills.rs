//! `chaperon skills`.

use std::path::PathBuf;
use std::process::ExitCode;

use chaperon_model::{Severity, printable};
use chaperon_report::layout::{CAUTION, GOOD, QUIET, clip, elide, pad, paint, severity_style, width};
use chaperon_report::{Assessment, Machine, Scope, words};
use chaperon_store::Error;
use chaperon_vet::{Inventory, Label, Vetter};

use crate::app::App;
use crate::flags::output::{Extra, ScanOutput, Subject, machine};
use crate::terminal;

/// The skills that are named under the findings, unless all are asked for.
const FEW: usize = 8;

/// Find risky skills
///
/// Reads each skill with everything that it bundles, and labels it safe (no rule matched), review or blocked. Nothing
/// is run or disabled.
#[derive(clap::Args)]
pub struct Args {
    /// Skills, or folders that hold them [default: every installed skill]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Only skills whose name, host, plugin or marketplace holds this text
    #[arg(long, value_name = "TEXT")]
    query: Option<String>,

    #[command(flatten)]
    output: ScanOutput,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let paths = args.paths.iter().map(|path| path.canonicalize().map_err(Error::io(path)));
    let paths = paths.collect::<Result<Vec<_>, _>>()?;
    let policy = app.policy()?;
    let scanner = chaperon_store::scanner(&app.dirs, &policy);
    let (vetter, query) = (Vetter::new(&policy, &scanner, &app.dirs.home), args.query.as_deref());
    let (report, mut inventory) = if paths.is_empty() {
        vetter.installed_skills(&app.project, query)
    } else {
        vetter.skills_at(&paths, &app.project, query)
    };
    let scans = args.output.triage(app, [(Subject::Skills, report)])?;
    inventory.label(&scans[0].report);
    let machine = machine(app);
    let text = labels(&inventory, if args.output.all { usize::MAX } else { FEW }, &machine);
    let json = serde_json::from_value(serde_json::to_value(&inventory)?)?;
    args.output.deliver(&Assessment { scans, protection: None, scope: Scope::Whole, machine }, &Extra { json, text })
}

/// The counts, then the first `limit` skills.
fn labels(inventory: &Inventory, limit: usize, machine: &Machine) -> String {
    let Inventory { total, matching, scanned, skills, .. } = inventory;
    let style = |label| match label {
        Label::Blocked => (severity_style(Severity::High), "blocked"),
        Label::Review => (CAUTION, "review"),
        Label::Safe => (GOOD, "safe"),
    };
    let counts = [Label::Blocked, Label::Review, Label::Safe].map(|label| {
        format!("{} {}", words::number(skills.iter().filter(|skill| skill.label == label).count()), style(label).1)
    });
    let (found, matching, scanned) = (words::count(total, "skill"), words::number(matching), words::number(scanned));
    let mut lines = vec![format!("{found}, {matching} matching, {scanned} fully scanned: {}", counts.join(", "))];
    let shown = &skills[..skills.len().min(limit)];
    let names: Vec<_> = shown.iter().map(|skill| clip(&printable(&skill.name), 30)).collect();
    let columns = names.iter().map(|name| width(name)).max().unwrap_or(0) + 2;
    for (skill, name) in shown.iter().zip(names) {
        let (style, label) = style(skill.label);
        let path = elide(&printable(&machine.nearby(&skill.path)), terminal::width().saturating_sub(columns + 10));
        lines.push(format!("{}{}{}", pad(&paint(style, label), 10), pad(&name, columns), paint(QUIET, path)));
    }
    if skills.len() > shown.len() {
        lines.push(paint(QUIET, format!("{:10}and {} more; see --all", "", words::number(skills.len() - shown.len()))));
    }
    lines.join("\n")
}
