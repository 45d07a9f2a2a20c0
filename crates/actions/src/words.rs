//! Word lists and small text tests. A list is one string, so that it costs no relocations at start-up.

/// Whether the blank-separated `list` holds `word`.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item == word)
}

/// Whether some glob of the blank-separated `list` matches `word`, in any letter case.
pub(crate) fn fits_any(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|pattern| fits(pattern, word))
}

/// Whether `text` matches a glob in which `*` is any run of bytes and `?` any one, in any letter case.
///
/// Glob libraries compile their pattern into an allocation, which would cost more than the whole look-up.
pub(crate) fn fits(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    // Most patterns that start with a star are ruled out by their end.
    if pattern.last().zip(text.last()).is_some_and(|(a, b)| !matches!(a, b'*' | b'?') && !a.eq_ignore_ascii_case(b)) {
        return false;
    }
    let (mut in_pattern, mut in_text, mut retry) = (0, 0, None);
    while in_text < text.len() {
        match pattern.get(in_pattern) {
            Some(b'*') => {
                in_pattern += 1;
                retry = Some((in_pattern, in_text));
            }
            Some(byte) if *byte == b'?' || byte.eq_ignore_ascii_case(&text[in_text]) => {
                in_pattern += 1;
                in_text += 1;
            }
            _ => {
                let Some((after_star, from)) = retry else { return false };
                (in_pattern, in_text, retry) = (after_star, from + 1, Some((after_star, from + 1)));
            }
        }
    }
    pattern[in_pattern..].iter().all(|&byte| byte == b'*')
}

/// Whether `text` contains some item of the blank-separated, lower-case `list`, in any letter case.
pub(crate) fn mentions(text: &str, list: &str) -> bool {
    let text = text.to_ascii_lowercase();
    list.split_ascii_whitespace().any(|item| text.contains(item))
}

/// The words of a name such as `GITHUB_TOKEN`, `deleteRepo` or `gh auth token`, in lower case.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut follows_lower = false;
    for character in name.chars() {
        if follows_lower && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        follows_lower = character.is_ascii_lowercase();
        spaced.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_ascii_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn globs_agree_with_the_library(pattern in "[abA*?]{0,6}", text in "[abB]{0,8}") {
            let expected = wildmatch::WildMatch::new_case_insensitive(&pattern).matches(&text);
            prop_assert_eq!(fits(&pattern, &text), expected);
        }
    }
}
