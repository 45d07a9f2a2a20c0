//! `chaperon guard report`.

use std::io::{self, Write};
use std::process::ExitCode;

use chaperon_guard::report::{HostSummary, QUIET_DAYS, Summary, summarise};
use chaperon_hosts::Host;
use chaperon_model::printable;
use chaperon_report::layout::{COMMAND, QUIET, STRONG, clip, pad, paint};
use chaperon_report::words::{count, number};
use chaperon_store::log::Outcome;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::app::App;
use crate::commands::log::{LogFile, outcome_style, warn_of_damage};
use crate::flags::filter::{parse_host, parse_since};
use crate::flags::listing::Format;
use crate::terminal;

/// The rules that the text shows.
const MOST_RULES: usize = 10;

/// Sum up what the guard did, and say when audit mode has done its job
#[derive(clap::Args)]
pub struct Args {
    /// Only this host, such as claude or codex
    #[arg(long, value_name = "HOST", value_parser = parse_host)]
    agent: Option<&'static Host>,

    /// How far to look back: 36h, 30d, 2w, or a date such as 2026-12-01
    #[arg(long, visible_alias = "since", value_name = "WHEN", default_value = "30d", value_parser = parse_since)]
    window: Timestamp,

    /// How to write the summary
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,

    #[command(flatten)]
    log: LogFile,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let summary = summarise(&app.dirs, &args.log.open(app)?, &app.policy()?, args.agent, args.window)?;
    warn_of_damage(summary.damaged_lines);
    args.format.print(&summary, |out| write_text(out, &summary))?;
    Ok(ExitCode::SUCCESS)
}

fn write_text(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    if summary.hosts.is_empty() {
        return writeln!(out, "No agent has called the guard yet. {} tells why.", paint(COMMAND, "chaperon doctor"));
    }
    let since = TimeZone::system().to_datetime(summary.since).date();
    writeln!(out, "{}\n", paint(STRONG, format!("The guard since {since}")))?;
    write_hosts(out, &summary.hosts)?;
    write_rules(out, summary)?;
    for host in &summary.hosts {
        write_advice(out, host)?;
    }
    Ok(())
}

fn write_hosts(out: &mut dyn Write, hosts: &[HostSummary]) -> io::Result<()> {
    let row = |host: &str, mode: &str, [calls, denied, asked, masked, rate]: [&str; 5]| {
        format!("{host:<12} {mode:<8} {calls:>10} {denied:>8} {asked:>8} {masked:>8} {rate:>12}")
    };
    writeln!(out, "{}", paint(QUIET, row("host", "mode", ["calls", "denied", "asked", "masked", "interrupted"])))?;
    for host in hosts {
        let denied = host.count(&[Outcome::Denied]);
        let asked = host.count(&[Outcome::Asked, Outcome::Held]);
        let rate = match host.calls {
            // Calls are counted in the state folder, and the log may be another machine's.
            calls if calls == 0 || calls < denied + asked => "-".to_owned(),
            calls => format!("{:.2}%", (denied + asked) as f64 * 100.0 / calls as f64),
        };
        let [calls, denied, asked, masked] = [host.calls, denied, asked, host.count(&[Outcome::Masked])].map(number);
        writeln!(out, "{}", row(host.host, &host.mode.to_string(), [&calls, &denied, &asked, &masked, &rate]))?;
    }
    Ok(())
}

fn write_rules(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    let Some([median, slowest]) = summary.latency_us.map(|times| times.map(|micros| micros as f64 / 1000.0)) else {
        return Ok(());
    };
    writeln!(out, "\n{}", paint(QUIET, format!("{:<33}{:>8}  latest", "rule", "times")))?;
    for rule in summary.rules.iter().take(MOST_RULES) {
        let name = pad(&clip(&printable(&rule.rule), 32), 33);
        let outcome = paint(outcome_style(rule.outcome), format!("{:<9}", rule.outcome));
        let fingerprint = printable(rule.fingerprint.as_deref().unwrap_or(""));
        writeln!(out, "{name}{:>8}  {outcome}{fingerprint}", number(rule.count))?;
    }
    if summary.rules.len() > MOST_RULES {
        writeln!(out, "and {}", count(summary.rules.len() - MOST_RULES, "more rule"))?;
    }
    writeln!(out, "\nA flagged action took {median:.1} ms to decide (median; 99% within {slowest:.1} ms).")?;
    writeln!(out, "Each decision:  {}", paint(COMMAND, "chaperon log"))?;
    writeln!(out, "A false alarm:  {}", paint(COMMAND, "chaperon guard accept FINGERPRINT --reason WHY"))
}

fn write_advice(out: &mut dyn Write, host: &HostSummary) -> io::Result<()> {
    let id = host.host;
    let (exposed, errors) = (host.count(&[Outcome::Exposed]), host.count(&[Outcome::Error]));
    let mut advise = |text: String, command: String| {
        writeln!(out, "\n{}\n  {}", terminal::paragraph(&text), paint(COMMAND, command))
    };
    if exposed > 0 {
        let text = format!("{} in {id} could be neither masked nor stopped. See what leaked:", count(exposed, "event"));
        advise(text, format!("chaperon check --agent {id}"))?;
    }
    if errors > 0 {
        let text = format!("The guard logged {} of its own in {id}:", count(errors, "error"));
        advise(text, format!("chaperon log --agent {id} --outcome error"))?;
    }
    let Some(days) = host.quiet_days else { return Ok(()) };
    let quiet = format!("{id} is in audit mode, so nothing was stopped or masked. It has gone {}", count(days, "day"));
    if days >= QUIET_DAYS {
        let text = format!("{quiet} without a denial. Turn on enforcement:");
        advise(text, format!("chaperon setup --agent {id} --mode enforce"))
    } else {
        let text = format!("{quiet} without a denial; wait for {QUIET_DAYS}, and meanwhile review what it flags:");
        advise(text, format!("chaperon log --agent {id}"))
    }
}
