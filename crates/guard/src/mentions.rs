//! The files that a prompt names with `@`. Claude Code sends them to the model without calling any hook on them.

use std::path::Path;

use chaperon_store::files;

/// The host attaches no file that is larger than a quarter of this.
const FILE_LIMIT: u64 = 1 << 20;

/// What the host attaches for one mention.
pub(crate) struct Attachment<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: String,
}

/// What the host will attach to `prompt`. A file that we cannot read, it cannot read either.
pub(crate) fn attachments<'a>(prompt: &'a str, cwd: &Path, home: &Path) -> impl Iterator<Item = Attachment<'a>> {
    let mut mentions: Vec<_> = mentions(prompt).collect();
    mentions.sort_unstable();
    mentions.dedup();
    mentions.into_iter().filter_map(move |mention| {
        let (name, lines) = mention.split_once('#').unwrap_or((mention, ""));
        let path = name.strip_prefix("~/").map_or_else(|| cwd.join(name), |rest| home.join(rest));
        let text = files::read_text(&path, FILE_LIMIT).ok()??;
        let text = match line_range(lines) {
            Some((first, last)) => text.split_inclusive('\n').take(last).skip(first.saturating_sub(1)).collect(),
            None => text,
        };
        Some(Attachment { name, text })
    })
}

/// `@path` without the punctuation after it, or `@"a path"`, at the start of a word.
fn mentions(prompt: &str) -> impl Iterator<Item = &str> {
    let starts_word = |at: usize| prompt[..at].chars().next_back().is_none_or(|c| c.is_whitespace() || !c.is_ascii());
    prompt.match_indices('@').filter(move |&(at, _)| starts_word(at)).filter_map(|(at, _)| {
        // No path is longer, and without a bound a prompt of nothing but mentions would take quadratic time.
        let rest = &prompt[at + 1..prompt.floor_char_boundary(at + 4096)];
        match rest.strip_prefix('"') {
            Some(quoted) => Some(quoted.split_once('"')?.0),
            None => Some(
                rest.split(char::is_whitespace).next()?.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_'),
            ),
        }
    })
}

/// `L3` or `L3-8`.
fn line_range(text: &str) -> Option<(usize, usize)> {
    let range = text.strip_prefix('L')?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    first.parse().ok().zip(last.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_the_host_takes_for_a_mention() {
        let prompt = "@a see @\"b c.txt\" @d#L2-3 or @é.txt, (@no) me@example.com @.env?";
        assert_eq!(mentions(prompt).collect::<Vec<_>>(), ["a", "b c.txt", "d#L2-3", "é.txt", ".env"]);
    }
}
