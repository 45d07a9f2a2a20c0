//! `chaperon explain`.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use anstyle::Style;
use chaperon_actions::{Act, Effect};
use chaperon_guard::{INPUT_LIMIT, Options, Rehearsal, rehearse};
use chaperon_model::{Action, Dialect, Finding, Redacted, Severity, Verdict, printable};
use chaperon_policy::{Mode, Policy};
use chaperon_report::layout::{self, CAUTION, COMMAND, GOOD, QUIET, STRONG, paint, severity_style};
use chaperon_secrets::{KnownSecrets, Scanner};
use serde::Serialize;

use crate::app::App;
use crate::catalogue::{self, Entry};
use crate::flags::listing::Format;
use crate::terminal;

/// The text format lists no more steps than this.
const MOST_STEPS: usize = 40;

/// Say why a command gets its verdict, or what a rule means
#[derive(clap::Args)]
pub struct Args {
    /// A rule's id, or a command in quotes, which is never run. `-` reads the command from standard input
    #[arg(required = true, value_name = "RULE|COMMAND")]
    words: Vec<String>,

    /// The language of the command
    #[arg(long, default_value = "posix", ignore_case = true)]
    shell: Shell,

    /// How to write the explanation
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    #[value(aliases = ["sh", "bash", "zsh"])]
    Posix,
    #[value(alias = "pwsh")]
    Powershell,
    Cmd,
}

#[derive(Serialize)]
struct Explanation {
    verdict: Verdict,
    mode: Mode,
    reason: Redacted,
    steps: Vec<Step>,
    findings: Vec<Ruled>,
}

#[derive(Serialize)]
struct Step {
    level: usize,
    text: Redacted,
}

#[derive(Serialize)]
struct Ruled {
    verdict: Verdict,
    accepted: bool,
    #[serde(flatten)]
    finding: Finding,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let mut command = args.words.join(" ");
    // Like the hook, this goes on without a broken policy file.
    let (policy, _) = app.policy_sources().load_or_built_in();
    let entries = catalogue::entries();
    if let Some(entry) = entries.iter().find(|entry| entry.id.eq_ignore_ascii_case(&command)) {
        args.format.print(entry, |out| write_rule(out, entry, &policy))?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(meant) = entries.iter().find(|entry| strsim::damerau_levenshtein(entry.id, &command) <= 2) {
        terminal::warning(&format!("taking this for a command; if you meant a rule, the nearest is `{}`", meant.id));
    }
    if command == "-" {
        let mut bytes = Vec::new();
        io::stdin().take(INPUT_LIMIT + 1).read_to_end(&mut bytes)?;
        anyhow::ensure!(bytes.len() as u64 <= INPUT_LIMIT, "the command is over {} MiB", INPUT_LIMIT >> 20);
        command = String::from_utf8_lossy_owned(bytes);
    }

    let dialect = [Dialect::Posix, Dialect::PowerShell, Dialect::Cmd][args.shell as usize];
    let action = Action::Shell { command: command.clone(), dialect, directory: None };
    let options = Options { policy: app.named_policy.clone(), ..Options::default() };
    let rehearsal = rehearse(&action, &app.cwd, &app.dirs, &options);
    rehearsal.warnings.iter().for_each(|warning| terminal::warning(warning));
    let explanation = Explanation::new(rehearsal, &command, &chaperon_store::scanner(&app.dirs, &policy));
    args.format.print(&explanation, |out| explanation.write(out))?;
    Ok(ExitCode::SUCCESS)
}

impl Explanation {
    fn new(rehearsal: Rehearsal, command: &str, scanner: &Scanner) -> Self {
        let Rehearsal { judgement, accepted, effects, mode, .. } = rehearsal;
        // A step may show a password without the name that gave it away in the command.
        let known = KnownSecrets::new(&scanner.find(command.as_bytes()));
        let step = |effect: &Effect| Step {
            level: effect.level + usize::from(!matches!(effect.act, Act::Run { .. })),
            text: scanner.redact_with(&known, &effect.act.to_string()),
        };
        let (verdict, reason) = (judgement.verdict(), judgement.reason());
        let rulings = judgement.rulings.into_iter().map(|ruling| (ruling, false));
        let rulings = rulings.chain(accepted.into_iter().map(|ruling| (ruling, true)));
        let findings =
            rulings.map(|(ruling, accepted)| Ruled { verdict: ruling.verdict, accepted, finding: ruling.finding });
        Self { verdict, mode, reason, steps: effects.iter().map(step).collect(), findings: findings.collect() }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for Step { level, text } in self.steps.iter().take(MOST_STEPS) {
            let line = format!("{}{}", "  ".repeat(*level), printable(text));
            writeln!(out, "{}", layout::clip(&line, terminal::width()))?;
        }
        if self.steps.len() > MOST_STEPS {
            writeln!(out, "… and {} more, which --format json lists", self.steps.len() - MOST_STEPS)?;
        }
        for Ruled { verdict, accepted, finding } in &self.findings {
            let note = if *accepted { ", accepted as a false alarm" } else { "" };
            let fingerprint = paint(QUIET, format!("({}{note})", finding.fingerprint));
            writeln!(
                out,
                "\n{} {} {fingerprint}",
                paint(style(*verdict), verdict),
                paint(STRONG, printable(&finding.rule))
            )?;
            for text in [&finding.title].into_iter().chain(&finding.chain).chain([&finding.remedy]) {
                write_indented(out, &printable(text))?;
            }
        }
        let note = if self.mode == Mode::Audit && self.verdict != Verdict::Allow {
            ", but audit mode only logs it"
        } else {
            ""
        };
        writeln!(out, "\nVerdict: {}{note}", paint(style(self.verdict), self.verdict))
    }
}

fn write_rule(out: &mut dyn Write, entry: &Entry, policy: &Policy) -> io::Result<()> {
    write!(out, "{} ({}", paint(STRONG, entry.id), paint(severity_style(entry.severity), entry.severity))?;
    if let Some(built_in) = entry.verdict {
        let verdict = policy.verdict(entry.id, built_in);
        let origin = if verdict == built_in { "" } else { " by your policy" };
        write!(out, ", {}{origin}", paint(style(verdict), verdict))?;
    }
    writeln!(out, ")")?;
    for text in [entry.title, entry.why, &entry.remedy, &entry.references()] {
        writeln!(out)?;
        write_indented(out, text)?;
    }
    if entry.verdict.is_some() {
        let setting = paint(COMMAND, format!("{} = \"allow\"", entry.id));
        writeln!(out, "\nTo switch it off, put {setting}\nunder [verdicts] in your policy.")?;
    }
    Ok(())
}

fn write_indented(out: &mut dyn Write, text: &str) -> io::Result<()> {
    layout::wrap(text, terminal::width() - 2).iter().try_for_each(|line| writeln!(out, "  {line}"))
}

fn style(verdict: Verdict) -> Style {
    [GOOD, CAUTION, severity_style(Severity::Critical)][verdict as usize]
}
