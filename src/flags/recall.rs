//! What `sessions`, `show`, `search` and `stats` share.

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use chaperon_history::recall::{self, Cache, Counts, Message, Recall, Speaker};
use chaperon_history::{Filter, Machine};
use chaperon_model::{Gap, printable};
use chaperon_report::layout::{QUIET, paint};
use chaperon_report::{json, words};
use clap::ValueEnum;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::app::App;
use crate::cli::FAILED;
use crate::terminal;

/// How many unread files are named in warnings. The JSON format has them all.
const GAPS_NAMED: usize = 5;

/// The formats of what has rows and columns.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum TableFormat {
    Text,
    Json,
    Csv,
}

/// The formats of messages.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Roles {
    /// Only these speakers' messages; may be repeated
    #[arg(long = "role", value_name = "ROLE", value_delimiter = ',', ignore_case = true)]
    roles: Vec<Role>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Role {
    User,
    Assistant,
    Tool,
    System,
}

impl Roles {
    pub fn resolve(&self) -> Vec<Speaker> {
        let speaker = |role: &Role| match role {
            Role::User => Speaker::User,
            Role::Assistant => Speaker::Assistant,
            Role::Tool => Speaker::Tool,
            Role::System => Speaker::System,
        };
        self.roles.iter().map(speaker).collect()
    }
}

/// Asks `question` of this machine's history.
pub fn ask<T>(
    app: &App,
    filter: &Filter,
    question: impl FnOnce(Recall<'_>) -> Result<T, recall::Error>,
) -> anyhow::Result<T> {
    let (policy, machine) = (app.policy()?, &Machine::new(&app.dirs.home));
    let (scanner, cache) = (&chaperon_store::scanner(&app.dirs, &policy), Cache::new(&app.dirs, &policy));
    Ok(question(Recall { machine, filter, scanner, cache: Some(&cache), cancelled: &|| false })?)
}

/// Writes `answer` as a versioned JSON document.
pub fn write_json(answer: &impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<T> {
        schema: u32,
        #[serde(flatten)]
        answer: T,
    }
    let mut out = terminal::plain();
    json::pretty(&mut out, &Document { schema: json::SCHEMA, answer })?;
    out.flush()
}

/// Warns of what was not read. An empty answer from a history with gaps is no answer.
pub fn conclude(gaps: &[Gap], is_empty: bool, if_empty: ExitCode) -> ExitCode {
    for Gap { path, reason } in gaps.iter().take(GAPS_NAMED) {
        terminal::warning(&format!("not read: {}: {reason}", printable(path)));
    }
    if gaps.len() > GAPS_NAMED {
        terminal::warning(&format!("and {} more; --format json names them", words::number(gaps.len() - GAPS_NAMED)));
    }
    match (is_empty, gaps) {
        (false, _) => ExitCode::SUCCESS,
        (true, []) => if_empty,
        (true, _) => ExitCode::from(FAILED),
    }
}

/// The columns of [`Counts`] in CSV.
pub const COUNT_HEADINGS: [&str; 6] =
    ["prompts", "tool_calls", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"];

pub fn count_cells(counts: Counts) -> [String; 6] {
    let Counts { prompts, tool_calls, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens } = counts;
    [prompts, tool_calls, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens].map(|it| it.to_string())
}

/// `2026-12-01 09:30`, by the local clock.
pub fn minute(time: Timestamp) -> String {
    TimeZone::system().to_datetime(time).strftime("%F %R").to_string()
}

/// Who speaks, and how: `user`, `assistant calls Bash`, `tool (printed by a command)`.
pub fn speaker(message: &Message) -> String {
    let (name, colour) = match message.role {
        Speaker::User => ("user", AnsiColor::Green.on_default()),
        Speaker::Assistant if message.subagent => ("subagent", AnsiColor::Magenta.on_default()),
        Speaker::Assistant => ("assistant", AnsiColor::Cyan.on_default()),
        Speaker::Tool => ("tool", Style::new()),
        Speaker::System => ("system", Style::new()),
    };
    let manner = match &message.tool {
        Some(tool) => format!(" calls {}", printable(tool)),
        None if message.thinking => paint(QUIET, " (thinking)"),
        None if message.role == Speaker::Tool => paint(QUIET, format!(" ({})", message.source.describe())),
        None => String::new(),
    };
    paint(colour.bold(), name) + &manner
}
