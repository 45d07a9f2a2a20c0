//! `chaperon sessions`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use chaperon_history::recall::{Session, Sessions, Titles};
use chaperon_model::printable;
use chaperon_report::layout::{QUIET, clip, paint};
use chaperon_report::table::{self, Fit};
use chaperon_report::words;
use serde::Serialize;

use crate::app::App;
use crate::flags::filter::SessionFilter;
use crate::flags::recall::{self, TableFormat};
use crate::terminal;

/// From this width on there is room for counts beside the first prompt.
const WIDE: usize = 110;

/// List past sessions, newest first
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: SessionFilter,

    /// List this many; 0 for all [default: one screen on a terminal, otherwise all]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,

    /// How to write the list
    #[arg(long, default_value = "text", ignore_case = true)]
    format: TableFormat,
}

#[derive(Serialize)]
struct Listed<'a> {
    total: usize,
    #[serde(flatten)]
    list: &'a Sessions,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let mut list = recall::ask(app, &args.filter.resolve(app), |history| history.sessions(Titles::With))?;
    let total = list.sessions.len();
    let screenful = (args.format == TableFormat::Text && io::stdout().is_terminal()).then(|| terminal::height() - 4);
    list.sessions.truncate(args.limit.or(screenful).filter(|limit| *limit > 0).unwrap_or(total));
    match args.format {
        TableFormat::Text => write_text(&list.sessions, total),
        TableFormat::Json => recall::write_json(&Listed { total, list: &list }),
        TableFormat::Csv => write_csv(&list.sessions),
    }?;
    Ok(recall::conclude(&list.gaps, total == 0, ExitCode::SUCCESS))
}

fn write_text(sessions: &[Session], total: usize) -> io::Result<()> {
    let (mut out, width) = (terminal::styled(), terminal::width());
    if sessions.is_empty() {
        writeln!(out, "No session found.")?;
        return out.flush();
    }
    let has_counts = width >= WIDE;
    let mut columns =
        vec![("id", Fit::Whole), ("last active", Fit::Whole), ("agent", Fit::Whole), ("project", Fit::Name)];
    if has_counts {
        columns.extend([("prompts", Fit::Number), ("calls", Fit::Number), ("tokens", Fit::Number)]);
    }
    columns.push(("first prompt", Fit::Prose));
    let row = |session: &Session| {
        let Session { id, agent, project, counts, .. } = session;
        let id = clip(&printable(words::short_id(id)), words::SHORT_ID);
        let names = [&id, &recall::minute(session.ended), *agent, words::folder_name(project)];
        let mut row = Vec::from(names.map(str::to_owned));
        if has_counts {
            row.extend([
                words::number(counts.prompts),
                words::number(counts.tool_calls),
                words::rounded(counts.tokens()),
            ]);
        }
        row.push(Vec::from_iter(session.title.iter().flat_map(|title| title.split_whitespace())).join(" "));
        row
    };
    table::text(&mut out, &columns, &Vec::from_iter(sessions.iter().map(row)), width)?;
    if sessions.len() < total {
        let note = format!("{} of {}; --limit 0 lists them all", sessions.len(), words::count(total, "session"));
        writeln!(out, "{}", paint(QUIET, note))?;
    }
    out.flush()
}

fn write_csv(sessions: &[Session]) -> io::Result<()> {
    let headings = [&["id", "agent", "project", "started", "ended", "models"][..], &recall::COUNT_HEADINGS, &["title"]];
    let row = |Session { id, agent, project, started, ended, models, counts, title }: &Session| {
        let models = Vec::from_iter(models.iter().map(|model| &**model)).join(" ");
        let facts: [&dyn ToString; 6] = [id, agent, project, started, ended, &models];
        let title = title.as_deref().unwrap_or_default().to_owned();
        facts.into_iter().map(ToString::to_string).chain(recall::count_cells(*counts)).chain([title]).collect()
    };
    let mut out = terminal::plain();
    table::csv(&mut out, &headings.concat(), sessions.iter().map(row))?;
    out.flush()
}
