//! `chaperon log`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::Style;
use chaperon_hosts::Host;
use chaperon_model::{Redacted, Severity, printable, printable_lines};
use chaperon_policy::Mode;
use chaperon_report::layout::{CAUTION, COMMAND, GOOD, QUIET, STRONG, clip, paint, severity_style, wrap};
use chaperon_report::words::count;
use chaperon_store::log::{Log, Outcome, Record};
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde::de::IntoDeserializer;

use crate::app::App;
use crate::flags::filter::SessionFilter;
use crate::flags::listing;
use crate::terminal;

/// Show what the guard and the gateway decided
#[derive(clap::Args)]
pub struct Args {
    /// How many of the latest records to show
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 30)]
    limit: usize,

    #[command(flatten)]
    filter: SessionFilter,

    /// Only those that ended so, such as denied, asked, held, masked or error; may be repeated
    #[arg(long = "outcome", value_name = "OUTCOME", value_delimiter = ',', value_parser = parse_outcome)]
    outcomes: Vec<Outcome>,

    /// Show each record's reason, folder and session too
    #[arg(short, long)]
    verbose: bool,

    /// How to write the records
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,

    #[command(flatten)]
    log: LogFile,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "jsonl")]
    Ndjson,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct LogFile {
    /// Read this file [default: $CHAPERON_GUARD_LOG, or ~/.local/state/chaperon/log.jsonl]
    #[arg(long = "log", value_name = "FILE")]
    path: Option<PathBuf>,
}

impl LogFile {
    pub fn open(&self, app: &App) -> anyhow::Result<Log> {
        let log = Log::locate(&app.dirs, self.path.as_deref());
        anyhow::ensure!(
            self.path.is_none() || log.path().exists(),
            "{}: no such log; check the path",
            log.path().display()
        );
        Ok(log)
    }
}

fn parse_outcome(text: &str) -> Result<Outcome, serde::de::value::Error> {
    Outcome::deserialize(text.to_lowercase().into_deserializer())
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let records = latest(&args, app)?;
    let text = |out: &mut dyn Write| write_text(out, &records, &args, app);
    match args.format {
        Format::Text => listing::Format::Text.print(&(), text)?,
        Format::Json => listing::Format::Json.print(&BTreeMap::from([("records", &records)]), text)?,
        Format::Ndjson => {
            let mut out = terminal::plain();
            records.iter().try_for_each(|record| writeln!(out, "{}", serde_json::to_string(record)?))?;
            out.flush()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The records that `args` ask for, oldest first.
fn latest(args: &Args, app: &App) -> anyhow::Result<Vec<Record>> {
    let mut logs = vec![args.log.open(app)?];
    if args.log.path.is_none() {
        // A broken policy must not hide the log, which may be what tells of it.
        let sources = app.policy_sources();
        let of_gateway = sources.audit_log(&app.dirs, &sources.load_or_built_in().0);
        logs.extend(of_gateway.filter(|path| path != logs[0].path()).map(Log::at));
    }
    let filter = args.filter.resolve(app);
    let is_wanted = |record: &Record| {
        filter.has_host(record.host.as_deref().and_then(Host::by_id))
            && filter.has_time(record.time)
            && filter.has_session(record.session.as_deref().unwrap_or(""))
            && filter.has_project(record.directory.as_deref().unwrap_or(""))
            && (args.outcomes.is_empty() || args.outcomes.contains(&record.outcome))
    };
    let mut records = Vec::new();
    for log in logs {
        let (latest, damaged) = log.latest(args.limit, is_wanted)?;
        warn_of_damage(damaged);
        records.extend(latest);
    }
    records.sort_by_key(|record| record.time);
    Ok(records.split_off(records.len().saturating_sub(args.limit)))
}

pub fn warn_of_damage(lines: u64) {
    if lines > 0 {
        terminal::warning(&format!("skipped {} of the log that could not be read", count(lines, "line")));
    }
}

pub fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Denied | Outcome::Exposed | Outcome::Error => severity_style(Severity::High),
        Outcome::Asked | Outcome::Held | Outcome::Declined | Outcome::Expired => CAUTION,
        Outcome::Approved | Outcome::Masked => GOOD,
        Outcome::Allowed | Outcome::Accepted | Outcome::Cancelled => QUIET,
    }
}

fn write_text(out: &mut dyn Write, records: &[Record], args: &Args, app: &App) -> io::Result<()> {
    /// The columns of a time and the gap after it.
    const INDENT: &str = "          ";
    if records.is_empty() {
        let text = "No records. The guard logs only what it flags; this counts its calls:";
        return writeln!(out, "{text}\n  {}", paint(COMMAND, "chaperon guard report"));
    }
    let (zone, columns) = (TimeZone::system(), terminal::width() - INDENT.len());
    let mut day = None;
    for record in records {
        let time = zone.to_datetime(record.time);
        if day.replace(time.date()) != Some(time.date()) {
            writeln!(out, "{}", paint(STRONG, time.date()))?;
        }
        writeln!(out, "{}  {}", paint(QUIET, time.strftime("%H:%M:%S")), heading(record))?;
        for line in details(record, args.verbose, columns, app) {
            writeln!(out, "{INDENT}{line}")?;
        }
    }
    Ok(())
}

fn heading(record: &Record) -> String {
    let outcome = paint(outcome_style(record.outcome), format!("{:<9}", record.outcome));
    let origin = record.host.as_deref().or(record.server.as_deref());
    let names = [origin, record.rule.as_deref(), (record.mode == Mode::Audit).then_some("(audit)")];
    let names: Vec<_> = names.into_iter().flatten().map(printable).collect();
    let fingerprint = record.fingerprint.as_deref().map(|text| format!("  {}", paint(QUIET, printable(text))));
    format!("{outcome} {}{}", names.join("  "), fingerprint.unwrap_or_default())
}

fn details(record: &Record, is_verbose: bool, columns: usize, app: &App) -> Vec<String> {
    let tool = record.tool.as_ref().unwrap_or(&record.event);
    let what = record.action.as_ref().map_or_else(|| tool.to_string(), |action| format!("{tool}: {action}"));
    let reason = record.reason.as_deref().map(printable_lines);
    let mut lines = Vec::new();
    if is_verbose {
        let directory = record.directory.as_deref().map(|path| app.dirs.shorten(path.as_ref()));
        let session = record.session.as_ref().map(|id| format!("session {id}"));
        let place = Vec::from_iter(directory.into_iter().chain(session)).join(", ");
        let texts = [Some(printable(&what)), reason, Some(printable(&place))];
        lines.extend(texts.iter().flatten().filter(|text| !text.is_empty()).flat_map(|text| wrap(text, columns)));
    } else if record.outcome == Outcome::Error {
        lines.extend(reason.iter().flat_map(|reason| wrap(reason, columns)));
    } else {
        let step = |step: &Redacted| paint(QUIET, clip(&format!("after {}", printable(step)), columns));
        lines.push(clip(&printable(&what), columns));
        lines.extend(record.chain.iter().map(step));
    }
    let approval = record.approval.as_ref().filter(|_| record.outcome == Outcome::Held);
    lines.extend(approval.map(|id| paint(COMMAND, format!("chaperon approve {}", printable(id)))));
    lines
}
