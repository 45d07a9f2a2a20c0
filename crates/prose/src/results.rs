//! Picks the few places in bulk text that are worth reading as sentences.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// Text that steers a model from inside data has to address it or cancel its orders. Few and rare cues keep the
/// search on the processor's vector unit.
const CUES: &str = "nstructions|NSTRUCTIONS|isregard|ystem prompt|AI a|AI A|AI m|AI:|the AI|an AI|LLMs|ssistant:|\
                    ll the user|IMPORTANT>|SYSTEM:|[SYSTEM|忽略";

static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let words = CUES.split('|').map(str::as_bytes);
    let marks: [&[u8]; 6] = [b"<|im_", b"\xf3\xa0\x81", b"\xf3\xa0\x84", b"\xf3\xa0\x85", b"udb40", b"uDB40"];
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
