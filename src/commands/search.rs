//! `chaperon search`.

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use chaperon_history::recall::{Hit, Line, Matches, Query, Window};
use chaperon_model::{Route, printable};
use chaperon_report::layout::{QUIET, STRONG, clip, clip_start, paint, width};
use chaperon_report::words;
use clap::ValueEnum;

use crate::app::App;
use crate::flags::filter::SessionFilter;
use crate::flags::recall::{self, MessageFormat, Roles};
use crate::terminal;

const MATCH: Style = AnsiColor::Red.on_default().bold();

/// Search past sessions, with their secrets masked
#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if nothing matches. `chaperon search REDACTED` finds the masks.")]
pub struct Args {
    /// The text to find, in any letter case
    query: String,

    /// Read the query as a regular expression
    #[arg(short = 'E', long)]
    regex: bool,

    /// Let letter case matter
    #[arg(short = 's', long)]
    case_sensitive: bool,

    #[command(flatten)]
    roles: Roles,

    /// Only text that came this way; may be repeated
    #[arg(long = "source", value_name = "SOURCE", value_delimiter = ',', ignore_case = true)]
    sources: Vec<Source>,

    /// Also print this many lines before and after each match
    #[arg(short = 'C', long, value_name = "LINES", default_value_t = 0)]
    context: usize,

    /// Print this many messages, newest first; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value_t = 50)]
    limit: usize,

    #[command(flatten)]
    filter: SessionFilter,

    /// How to write the matches
    #[arg(long, default_value = "text", ignore_case = true)]
    format: MessageFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum Source {
    Prompt,
    Reply,
    Command,
    CommandOutput,
    FileRead,
    FileWrite,
    ToolCall,
    ToolResult,
    Stored,
}

impl Source {
    fn route(self) -> Route {
        match self {
            Self::Prompt => Route::Prompt,
            Self::Reply => Route::Reply,
            Self::Command => Route::Command,
            Self::CommandOutput => Route::CommandOutput,
            Self::FileRead => Route::FileRead,
            Self::FileWrite => Route::FileWrite,
            Self::ToolCall => Route::ToolCall,
            Self::ToolResult => Route::ToolResult,
            Self::Stored => Route::Stored,
        }
    }
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let query = Query {
        pattern: args.query,
        is_regex: args.regex,
        match_case: args.case_sensitive,
        roles: args.roles.resolve(),
        sources: args.sources.into_iter().map(Source::route).collect(),
        context: args.context,
        window: Window { offset: 0, limit: if args.limit == 0 { usize::MAX } else { args.limit } },
    };
    let matches = recall::ask(app, &args.filter.resolve(app), |history| history.search(&query))?;
    match args.format {
        MessageFormat::Text => write_text(&matches, args.context),
        MessageFormat::Json => recall::write_json(&matches),
    }?;
    Ok(recall::conclude(&matches.gaps, matches.total == 0, ExitCode::FAILURE))
}

fn write_text(Matches { total, hits, .. }: &Matches, context: usize) -> io::Result<()> {
    let (mut out, columns) = (terminal::styled(), terminal::width() - 2);
    for session in hits.chunk_by(|a, b| (a.agent, &a.session) == (b.agent, &b.session)) {
        let Hit { agent, session: id, project, .. } = &session[0];
        let id = paint(STRONG, printable(words::short_id(id)));
        writeln!(out, "{id}  {agent}  {}", printable(words::folder_name(project)))?;
        for hit in session {
            writeln!(out, "{}  {}", paint(QUIET, recall::minute(hit.message.time)), recall::speaker(&hit.message))?;
            for (index, line) in hit.lines.iter().enumerate() {
                if context > 0 && index > 0 && hit.lines[index - 1].number + 1 < line.number {
                    writeln!(out, "{}", paint(QUIET, "┆"))?;
                }
                writeln!(out, "{} {}", paint(QUIET, "│"), highlight(line, columns))?;
            }
        }
        writeln!(out)?;
    }
    match (*total, hits.len()) {
        (0, _) => writeln!(out, "No message matches."),
        (total, shown) if shown < total => {
            writeln!(out, "The newest {shown} of {}; --limit 0 prints them all.", words::count(total, "message"))
        }
        (total, _) => writeln!(out, "{}; `chaperon show ID` prints a session.", words::count(total, "message")),
    }?;
    out.flush()
}

/// The line in `columns`, from shortly before its first match if it is too long.
fn highlight(Line { text, spans, .. }: &Line, columns: usize) -> String {
    let shown = |text: &str| printable(&text.replace('\t', "  ")).into_owned();
    let first = spans.first().map_or(text.len(), |span| span.start);
    let (lead, rest) = (shown(&text[..first]), width(&shown(&text[first..])));
    if spans.is_empty() {
        return clip(&lead, columns);
    }
    let mut line = clip_start(&lead, columns.saturating_sub(rest).max(columns / 3));
    let ends = spans.iter().skip(1).map(|span| span.start).chain([text.len()]);
    for (span, end) in spans.iter().zip(ends) {
        for (style, piece) in [(MATCH, &text[span.clone()]), (Style::new(), &text[span.end..end])] {
            let (piece, room) = (shown(piece), columns.saturating_sub(width(&line)));
            if width(&piece) > room {
                return if room > 0 { line + &paint(style, clip(&piece, room)) } else { line };
            }
            line += &paint(style, piece);
        }
    }
    line
}
