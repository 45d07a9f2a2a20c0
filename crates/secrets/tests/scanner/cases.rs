//! The model-written cases in `tests/data`.

use std::ops::Range;

use chaperon_secrets::{Scanner, Secret, samples};
use fastrand::Rng;

use crate::encodings::ESCAPES;

pub const LEAKS: &str = include_str!("../data/leaks.txt");
pub const HARMLESS: &str = include_str!("../data/harmless.txt");

/// Each case is filled in this often.
const DRAWS: usize = 20;

pub fn lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with("# "))
}

/// The text of a case, and where its secrets are.
pub fn fill(case: &str, rng: &mut Rng) -> (String, Vec<Range<usize>>) {
    let (mut text, mut secrets) = (String::new(), Vec::new());
    for part in case.replace('⏎', "\n").replace('⇥', "\t").split_inclusive(['«', '»', '‹', '›']) {
        let (start, inner) = (text.len(), part.trim_end_matches(['«', '»', '‹', '›']));
        text += &if part.ends_with(['»', '›']) { samples::fill(inner, rng) } else { inner.to_owned() };
        secrets.extend(part.ends_with('»').then_some(start..text.len()));
    }
    (text, secrets)
}

fn confident(text: &str) -> Vec<Secret> {
    Scanner::built_in().find(text.as_bytes()).into_iter().filter(Secret::is_confident).collect()
}

#[test]
fn leaks_are_found_whole_however_they_are_escaped() {
    let mut rng = Rng::with_seed(1);
    let mut wrong = Vec::new();
    for case in lines(LEAKS) {
        let misses = (0..DRAWS).filter_map(|_| {
            let (text, secrets) = fill(case, &mut rng);
            ESCAPES.iter().find_map(|(_, escape)| {
                let escaped = escape(&text);
                let found = confident(&escaped);
                let values = found.iter().map(|secret| &escaped[secret.span.clone()]);
                (!values.eq(secrets.iter().map(|span| &text[span.clone()])))
                    .then(|| format!("{escaped} gave {found:?}"))
            })
        });
        // Now and then a short random value reads like a word, or like a stand-in.
        if let misses @ [first, _, ..] = &Vec::from_iter(misses)[..] {
            wrong.push(format!("{} of {DRAWS}: {first}", misses.len()));
        }
    }
    assert!(wrong.is_empty(), "{} of {} cases:\n{}", wrong.len(), lines(LEAKS).count(), wrong.join("\n"));
}

#[test]
fn harmless_text_raises_no_alarm() {
    let mut rng = Rng::with_seed(2);
    let alarms = lines(HARMLESS).filter_map(|case| {
        let texts = (0..DRAWS).map(|draw| ESCAPES[draw % ESCAPES.len()].1(&fill(case, &mut rng).0));
        texts.map(|text| (confident(&text), text)).find(|(found, _)| !found.is_empty())
    });
    let alarms = Vec::from_iter(alarms.map(|(found, text)| format!("{text} gave {found:?}")));
    assert!(alarms.is_empty(), "{} of {} cases:\n{}", alarms.len(), lines(HARMLESS).count(), alarms.join("\n"));
}
