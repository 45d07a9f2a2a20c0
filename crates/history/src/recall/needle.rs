//! A query, and a quick test that rules out most of a history without decoding it.
//!
//! Whether a text matches depends on its masked form alone. Otherwise a query such as `REDACTED|ghp_a` would tell,
//! by matching or not, how a secret starts.

use std::ops::Range;

use regex::{Regex, RegexBuilder, bytes};
use regex_syntax::hir::{Hir, HirKind};

use super::Error;

/// A shorter word rules out too little to be worth a pass.
const SHORTEST_CLUE: usize = 2;
const MASK_OPENING: &str = "[REDACTED:";

pub(super) struct Needle {
    regex: Regex,
    /// Is in every match, and is spelt the same in JSON as in the decoded text.
    clue: Option<bytes::Regex>,
}

impl Needle {
    pub(super) fn new(query: &str, is_regex: bool, match_case: bool) -> Result<Self, Error> {
        let invalid = |error| Error::Pattern(format!("not a valid regular expression: {error}"));
        let pattern = if is_regex { query.to_owned() } else { regex::escape(query) };
        let regex = RegexBuilder::new(&pattern).case_insensitive(!match_case).multi_line(true).crlf(true).build();
        let regex = regex.map_err(invalid)?;
        if query.is_empty() {
            return Err(Error::Pattern("the query is empty; give a word to search for".to_owned()));
        }
        // A query for masks finds what is not in the file.
        let words = regex_syntax::parse(&pattern).ok().filter(|_| !query.contains("REDACTED"));
        let words = words.as_ref().and_then(required_words).map(|words| {
            let alternatives = Vec::from_iter(words.iter().map(|word| regex::escape(word))).join("|");
            bytes::RegexBuilder::new(&alternatives).case_insensitive(!match_case).build()
        });
        Ok(Self { regex, clue: words.transpose().map_err(invalid)? })
    }

    /// False only if no text in `raw`, which may be JSON, can match.
    pub(super) fn may_be_in(&self, raw: &[u8]) -> bool {
        self.clue.as_ref().is_none_or(|clue| clue.is_match(raw))
    }

    /// The matches in a masked text.
    pub(super) fn find(&self, masked: &str) -> Vec<Range<usize>> {
        let mut pieces = masked.split(MASK_OPENING);
        let first = pieces.next();
        let mut unmasked = first.into_iter().chain(pieces.map(|piece| piece.split_once(']').map_or(piece, |it| it.1)));
        if !unmasked.any(|piece| self.may_be_in(piece.as_bytes())) {
            return Vec::new();
        }
        self.regex.find_iter(masked).map(|found| found.range()).filter(|span| !span.is_empty()).collect()
    }
}

/// Words of which every match holds one. The longer the shortest of them, the better.
fn required_words(pattern: &Hir) -> Option<Vec<String>> {
    let shortest = |words: &Vec<String>| words.iter().map(String::len).min();
    match pattern.kind() {
        HirKind::Literal(literal) => {
            // JSON writers escape other characters too, such as `/`, `<`, `'`, `+` and `=`.
            let runs = literal.0.split(|byte| !(byte.is_ascii_alphanumeric() || b"_-. ".contains(byte)));
            // The space after the name of a call's argument is not in the file.
            let longest = runs.map(<[u8]>::trim_ascii).max_by_key(|run| run.len());
            longest.filter(|run| run.len() >= SHORTEST_CLUE).map(|run| vec![String::from_utf8_lossy(run).into_owned()])
        }
        HirKind::Capture(group) => required_words(&group.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => required_words(&repetition.sub),
        HirKind::Concat(parts) => parts.iter().filter_map(required_words).max_by_key(shortest),
        HirKind::Alternation(choices) => Some(choices.iter().map(required_words).collect::<Option<Vec<_>>>()?.concat()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn picks_the_most_telling_words() {
        let words = |pattern| required_words(&regex_syntax::parse(pattern).unwrap()).map(|words| words.join("|"));
        assert_eq!(words(r"\w+ failed: (timeout|refusal)s?").as_deref(), Some("timeout|refusal"));
        assert_eq!(words("src/main\\.rs").as_deref(), Some("main.rs"));
        assert_eq!([r"(word)?\d", r"word|\d", "日本"].map(words), [None, None, None]);
    }

    proptest! {
        #[test]
        fn the_quick_test_never_rules_out_a_match(
            pattern in r#"(ab|Ba|é|"| |/|\\\\|\\n|\.|\||\(a\|bb\)|b\*|\(ab\)\?|\(\?i:ab\)){1,5}"#,
            text in "(ab|AB|ba|bb|é|\"| |/|\\\\|\n){0,12}",
            match_case: bool,
        ) {
            let needle = Needle::new(&pattern, true, match_case).unwrap();
            let stored = serde_json::to_string(&text).unwrap().replace('/', r"\/").replace('é', r"\u00e9");
            prop_assert!(!needle.regex.is_match(&text) || needle.may_be_in(stored.as_bytes()));
        }
    }
}
