//! Output, messages and questions.

use std::io::{self, BufRead, BufWriter, IsTerminal, Write};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use chaperon_model::printable_lines;
use chaperon_secrets::Scanner;

/// Standard output for text with styles, which are dropped unless it is a terminal. Flush it, or errors are lost.
pub fn styled() -> impl Write {
    BufWriter::new(AutoStream::auto(io::stdout().lock()))
}

/// Standard output for JSON, CSV and other bytes that must stay as they are. Flush it, or errors are lost.
pub fn plain() -> impl Write {
    BufWriter::new(io::stdout().lock())
}

/// The number of columns to lay text out in.
pub fn width() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(100, |(width, _)| usize::from(width.0).clamp(40, 120))
}

/// The number of rows that count as one screen.
pub fn height() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(50, |(_, height)| usize::from(height.0).max(24))
}

/// Text from the user's files as one line that is safe to show.
pub fn safe(text: &str) -> String {
    chaperon_model::printable(&Scanner::built_in().redact(text)).into_owned()
}

pub fn error(message: &str) {
    labelled("error", AnsiColor::Red.on_default().bold(), message);
}

pub fn warning(message: &str) {
    labelled("warning", AnsiColor::Yellow.on_default().bold(), message);
}

fn labelled(label: &str, style: Style, message: &str) {
    // With standard error closed there is nobody left to tell.
    writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable_lines(&Scanner::built_in().redact(message)))
        .ok();
}

/// Whether a person is there to answer.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks for one line; none at the end of input.
pub fn ask(question: &str) -> io::Result<Option<String>> {
    write!(io::stderr(), "{question} ")?;
    io::stdin().lock().lines().next().map(|line| Ok(line?.trim().to_owned())).transpose()
}

/// Asks a question whose default answer is no. `yes` is the value of `--yes`, which is needed without a terminal.
pub fn confirm(question: &str, yes: bool) -> anyhow::Result<bool> {
    if yes {
        return Ok(true);
    }
    anyhow::ensure!(
        is_interactive(),
        "nothing was changed, since there is no terminal to ask in; add --yes to go ahead"
    );
    Ok(ask(&format!("{question} [y/N]"))?.is_some_and(|answer| ["y", "yes"].contains(&answer.to_lowercase().as_str())))
}

/// Unstyled `text`, wrapped to the terminal.
pub fn paragraph(text: &str) -> String {
    chaperon_report::layout::wrap(text, width()).join("\n")
}
