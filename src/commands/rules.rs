//! `chaperon rules`.

use std::io::{self, Write};
use std::process::ExitCode;

use chaperon_policy::Policy;
use chaperon_report::layout::{self, COMMAND, STRONG, paint};

use crate::app::App;
use crate::catalogue::{self, Entry, Group};
use crate::terminal;

/// List the rules
#[derive(clap::Args)]
pub struct Args {
    /// Only the rules of this group
    #[arg(ignore_case = true)]
    group: Option<Group>,

    /// How to write the list
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let mut entries = catalogue::entries();
    entries.retain(|entry| args.group.is_none_or(|group| group == entry.group));
    let mut out = terminal::styled();
    match args.format {
        Format::Text => write_text(&mut out, &entries, &app.policy()?)?,
        Format::Json => writeln!(out, "{:#}", serde_json::json!({ "schema": 1, "rules": entries }))?,
        Format::Markdown => write_markdown(&mut out, &entries)?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn by_group(entries: &[Entry]) -> impl Iterator<Item = (Group, &[Entry])> {
    entries.chunk_by(|one, other| one.group == other.group).map(|entries| (entries[0].group, entries))
}

fn write_text(out: &mut impl Write, entries: &[Entry], policy: &Policy) -> io::Result<()> {
    for (group, entries) in by_group(entries) {
        writeln!(out, "{}", paint(STRONG, format!("{} ({})", group.heading(), entries.len())))?;
        let id_width = entries.iter().map(|entry| entry.id.len()).max().unwrap_or_default();
        for entry in entries {
            let grade = match entry.verdict {
                Some(verdict) => policy.verdict(entry.id, verdict).to_string(),
                None => entry.severity.to_string(),
            };
            let line = format!("  {:id_width$}  {grade:8}  {}", entry.id, entry.title);
            writeln!(out, "{}", layout::clip(&line, terminal::width()))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{} says more about one.", paint(COMMAND, "chaperon explain RULE"))
}

fn write_markdown(out: &mut impl Write, entries: &[Entry]) -> io::Result<()> {
    let cell = |text: &str| text.replace('|', "\\|");
    writeln!(out, "# Rules\n\nThis page is the output of `chaperon rules --format markdown`.")?;
    writeln!(out, "The [policy](policy.md) can change any verdict.")?;
    for (group, entries) in by_group(entries) {
        writeln!(out, "\n## {}", group.heading())?;
        if group == Group::Secrets {
            writeln!(out, "\n{}.\n\n| Rule | Severity | Credential | Next step |", entries[0].references())?;
            writeln!(out, "|---|---|---|---|")?;
            for Entry { id, severity, title, remedy, .. } in entries {
                writeln!(out, "| `{id}` | {severity} | {} | {} |", cell(title), cell(remedy))?;
            }
            continue;
        }
        for entry @ Entry { id, severity, title, why, remedy, .. } in entries {
            let verdict = entry.verdict.map(|verdict| format!(", verdict {verdict}")).unwrap_or_default();
            writeln!(out, "\n### `{id}`\n\n**{title}.** {why} {remedy}\n")?;
            writeln!(out, "Severity {severity}{verdict}. {}.", entry.references())?;
        }
    }
    Ok(())
}
