//! `chaperon baseline`.

mod audit;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use chaperon_model::printable;
use chaperon_report::layout::{CAUTION, COMMAND, GOOD, QUIET, clip, paint};
use chaperon_store::baseline::{Baseline, Entry, Status};
use jiff::Timestamp;

use crate::app::App;
use crate::flags::listing::Format;
use crate::terminal;

/// Triage findings as false alarms or real leaks
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    Audit(audit::Args),
    /// Show what has been judged (the default)
    List {
        /// How to write the entries
        #[arg(long, default_value = "text", ignore_case = true)]
        format: Format,
    },
    /// Record a finding as a false alarm, for the guard and the scans alike
    Accept(Judged),
    /// Record a finding as real, so that it is never suppressed
    Confirm(Judged),
    /// Take back the judgement of a finding
    Remove {
        /// The finding's fingerprint
        #[arg(value_parser = parse_fingerprint)]
        fingerprint: String,
    },
}

#[derive(clap::Args)]
pub struct Judged {
    /// The finding's fingerprint, from `chaperon log` or a scan
    #[arg(value_parser = parse_fingerprint)]
    fingerprint: String,

    /// Why, for whoever reads the baseline later
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reason: String,
}

fn parse_fingerprint(text: &str) -> Result<String, &'static str> {
    let is_valid = text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_valid.then(|| text.to_lowercase()).ok_or("a fingerprint is 16 hexadecimal digits, as `chaperon log` shows them")
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    match args.command.unwrap_or(Command::List { format: Format::Text }) {
        Command::List { format } => {
            let baseline = Baseline::load(&app.dirs.baseline())?;
            let mut entries: Vec<_> = baseline.entries().collect();
            entries.sort_by_key(|entry| entry.time);
            format.print(&BTreeMap::from([("entries", &entries)]), |out| write_list(out, &entries))?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Audit(args) => audit::run(&args, app),
        Command::Accept(judged) => record(app, &judged, Status::Accepted),
        Command::Confirm(judged) => record(app, &judged, Status::Confirmed),
        Command::Remove { fingerprint } => {
            let removed = Baseline::edit(&app.dirs, &app.dirs.baseline(), |baseline| baseline.remove(&fingerprint))?;
            removed.with_context(|| format!("{fingerprint} is not in the baseline; `chaperon baseline` lists it"))?;
            say(&format!("Removed {fingerprint} from the baseline."))
        }
    }
}

pub fn record(app: &App, Judged { fingerprint, reason }: &Judged, status: Status) -> anyhow::Result<ExitCode> {
    let reason = chaperon_store::scanner(&app.dirs, &app.policy()?).redact(reason);
    // A finding of a scan is in no log, and a log that cannot be read only costs the reminder.
    let rule = chaperon_store::log::Log::locate(&app.dirs, None).rule_of(fingerprint).ok().flatten();
    let named =
        rule.as_ref().map_or_else(|| fingerprint.clone(), |rule| format!("{fingerprint} ({})", printable(rule)));
    store(app, Entry { fingerprint: fingerprint.clone(), status, reason, rule, time: Some(Timestamp::now()) })?;
    let undo = paint(COMMAND, format!("chaperon baseline remove {fingerprint}"));
    match status {
        Status::Accepted => say(&format!("Accepted {named} as a false alarm.\nTo undo: {undo}")),
        Status::Confirmed => say(&format!("Confirmed {named}; it is never suppressed.\nTo undo: {undo}")),
    }
}

fn store(app: &App, entry: Entry) -> anyhow::Result<()> {
    let fingerprint = entry.fingerprint.clone();
    ensure!(
        Baseline::edit(&app.dirs, &app.dirs.baseline(), |baseline| baseline.record(entry))?,
        "{fingerprint} was confirmed as real, and so is never suppressed; if that was a mistake, run `chaperon \
         baseline remove {fingerprint}` first"
    );
    Ok(())
}

fn say(text: &str) -> anyhow::Result<ExitCode> {
    writeln!(anstream::stdout(), "{text}")?;
    Ok(ExitCode::SUCCESS)
}

fn write_list(out: &mut dyn Write, entries: &[&Entry]) -> io::Result<()> {
    if entries.is_empty() {
        return writeln!(
            out,
            "The baseline is empty. To judge findings: {}",
            paint(COMMAND, "chaperon baseline audit")
        );
    }
    let columns = terminal::width() - 29;
    for entry in entries {
        let status = match entry.status {
            Status::Accepted => paint(GOOD, "accepted "),
            Status::Confirmed => paint(CAUTION, "confirmed"),
        };
        let notes = [entry.rule.as_deref().unwrap_or(""), &entry.reason];
        let notes = Vec::from_iter(notes.into_iter().filter(|note| !note.is_empty())).join(": ");
        let fingerprint = paint(QUIET, printable(&entry.fingerprint));
        writeln!(out, "{fingerprint}  {status}  {}", clip(&printable(&notes), columns))?;
    }
    Ok(())
}
