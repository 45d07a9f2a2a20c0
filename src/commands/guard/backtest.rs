//! `chaperon guard backtest`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use chaperon_history::{Backtest, RuleCount};
use chaperon_model::{Finding, Severity, Verdict, printable};
use chaperon_report::layout::{CAUTION, COMMAND, GOOD, QUIET, STRONG, clip, paint, severity_style, wrap};
use chaperon_report::words::{count, folder_name, number, short_id};
use chaperon_store::baseline::Baseline;
use jiff::tz::TimeZone;

use crate::app::App;
use crate::cli::FAILED;
use crate::commands::check;
use crate::flags::filter::SessionFilter;
use crate::terminal;

/// Show what the guard would have done in your past sessions, changing nothing
#[derive(clap::Args)]
pub struct Args {
    /// Files and folders to replay [default: every agent's sessions on this machine]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    filter: SessionFilter,

    /// How to write the result
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,

    /// Show up to ten examples of each rule, not just two
    #[arg(long)]
    all: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(serde::Serialize)]
struct Versioned<'a> {
    schema: u32,
    #[serde(flatten)]
    backtest: &'a Backtest,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let (filter, policy) = (args.filter.resolve(app), app.policy()?);
    let baseline = Baseline::load(&app.dirs.baseline())?;
    let listing = check::list(app, &args.paths, &filter)?;
    let replay = |scan: &chaperon_history::Scan<'_>| chaperon_history::backtest(&listing, scan, &baseline);
    let backtest = check::scan(app, &listing, &filter, &policy, replay);
    match args.format {
        Format::Text => {
            let mut out = terminal::styled();
            write_text(&mut out, app, &backtest, if args.all { usize::MAX } else { 2 })?;
            out.flush()?;
        }
        Format::Json => {
            let mut out = terminal::plain();
            writeln!(out, "{}", serde_json::to_string_pretty(&Versioned { schema: 1, backtest: &backtest })?)?;
            out.flush()?;
        }
    }
    let read_nothing = backtest.actions == 0 && !backtest.coverage.gaps.is_empty();
    Ok(if read_nothing { ExitCode::from(FAILED) } else { ExitCode::SUCCESS })
}

fn write_text(out: &mut impl Write, app: &App, backtest: &Backtest, examples: usize) -> io::Result<()> {
    let width = terminal::width();
    let style = if backtest.actions > 0 && backtest.rules.is_empty() { GOOD } else { STRONG };
    for line in wrap(&summary(backtest), width) {
        writeln!(out, "{}", paint(style, line))?;
    }
    if backtest.prompts_blocked > 0 {
        writeln!(out, "{} with a credential would have been held back.", count(backtest.prompts_blocked, "prompt"))?;
    }
    if backtest.results_masked > 0 {
        let results = count(backtest.results_masked, "tool result");
        writeln!(out, "{results} with a credential would have been masked, if the host allows.")?;
    }
    for rule in &backtest.rules {
        write_rule(out, rule, examples, width)?;
    }
    if !backtest.coverage.gaps.is_empty() {
        writeln!(out, "\n{}", paint(CAUTION, "Not replayed"))?;
    }
    for gap in &backtest.coverage.gaps {
        writeln!(out, "  {}: {}", printable(&app.dirs.shorten(gap.path.as_ref())), printable(&gap.reason))?;
    }
    if let Some(rule) = backtest.rules.first() {
        let explain = paint(COMMAND, format_args!("chaperon explain {}", printable(&rule.rule)));
        writeln!(out, "\nTo read about a rule: {explain}")?;
    }
    if backtest.actions > 0 {
        writeln!(out, "To turn the guard on: {}", paint(COMMAND, "chaperon setup"))?;
    }
    Ok(())
}

fn summary(backtest: &Backtest) -> String {
    let (Some(first), Some(last)) = (backtest.first, backtest.last) else {
        return format!("No actions to replay in {}.", count(backtest.sessions, "session"));
    };
    let days = count(last.duration_since(first).as_hours() / 24 + 1, "day");
    let (actions, denied, asked) = (count(backtest.actions, "action"), number(backtest.deny), number(backtest.ask));
    format!("Of {actions} in {days}, {denied} would have been denied and {asked} asked about.")
}

fn write_rule(out: &mut impl Write, rule: &RuleCount, examples: usize, width: usize) -> io::Result<()> {
    let style = if rule.verdict == Verdict::Deny { severity_style(Severity::High) } else { CAUTION };
    let verdict = paint(style, format_args!("{:4}", rule.verdict));
    writeln!(out, "\n{verdict} {:>5}  {}", number(rule.count), paint(STRONG, printable(&rule.rule)))?;
    let (indent, columns) = (" ".repeat(12), width - 12);
    for example in rule.examples.iter().take(examples) {
        writeln!(out, "{indent}{}", clip(&printable(&example.preview), columns))?;
        writeln!(out, "{indent}  {}", paint(QUIET, clip(&printable(&origin(example)), columns - 2)))?;
    }
    Ok(())
}

/// Where an example was last seen.
fn origin(example: &Finding) -> String {
    let Some(location) = example.locations.last() else { return String::new() };
    let parts = [
        location.time.map(|time| TimeZone::system().to_datetime(time).date().to_string()),
        location.agent.map(str::to_owned),
        location.project.as_deref().map(|project| folder_name(project).to_owned()),
        location.session.as_deref().map(|session| format!("session {}", short_id(session))),
        (example.occurrences > 1).then(|| count(example.occurrences, "time")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}
