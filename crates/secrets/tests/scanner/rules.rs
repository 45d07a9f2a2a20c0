//! Every built-in rule against examples that are generated from it.

use chaperon_secrets::{Confidence, Kind, Scanner, Secret, Severity, samples};
use fastrand::Rng;

fn find(text: &str) -> Vec<Secret> {
    Scanner::built_in().find(text.as_bytes())
}

#[test]
fn every_form_of_every_kind_is_found_as_that_kind() {
    let mut rng = Rng::with_seed(1);
    let mut wrong = Vec::new();
    for kind in Kind::all() {
        let forms: Vec<_> = (0..5).flat_map(|_| samples::every_form(kind, &mut rng)).collect();
        assert!(!forms.is_empty(), "{} has no example", kind.id());
        for sample in forms {
            let found = find(&format!("then use {sample} for that"));
            if !matches!(&found[..], [only] if &*only.rule == kind.id() && only.severity == kind.severity()) {
                wrong.push(format!("{}: {sample} gave {found:?}", kind.id()));
            }
        }
    }
    assert!(Kind::all().len() >= 300 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_kind_is_found_in_its_look_alikes() {
    let mut rng = Rng::with_seed(2);
    let mut wrong = Vec::new();
    for kind in Kind::all() {
        for text in samples::look_alikes(kind, &mut rng) {
            let found = find(&text);
            if found.iter().any(|secret| &*secret.rule == kind.id()) {
                wrong.push(format!("{text} gave {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_wrong_checksum_lowers_the_confidence_and_hides_nothing() {
    for rule in ["github-token", "npm-token", "atlassian-api-token", "age-secret-key"] {
        let mut token = samples::generate(rule, &mut Rng::with_seed(3));
        assert_eq!(find(&token)[0].confidence, Confidence::High);
        let last = token.pop();
        token.push(if last == Some('2') { '3' } else { '2' });
        assert_eq!(find(&token)[0].confidence, Confidence::Medium, "{rule}");
    }
}

#[test]
fn an_aws_key_id_gives_away_the_secret_beside_it() {
    let mut rng = Rng::with_seed(4);
    let [id, secret] = ["AKIA{base32:16}", "{b64:40}"].map(|format| samples::fill(format, &mut rng));
    let rules = |text: &str| Vec::from_iter(find(text).iter().map(|secret| (secret.rule.to_string(), secret.severity)));
    assert_eq!(rules(&secret), []);
    assert_eq!(rules(&id), [("aws-access-key-id".into(), Severity::Medium)]);
    let pair = [("aws-access-key-id".into(), Severity::High), ("aws-secret-access-key".into(), Severity::Critical)];
    assert_eq!(rules(&format!("connect('{id}', '{secret}')")), pair);
}

#[test]
fn a_jwt_is_judged_by_its_claims() {
    let judge = |claims| find(&samples::jwt(claims, &mut Rng::with_seed(5))).first().map(|secret| secret.severity);
    assert_eq!(judge(r#""sub":"{hex:8}","exp":4100000000"#), Some(Severity::High));
    assert_eq!(judge(r#""sub":"{hex:8}","exp":1500000000"#), Some(Severity::Low));
    assert_eq!(judge(r#""iss":"supabase","role":"anon","exp":4100000000"#), None);
}

#[test]
fn a_token_belongs_to_its_issuer_alone() {
    let token = &find(&samples::generate("github-token", &mut Rng::with_seed(6)))[0];
    assert!(token.belongs_to("API.github.com."));
    assert!(!token.belongs_to("notgithub.com") && !token.belongs_to("github.com.example.com"));
}
