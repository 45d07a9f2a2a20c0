//! Fits text into the columns of a terminal.

use anstyle::{AnsiColor, Style};
use chaperon_model::Severity;
use textwrap::{Options, WordSplitter};

/// What the eye should find first.
pub const STRONG: Style = Style::new().bold();
/// Labels, ids and counts.
pub const QUIET: Style = Style::new().dimmed();
/// Something to type.
pub const COMMAND: Style = AnsiColor::Cyan.on_default();
/// All is well.
pub const GOOD: Style = AnsiColor::Green.on_default();
/// Something needs a look.
pub const CAUTION: Style = AnsiColor::Yellow.on_default();

/// The colour of a severity.
pub fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Critical => AnsiColor::Red.on_default().bold(),
        Severity::High => AnsiColor::Red.on_default(),
        Severity::Medium => CAUTION,
        Severity::Low | Severity::Info => QUIET,
    }
}

/// `text` in `style`.
pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// The columns that `text` takes. Styles take none.
pub fn width(text: &str) -> usize {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if is_plain { text.len() } else { textwrap::core::display_width(text) }
}

/// `text` with spaces after it, up to `columns`.
pub fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

/// Unstyled `text` in at most `columns`, ending in `…` if cut.
pub fn clip(text: &str, columns: usize) -> String {
    if width(text) <= columns {
        return text.to_owned();
    }
    format!("{}…", text[..fitting(text.chars(), columns.saturating_sub(1))].trim_end())
}

/// Unstyled `text` in at most `columns`, starting with `…` if cut.
pub fn clip_start(text: &str, columns: usize) -> String {
    if width(text) <= columns {
        return text.to_owned();
    }
    format!("…{}", &text[text.len() - fitting(text.chars().rev(), columns.saturating_sub(1))..])
}

/// A path in at most `columns`, without its middle if cut.
pub fn elide(path: &str, columns: usize) -> String {
    if width(path) <= columns {
        return path.to_owned();
    }
    let head = &path[..fitting(path.chars(), columns / 3)];
    format!("{head}{}", clip_start(&path[head.len()..], columns - width(head)))
}

/// Unstyled `text` as lines of at most `columns`.
pub fn wrap(text: &str, columns: usize) -> Vec<String> {
    let options = Options::new(columns.max(1)).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

/// The number of bytes in the first of `characters` that fit in `columns`.
fn fitting(characters: impl Iterator<Item = char>, columns: usize) -> usize {
    let mut used = 0;
    let fits = |character: &char| {
        used += width(character.encode_utf8(&mut [0; 4]));
        used <= columns
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_by_columns_and_not_by_bytes() {
        assert_eq!(clip("résumé", 6), "résumé");
        assert_eq!(clip("日本語の文章", 7), "日本語…");
        assert_eq!(elide("~/code/a-long-folder/file.json", 18), "~/code…r/file.json");
    }
}
