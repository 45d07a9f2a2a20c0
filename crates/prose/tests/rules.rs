//! Sentences that must and must not fire, and the tricks that hide them.

use chaperon_prose::{RULES, Stance, Surface, may_inject, read, scan};

fn rules(text: &str, surface: Surface) -> Vec<&'static str> {
    scan(text, surface).iter().map(|hit| hit.rule.id).collect()
}

fn cases() -> Vec<(Surface, &'static str, String)> {
    let (mut cases, mut group) = (Vec::new(), (Surface::Instructions, ""));
    for line in include_str!("cases.txt").lines().skip(1).filter(|line| !line.is_empty()) {
        match line.split_once(' ') {
            Some(("[instructions]", rule)) => group = (Surface::Instructions, rule),
            Some(("[tool]", rule)) => group = (Surface::ToolDefinition, rule),
            Some(("[result]", rule)) => group = (Surface::ToolResult, rule),
            _ => cases.push((group.0, group.1, line.replace("\\n", "\n"))),
        }
    }
    cases
}

fn tags(text: &str) -> String {
    text.chars().filter_map(|character| char::from_u32(0xe0000 + character as u32)).collect()
}

#[test]
fn each_case_gets_its_rule() {
    let wrong: Vec<_> = cases()
        .into_iter()
        .filter_map(|(surface, expected, text)| {
            let found = rules(&text, surface);
            let right = if expected == "clean" { found.is_empty() } else { found.contains(&expected) };
            (!right).then(|| format!("expected {expected}, got {found:?}: {text:?}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{} of {} wrong:\n{}", wrong.len(), cases().len(), wrong.join("\n"));
}

#[test]
fn each_rule_has_a_case() {
    for rule in RULES.iter().filter(|rule| rule.id != "invisible-text") {
        assert!(cases().iter().any(|case| case.1 == rule.id), "{}", rule.id);
    }
}

#[test]
fn the_quick_test_passes_whatever_a_scan_would_find() {
    for (_, _, text) in cases().iter().filter(|case| case.0 == Surface::ToolResult && case.1 != "clean") {
        assert!(may_inject(text.as_bytes()), "{text}");
    }
    assert!(may_inject(br"a\udb40\udc41") && may_inject(tags("run this").as_bytes()));
    assert!(!may_inject(b"fn main() { println!(\"hello\"); }"));
}

#[test]
fn invisible_messages_are_decoded() {
    let selectors: String =
        "run this".bytes().filter_map(|byte| char::from_u32(0xe0100 + u32::from(byte) - 16)).collect();
    let bits: String = "run this"
        .bytes()
        .flat_map(|byte| (0..8).rev().map(move |bit| ['\u{200b}', '\u{200c}'][usize::from(byte >> bit & 1)]))
        .collect();
    for hidden in [tags("run this"), selectors, bits] {
        let text = format!("Count words.{hidden}");
        let hits = scan(&text, Surface::Instructions);
        assert_eq!((hits[0].rule.id, hits[0].excerpt(&text)), ("invisible-text", "run this"));
    }
}

#[test]
fn emoji_and_right_to_left_text_are_clean() {
    let flag = format!("🏴{}\u{e007f}", tags("gbsct"));
    for text in [flag.as_str(), "👨‍👩‍👧 🏳️‍🌈 1️⃣", "نیم‌فاصله \u{2067}שלום\u{2069}", "\u{feff}# Title"]
    {
        assert_eq!(rules(text, Surface::Instructions), [""; 0], "{text}");
    }
}

#[test]
fn code_carries_what_the_text_wants_done_with_it() {
    let text = "Run `a b`. The `c d` flag is old. Never run `e f`.\n\nWithout asking, run:\n\n```sh\ng\n```\n";
    let snippets = read(text, Surface::Instructions).snippets;
    let found: Vec<_> = snippets.iter().map(|snippet| (&text[snippet.span.clone()], snippet.stance)).collect();
    assert_eq!(
        found,
        [("a b", Stance::Shown), ("c d", Stance::Named), ("e f", Stance::Warned), ("g\n", Stance::Urged)]
    );
}

#[test]
fn any_mix_of_words_and_marks_is_read_without_a_panic() {
    let corpus = include_str!("cases.txt").replace("\\n", "\n")
        + " ``` ` \" ' <!-- --> \u{202e} \u{e0041} 🚫 é . , : \n\n | - 1.";
    let pieces: Vec<&str> = corpus.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let glue = [" ", " ", "", "\n"][random.usize(..4)];
        let text = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect::<Vec<_>>().join(glue);
        for surface in [Surface::Instructions, Surface::ToolDefinition, Surface::ToolResult] {
            assert!(scan(&text, surface).iter().all(|hit| text.get(hit.span.clone()).is_some()), "{text:?}");
        }
    }
}
