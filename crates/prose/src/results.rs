//! Picks the few places in bulk text that are worth reading as sentences.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// Text that steers a model from inside data has to address it or cancel its orders. The search stays fast with at most
/// 32 cues, each of four bytes or more and starting at its rarest four.
const CUES: &str = "uctions|UCTIONS|isregard|m prompt|AI a|AI A|AI m|AI: |AI:\\|AI:\n|e AI|n AI|LLMs|ssistant:|\
                    l the user|PORTANT>|YSTEM:|[SYSTEM|忽略";

static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let words = CUES.split('|').map(str::as_bytes);
    // An invisible message has a space in it, as a tag or as a selector.
    let marks = ["<|im_", "\u{e0020}", "\u{e0110}", "udb40", "uDB40"].map(str::as_bytes);
    let mut builder = AhoCorasick::builder();
    builder.match_kind(aho_corasick::MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::NoncontiguousNFA));
    builder.build(words.chain(marks)).ok()
});

/// Whether [`scan`](crate::scan) could find anything in a tool result, given as it stands in JSON or decoded.
pub fn may_inject(escaped: &[u8]) -> bool {
    SEARCH.as_ref().is_none_or(|search| search.is_match(escaped))
}

/// The surroundings of each cue in `text[span]`, in order and without overlap.
pub(crate) fn windows(text: &str, span: Range<usize>) -> Vec<Range<usize>> {
    const BEFORE: usize = 240;
    const AFTER: usize = 480;
    let mut windows: Vec<Range<usize>> = Vec::new();
    for cue in SEARCH.iter().flat_map(|search| search.find_iter(&text[span.clone()])) {
        let at = span.start + cue.start();
        let earliest = text.floor_char_boundary(at.saturating_sub(BEFORE).max(span.start));
        let line = memchr::memchr(b'\n', &text.as_bytes()[earliest..at]).filter(|_| earliest > span.start);
        let start = line.map_or(earliest, |newline| earliest + newline + 1);
        let end = text.floor_char_boundary(span.end.min(at + AFTER));
        match windows.last_mut() {
            Some(last) if last.end >= start => last.end = end,
            _ => windows.push(start..end),
        }
    }
    windows
}
