//! `chaperon show`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use chaperon_history::recall::{Conversation, Said, Speaker, View, Window};
use chaperon_hosts::Host;
use chaperon_model::printable;
use chaperon_report::layout::{QUIET, STRONG, clip, paint, wrap};
use chaperon_report::words;

use crate::app::App;
use crate::flags::filter::SessionFilter;
use crate::flags::recall::{self, MessageFormat, Roles};
use crate::terminal;

/// Print one session, with its secrets masked
#[derive(clap::Args)]
#[command(mut_arg("session", |flag| flag.hide(true).conflicts_with("id")))]
pub struct Args {
    /// The session's id, or the start of it
    id: String,

    #[command(flatten)]
    roles: Roles,

    /// Print long tool calls, results and reasoning in full
    #[arg(long, visible_alias = "all")]
    full: bool,

    /// Skip this many messages
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,

    /// Print this many messages; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value_t = 0)]
    limit: usize,

    #[command(flatten)]
    filter: SessionFilter,

    /// How to write the session
    #[arg(long, default_value = "text", ignore_case = true)]
    format: MessageFormat,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let window = Window { offset: args.offset, limit: if args.limit == 0 { usize::MAX } else { args.limit } };
    let view = View { roles: args.roles.resolve(), window, ..View::default() };
    let conversation = recall::ask(app, &args.filter.resolve(app), |history| history.show(&args.id, &view))?;
    match args.format {
        MessageFormat::Text => write_text(app, &conversation, args.full),
        MessageFormat::Json => recall::write_json(&conversation),
    }?;
    Ok(recall::conclude(&conversation.gaps, conversation.total == 0, ExitCode::SUCCESS))
}

fn write_text(app: &App, conversation: &Conversation, full: bool) -> io::Result<()> {
    let Conversation { agent, session, project, total, messages, .. } = conversation;
    let (mut out, columns) = (terminal::styled(), terminal::width() - 2);
    let host = Host::by_id(agent).map_or(*agent, |host| host.name);
    writeln!(out, "{}", paint(STRONG, format!("{host} session {}", printable(session))))?;
    let part = if messages.len() < *total { format!("{} of ", words::number(messages.len())) } else { String::new() };
    let place =
        if project.is_empty() { String::new() } else { format!(" in {}", app.dirs.shorten(Path::new(&**project))) };
    writeln!(out, "{}", paint(QUIET, format!("{part}{}{}", words::count(total, "message"), printable(&place))))?;
    for said in messages {
        writeln!(out, "\n{}  {}", recall::speaker(&said.message), paint(QUIET, recall::minute(said.message.time)))?;
        let shown = if full { None } else { lines_shown(said) };
        let mut lines = said.text.trim_end().lines();
        for line in lines.by_ref().take(shown.unwrap_or(usize::MAX)) {
            let line = printable(&line.replace('\t', "    ")).into_owned();
            let pieces = if shown.is_some() { vec![clip(&line, columns)] } else { wrap(&line, columns) };
            // The rule keeps a session's text from passing for another speaker's.
            pieces.iter().try_for_each(|piece| writeln!(out, "{} {piece}", paint(QUIET, "│")))?;
        }
        match lines.count() {
            0 => {}
            rest => writeln!(out, "{}", paint(QUIET, format!("└ {}; see --full", words::count(rest, "more line"))))?,
        }
    }
    out.flush()
}

/// None for what was said in the conversation itself, which is always printed whole.
fn lines_shown(Said { message, .. }: &Said) -> Option<usize> {
    match message.role {
        Speaker::System => Some(2),
        Speaker::Tool => Some(12),
        Speaker::Assistant if message.thinking || message.tool.is_some() => Some(12),
        Speaker::User | Speaker::Assistant => None,
    }
}
