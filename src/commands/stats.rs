//! `chaperon stats`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use chaperon_history::recall::{Counts, Group, Grouping, Stats};
use chaperon_report::layout::{QUIET, STRONG, paint};
use chaperon_report::table::{self, Fit};
use chaperon_report::words;
use clap::ValueEnum;
use jiff::tz::TimeZone;

use crate::app::App;
use crate::flags::filter::SessionFilter;
use crate::flags::recall::{self, TableFormat};
use crate::terminal;

/// The rows of each table in the overview.
const FEW: usize = 5;

/// Count sessions, tokens, models, tools and MCP servers
#[derive(clap::Args)]
pub struct Args {
    /// Give a row for each of these [default: an overview, or each day in CSV]
    #[arg(long, value_name = "WHAT", ignore_case = true)]
    by: Option<By>,

    #[command(flatten)]
    filter: SessionFilter,

    /// How to write the counts
    #[arg(long, default_value = "text", ignore_case = true)]
    format: TableFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum By {
    Day,
    #[value(alias = "agent")]
    Host,
    Project,
    Model,
    Tool,
    #[value(alias = "mcp")]
    Server,
}

impl By {
    /// The grouping, and its name as a heading and as a value of `--by`.
    fn resolve(self) -> (Grouping, &'static str) {
        match self {
            Self::Day => (Grouping::Day, "day"),
            Self::Host => (Grouping::Host, "host"),
            Self::Project => (Grouping::Project, "project"),
            Self::Model => (Grouping::Model, "model"),
            Self::Tool => (Grouping::Tool, "tool"),
            Self::Server => (Grouping::Server, "server"),
        }
    }
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let by = args.by.or((args.format == TableFormat::Csv).then_some(By::Day));
    let (grouping, heading) = by.map(By::resolve).unzip();
    let stats = recall::ask(app, &args.filter.resolve(app), |history| history.stats(grouping, &TimeZone::system()))?;
    match args.format {
        TableFormat::Text => write_text(app, &stats, by),
        TableFormat::Json => recall::write_json(&stats),
        TableFormat::Csv => write_csv(heading.unwrap_or_default(), stats.groups.as_deref().unwrap_or_default()),
    }?;
    Ok(recall::conclude(&stats.gaps, stats.sessions == 0, ExitCode::SUCCESS))
}

fn write_text(app: &App, stats: &Stats, by: Option<By>) -> io::Result<()> {
    let mut out = terminal::styled();
    let Some((first, last)) = stats.first.zip(stats.last) else {
        writeln!(out, "No session found.")?;
        return out.flush();
    };
    let Counts { prompts, tool_calls, .. } = stats.counts;
    let [first, last] = [first, last].map(|time| TimeZone::system().to_datetime(time).date());
    let days = if first == last { format!("on {first}") } else { format!("from {first} to {last}") };
    let activity = format!("{}, {}", words::count(prompts, "prompt"), words::count(tool_calls, "tool call"));
    writeln!(out, "{} {days}: {activity}", paint(STRONG, words::count(stats.sessions, "session")))?;
    let [input, output, read, written] = tokens(stats.counts);
    let total = paint(STRONG, format!("{} tokens", words::rounded(stats.counts.tokens())));
    writeln!(out, "{total}: {input} input, {output} output, {read} cache reads, {written} cache writes")?;

    if let Some((by, groups)) = by.zip(stats.groups.as_deref()) {
        write_table(&mut out, app, by, groups, usize::MAX)?;
    } else {
        let Stats { hosts, models, tools, mcp_servers, .. } = stats;
        for (by, groups) in [(By::Host, hosts), (By::Model, models), (By::Tool, tools), (By::Server, mcp_servers)] {
            write_table(&mut out, app, by, groups, FEW)?;
        }
    }
    out.flush()
}

fn write_table(out: &mut dyn Write, app: &App, by: By, groups: &[Group], limit: usize) -> io::Result<()> {
    if groups.is_empty() {
        return Ok(());
    }
    let (_, name) = by.resolve();
    let (has_prompts, has_tokens) =
        (matches!(by, By::Day | By::Host | By::Project), !matches!(by, By::Tool | By::Server));
    let mut columns = vec![(if by == By::Server { "MCP server" } else { name }, Fit::Name), ("sessions", Fit::Number)];
    columns.extend(has_prompts.then_some(("prompts", Fit::Number)));
    columns.push(("calls", Fit::Number));
    if has_tokens {
        columns.extend(["input", "output", "cached"].map(|heading| (heading, Fit::Number)));
    }
    let row = |Group { name, sessions, counts }: &Group| {
        let name = if name.is_empty() { "(unknown)".to_owned() } else { app.dirs.shorten(Path::new(&**name)) };
        let mut row = vec![name, words::number(sessions)];
        row.extend(has_prompts.then(|| words::number(counts.prompts)));
        row.push(words::number(counts.tool_calls));
        if has_tokens {
            let cached = counts.cache_read_tokens.saturating_add(counts.cache_write_tokens);
            row.extend([counts.input_tokens, counts.output_tokens, cached].map(words::rounded));
        }
        row
    };
    writeln!(out)?;
    table::text(out, &columns, &Vec::from_iter(groups.iter().take(limit).map(row)), terminal::width())?;
    if groups.len() > limit {
        writeln!(
            out,
            "{}",
            paint(QUIET, format!("and {} more; see --by {name}", words::number(groups.len() - limit)))
        )?;
    }
    Ok(())
}

fn tokens(counts: Counts) -> [String; 4] {
    [counts.input_tokens, counts.output_tokens, counts.cache_read_tokens, counts.cache_write_tokens].map(words::rounded)
}

fn write_csv(name: &str, groups: &[Group]) -> io::Result<()> {
    let row = |Group { name, sessions, counts }: &Group| {
        [name.to_string(), sessions.to_string()].into_iter().chain(recall::count_cells(*counts)).collect()
    };
    let mut out = terminal::plain();
    table::csv(&mut out, &[&[name, "sessions"][..], &recall::COUNT_HEADINGS].concat(), groups.iter().map(row))?;
    out.flush()
}
