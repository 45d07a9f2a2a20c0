//! `chaperon baseline audit`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use chaperon_model::{Finding, Report};
use chaperon_report::layout::{QUIET, paint};
use chaperon_report::text::{Screen, card};
use chaperon_report::words::{count, number};
use chaperon_secrets::Scanner;
use chaperon_store::baseline::{Baseline, Entry, Status};

use crate::app::App;
use crate::commands::{assess, check};
use crate::flags::filter::SessionFilter;
use crate::flags::output::machine;
use crate::terminal;

/// Go through the findings that nobody has judged yet, worst first
#[derive(clap::Args)]
pub struct Args {
    /// Session files and folders [default: all that `chaperon assess` looks at]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    filter: SessionFilter,
}

enum Choice {
    Judge(Entry),
    Skip,
    Quit,
}

pub fn run(args: &Args, app: &App) -> anyhow::Result<ExitCode> {
    let baseline = Baseline::load(&app.dirs.baseline())?;
    let Report { mut findings, coverage } = scan(args, app)?;
    findings.retain(|finding| baseline.status(&finding.fingerprint).is_none());

    let (machine, scanner) = (machine(app), chaperon_store::scanner(&app.dirs, &app.policy()?));
    let screen = Screen { width: terminal::width(), height: Some(terminal::height()) };
    let mut out = terminal::styled();
    let (mut accepted, mut confirmed) = (0, 0);
    for (index, finding) in findings.iter().enumerate() {
        let position = paint(QUIET, format!("{} of {}", number(index + 1), number(findings.len())));
        writeln!(out, "{position}\n{}\n", card(finding, &machine, screen).join("\n"))?;
        out.flush()?;
        match choose(finding, &scanner)? {
            Choice::Judge(entry) => {
                *if entry.status == Status::Accepted { &mut accepted } else { &mut confirmed } += 1;
                // Saved at once, so that Ctrl-C loses no answer.
                super::store(app, entry)?;
            }
            Choice::Skip => {}
            Choice::Quit => break,
        }
        writeln!(out)?;
    }
    if findings.is_empty() {
        writeln!(out, "No finding is left to judge.")?;
    } else {
        let left = number(findings.len() - accepted - confirmed);
        writeln!(out, "{} accepted, {} confirmed, {left} left.", count(accepted, "false alarm"), number(confirmed))?;
    }
    out.flush()?;
    if !coverage.gaps.is_empty() {
        terminal::warning(&format!(
            "could not read {}; `chaperon assess` says why",
            count(coverage.gaps.len(), "file")
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn scan(args: &Args, app: &App) -> anyhow::Result<Report> {
    let (mut report, filter) = (Report::default(), args.filter.resolve(app));
    if args.paths.is_empty() {
        assess::scan(app, &app.site(), &app.policy()?, &filter).into_iter().for_each(|(_, part)| report.merge(part));
    } else {
        report = check::sessions(app, &args.paths, &filter)?.report;
    }
    report.sort();
    Ok(report)
}

/// Asks until there is an answer. The end of the input quits.
fn choose(finding: &Finding, scanner: &Scanner) -> anyhow::Result<Choice> {
    loop {
        let answer = terminal::ask("[f]alse alarm, [r]eal, [s]kip or [q]uit?")?.map(|answer| answer.to_lowercase());
        return Ok(match answer.as_deref() {
            Some("f" | "false" | "false alarm") => match terminal::ask("Why?")? {
                Some(reason) => Choice::Judge(Entry::of(finding, Status::Accepted, scanner.redact(&reason))),
                None => Choice::Quit,
            },
            Some("r" | "real") => Choice::Judge(Entry::of(finding, Status::Confirmed, "".into())),
            Some("s" | "skip" | "") => Choice::Skip,
            Some("q" | "quit") | None => Choice::Quit,
            Some(_) => continue,
        });
    }
}
