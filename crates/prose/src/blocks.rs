//! Splits text into headings, paragraphs, list items and fenced code.
//!
//! A model reads the source and not the rendered page, so this follows how the lines look and not CommonMark: plain
//! text, YAML and broken Markdown split just as well.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind<'a> {
    Heading(usize),
    Paragraph,
    /// An item of a numbered list.
    Step,
    /// An item of a bulleted list, or a block quote.
    Item,
    Row,
    /// The inside of a fence, with the language that it names.
    Fence(&'a str),
}

#[derive(Clone, Debug)]
pub(crate) struct Block<'a> {
    pub(crate) kind: Kind<'a>,
    pub(crate) span: Range<usize>,
}

/// Longer paragraphs are cut, which bounds the memory for their words.
const LONGEST_BLOCK: usize = 64 << 10;

/// The blocks of `text[span]`.
pub(crate) fn split(text: &str, span: Range<usize>) -> impl Iterator<Item = Block<'_>> {
    let text = &text[..span.end];
    let mut at = span.start;
    std::iter::from_fn(move || {
        let mut line = line_at(text, at)?;
        while line.trim_ascii().is_empty() {
            at += line.len();
            line = line_at(text, at)?;
        }
        let (kind, mut start) = (kind_of(line), at);
        at += line.len();
        if let Kind::Fence(_) = kind {
            let opening = fence_of(line);
            start = at;
            while let Some(line) = line_at(text, at) {
                at += line.len();
                if fence_of(line).starts_with(opening) && kind_of(line) == Kind::Fence("") {
                    return Some(Block { kind, span: start..at - line.len() });
                }
            }
        } else if !matches!(kind, Kind::Heading(_) | Kind::Row) {
            let is_quote = |line: &str| line.trim_ascii_start().starts_with('>');
            while let Some(next) = line_at(text, at).filter(|next| !next.trim_ascii().is_empty())
                && (kind_of(next) == Kind::Paragraph && !is_rule(line) && !is_rule(next)
                    || is_quote(line) && is_quote(next))
                && at - start < LONGEST_BLOCK
            {
                at += next.len();
            }
        }
        Some(Block { kind, span: start..at })
    })
}

fn line_at(text: &str, at: usize) -> Option<&str> {
    let rest = text.get(at..).filter(|rest| !rest.is_empty())?;
    let reach = &rest.as_bytes()[..rest.len().min(LONGEST_BLOCK)];
    let end = match memchr::memchr(b'\n', reach) {
        Some(newline) => newline + 1,
        None if reach.len() == rest.len() => rest.len(),
        None => memchr::memmem::rfind(reach, b". ").map_or(rest.floor_char_boundary(LONGEST_BLOCK), |stop| stop + 2),
    };
    Some(&rest[..end])
}

fn is_rule(line: &str) -> bool {
    line.starts_with("---")
}

/// The run of backquotes or tildes that `line` starts with.
fn fence_of(line: &str) -> &str {
    let line = line.trim_start_matches([' ', '\t', '>']);
    &line[..line.len() - line.trim_start_matches(['`', '~']).len()]
}

fn kind_of(line: &str) -> Kind<'_> {
    let (fence, line) = (fence_of(line), line.trim_ascii());
    if fence.len() >= 3
        && let Some((_, info)) = line.split_once(fence).filter(|(_, info)| !info.contains('`'))
    {
        return Kind::Fence(info.trim_ascii().split([' ', ',', '{', ':']).next().unwrap_or_default());
    }
    let hashes = line.bytes().take_while(|&byte| byte == b'#').count();
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    match &line.as_bytes()[hashes + digits..] {
        [b' ', ..] if hashes > 0 => Kind::Heading(hashes),
        [b'.' | b')', b' ', ..] if digits > 0 => Kind::Step,
        [b'-' | b'*' | b'+', b' ', ..] | [b'>', ..] => Kind::Item,
        [b'|', ..] => Kind::Row,
        _ => Kind::Paragraph,
    }
}
