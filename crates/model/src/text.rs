//! Keeps scanned text from acting on a terminal or hiding from its reader.

use std::borrow::Cow;

/// `text` on one line, with control and invisible characters written as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, is_hidden)
}

/// Like [`printable`], but line breaks and tabs stay.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    escape(text, |character| is_hidden(character) && !matches!(character, '\n' | '\t'))
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 16);
    for character in text.chars() {
        if needs_escape(character) { escaped.extend(character.escape_default()) } else { escaped.push(character) }
    }
    Cow::Owned(escaped)
}

/// The two selectors that choose between an emoji and its text form are left alone.
fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
            | '\u{3164}' | '\u{fe00}'..='\u{fe0d}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_what_a_terminal_would_act_on_or_hide() {
        assert_eq!(printable("é\x1b[2J\n\u{202e}\u{e0041}"), r"é\u{1b}[2J\n\u{202e}\u{e0041}");
        assert_eq!(printable_lines("a\tb\n\r"), "a\tb\n\\r");
    }
}
