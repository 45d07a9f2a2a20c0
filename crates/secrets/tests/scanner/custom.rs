//! Rules that users write.

use std::assert_matches;

use chaperon_secrets::{CustomRule, KnownSecrets, Scanner, Severity, samples};
use fastrand::Rng;
use serde_json::json;

use crate::encodings::{ENCODINGS, ESCAPES};

fn rule(id: &str, pattern: &str, keywords: &[&str]) -> CustomRule {
    serde_json::from_value(json!({ "id": id, "pattern": pattern, "keywords": keywords })).unwrap()
}

#[test]
fn a_rule_sees_through_every_encoding() {
    let value = samples::fill("{lower:20}", &mut Rng::with_seed(1));
    let text = format!("first line of the file\nacme \"{value}\"\nlast line\n");
    for keywords in [&[][..], &["ACME"]] {
        let scanner = Scanner::new([&rule("acme", r#"\bacme "([a-z0-9]{20})""#, keywords)], || [0; 32]);
        let expected = scanner.fingerprint(&scanner.find(text.as_bytes())[0]);
        for (name, encode) in ESCAPES.iter().chain(&ENCODINGS) {
            let mut encoded = encode(&text).into_bytes();
            let found = scanner.find_in_json(&encoded);
            assert_matches!(&found[..], [only] if scanner.fingerprint(only) == expected, "{name}: {found:?}");
            assert_eq!((&*found[0].rule, found[0].severity), ("acme", Severity::High));
            scanner.overwrite(&mut encoded, &KnownSecrets::new([]), &|_| true);
            assert!(scanner.find_in_json(&encoded).is_empty(), "{name}");
        }
    }
}

#[test]
fn a_rule_cannot_hide_a_built_in_finding() {
    let text = format!("see {} here", samples::generate("github-token", &mut Rng::with_seed(2)));
    let harmless = CustomRule { severity: Some(Severity::Info), ..rule("all", ".+", &[]) };
    let found = Scanner::new([&harmless], || None).find(text.as_bytes());
    assert!(found.iter().any(|secret| &*secret.rule == "github-token" && secret.is_confident()));
}

#[test]
fn a_bad_rule_says_what_is_wrong() {
    let cause = |id, pattern| rule(id, pattern, &[]).validate().unwrap_err();
    assert!(cause("acme", "acme_[a-z").contains("unclosed character class"));
    assert!(cause("acme", "(acme)?").contains("matches empty text"));
    assert!(cause("acme", "(a{1000}){1000}").contains("too large"));
    assert!(cause("github-token", "acme").contains("built-in"));
    assert!(cause("two words", "acme").contains("an id is made of"));
}
