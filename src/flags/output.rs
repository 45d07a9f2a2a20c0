//! How a scan's result is written, and the exit code that it earns.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use chaperon_model::{Report, Severity};
pub use chaperon_report::Subject;
use chaperon_report::text::Screen;
use chaperon_report::{Assessment, Machine, Scan, Scope, ecs, html, json, markdown, sarif, text};
use chaperon_store::baseline::Baseline;
use chaperon_store::files;
use clap::ValueEnum;

use crate::app::App;
use crate::cli::FAILED;
use crate::terminal;

/// The exit code of a scan that found something.
const FOUND: u8 = 1;

#[derive(clap::Args)]
#[group(skip)]
pub struct ScanOutput {
    /// How to write the result [default: text, or what the name given to --output ends in]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// Write the whole result to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Show every finding in full, not just one screen
    #[arg(long)]
    pub all: bool,

    /// Exit with 1 if a finding is this severe or worse
    #[arg(long, value_name = "SEVERITY", default_value = "medium", ignore_case = true)]
    fail_on: FailOn,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    #[value(alias = "jsonl")]
    Ndjson,
    #[value(alias = "htm")]
    Html,
    #[value(alias = "md")]
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Info,
    Low,
    Medium,
    High,
    Critical,
    Never,
}

/// What a command adds to the common output.
#[derive(Default)]
pub struct Extra {
    /// More top-level fields for `--format json`.
    pub json: serde_json::Map<String, serde_json::Value>,
    /// Lines for the text format, shown after the findings. They may carry styles.
    pub text: String,
}

impl ScanOutput {
    /// Applies the baseline to `report`, writes it, and gives the exit code.
    pub fn finish(&self, app: &App, report: Report, subject: Subject, extra: Extra) -> anyhow::Result<ExitCode> {
        let scans = self.triage(app, [(subject, report)])?;
        self.deliver(&Assessment { scans, protection: None, scope: Scope::Whole, machine: machine(app) }, &extra)
    }

    /// Applies the baseline to each report, and puts its worst findings first.
    pub fn triage(&self, app: &App, reports: impl IntoIterator<Item = (Subject, Report)>) -> anyhow::Result<Vec<Scan>> {
        let baseline = Baseline::load(&app.dirs.baseline())?;
        let scan = |(subject, mut report): (Subject, Report)| {
            let accepted = baseline.apply(&mut report);
            report.sort();
            Scan { subject, report, accepted }
        };
        Ok(reports.into_iter().map(scan).collect())
    }

    /// Writes `assessment`, and gives the exit code.
    pub fn deliver(&self, assessment: &Assessment, extra: &Extra) -> anyhow::Result<ExitCode> {
        let format = self.format.or_else(|| format_named_by(self.output.as_deref()?)).unwrap_or(Format::Text);
        let render = |out: &mut dyn Write, format, height| {
            match format {
                Format::Text => text::write(out, assessment, &extra.text, Screen { width: terminal::width(), height }),
                Format::Json => json::write(out, assessment, &extra.json),
                Format::Sarif => sarif::write(out, assessment),
                Format::Ndjson => ecs::write(out, assessment),
                Format::Html => html::write(out, assessment),
                Format::Markdown => markdown::write(out, assessment),
            }?;
            out.flush()
        };
        let height = (!self.all).then(terminal::height);
        let printed = match self.output.as_deref().filter(|path| *path != "-") {
            Some(path) => {
                files::replace_with(path, |file| match format {
                    Format::Text => render(&mut io::BufWriter::new(anstream::StripStream::new(file)), format, None),
                    _ => render(&mut io::BufWriter::new(file), format, None),
                })?;
                let mut out = terminal::styled();
                render(&mut out, Format::Text, height.map(|rows| rows - 2))
                    .and_then(|()| writeln!(out, "\nWrote {}", path.display()))
                    .and_then(|()| out.flush())
            }
            None if format == Format::Text => render(&mut terminal::styled(), format, height),
            None => render(&mut terminal::plain(), format, None),
        };
        match printed {
            // Whoever stopped reading may still look at the exit code.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(anyhow::Error::new(error).context("cannot write the result"))
            }
            _ => Ok(self.exit_code(assessment)),
        }
    }

    fn exit_code(&self, assessment: &Assessment) -> ExitCode {
        let Some(&threshold) = Severity::ALL.get(self.fail_on as usize) else { return ExitCode::SUCCESS };
        if assessment.worst().is_some_and(|worst| worst >= threshold) {
            ExitCode::from(FOUND)
        } else if assessment.gaps().next().is_some() {
            ExitCode::from(FAILED)
        } else {
            ExitCode::SUCCESS
        }
    }
}

fn format_named_by(path: &Path) -> Option<Format> {
    let is_sarif = Path::new(path.file_stem()?).extension().is_some_and(|inner| inner.eq_ignore_ascii_case("sarif"));
    let format = Format::from_str(path.extension()?.to_str()?, true).ok()?;
    Some(if is_sarif && format == Format::Json { Format::Sarif } else { format })
}

/// Where and when this process runs.
pub fn machine(app: &App) -> Machine {
    let now = jiff::Timestamp::now();
    Machine {
        name: hostname::get().ok().map(|name| name.to_string_lossy().into_owned()),
        user: ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(|variable| std::env::var(variable).ok()),
        home: app.dirs.home.clone(),
        cwd: app.cwd.clone(),
        project: app.project.clone(),
        now: now.round(jiff::Unit::Second).unwrap_or(now),
        zone: jiff::tz::TimeZone::system(),
    }
}
