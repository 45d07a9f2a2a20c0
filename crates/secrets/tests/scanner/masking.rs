//! Seeded properties of redacting, masking and overwriting.

use chaperon_secrets::{Kind, KnownSecrets, Scanner, samples};
use fastrand::Rng;
use serde_json::Value;

use crate::cases::{self, HARMLESS, LEAKS};
use crate::encodings::{ENCODINGS, ESCAPES, in_json};

/// Some lines that leak, among some that do not.
fn document(rng: &mut Rng) -> String {
    let lines = Vec::from_iter(cases::lines(LEAKS).chain(cases::lines(HARMLESS)));
    let line = |rng: &mut Rng| match rng.bool() {
        true => samples::generate(rng.choice(Kind::all()).unwrap().id(), rng),
        false => cases::fill(rng.choice(&lines).unwrap(), rng).0,
    };
    (0..rng.usize(1..6)).map(|_| line(rng) + "\n").collect()
}

fn encoded_document(rng: &mut Rng) -> String {
    let encodings = Vec::from_iter(ESCAPES.iter().chain(&ENCODINGS));
    rng.choice(encodings).unwrap().1(&document(rng))
}

#[test]
fn redaction_never_leaves_a_secret() {
    let scanner = Scanner::built_in();
    for seed in 0..1500 {
        let text = encoded_document(&mut Rng::with_seed(seed));
        let (found, redacted) = (scanner.find(text.as_bytes()), scanner.redact(&text));
        assert!(KnownSecrets::new(&found).find(redacted.as_bytes()).is_empty(), "seed {seed}: {redacted}");
        for secret in &found {
            let shown = format!("{redacted} {secret:?} {}", scanner.preview(secret));
            assert!(!shown.contains(&text[secret.span.clone()]), "seed {seed}: {shown}");
        }
    }
}

#[test]
fn a_mask_is_never_taken_for_a_secret() {
    let scanner = Scanner::built_in();
    for seed in 0..1000 {
        let text = in_json(&document(&mut Rng::with_seed(seed)));
        assert!(scanner.find(scanner.redact(&text).as_bytes()).is_empty(), "seed {seed}");
        assert!(scanner.mask_json(&text).is_none_or(|masked| scanner.mask_json(&masked.text).is_none()), "seed {seed}");
    }
}

#[test]
fn a_copy_that_overlaps_an_escape_leaves_it_whole() {
    let (scanner, random) = (Scanner::built_in(), samples::fill("{alnum:20}", &mut Rng::with_seed(1)));
    // Each password, and other text that holds it only once that text is written as JSON.
    let starts =
        ["1", "01", "001", "0001", "u0001"].map(|start| (format!("{start}{random}"), format!("\u{1}{random}")));
    let ends = [r"\u", r"\u00"].map(|end| (format!("{random}{end}"), format!("{random}\u{1}")));
    for (password, other) in starts.into_iter().chain(ends) {
        let json = serde_json::json!([format!("DB_PASSWORD='{password}'"), other]).to_string();
        let mut overwritten = json.clone().into_bytes();
        scanner.overwrite(&mut overwritten, &KnownSecrets::new(&scanner.find_in_json(json.as_bytes())), &|_| true);
        for changed in [scanner.mask_json(&json).unwrap().text.into_bytes(), overwritten] {
            let [first, second]: [String; 2] = serde_json::from_slice(&changed).expect(&password);
            assert!(!first.contains(&random) && second.contains('\u{1}'), "{first} {second}");
        }
    }
}

#[test]
fn overwriting_keeps_a_record_whole_and_leaves_nothing_to_find() {
    let scanner = Scanner::built_in();
    for seed in 0..1500 {
        let old = in_json(&encoded_document(&mut Rng::with_seed(seed))).into_bytes();
        let known = KnownSecrets::new(&scanner.find_in_json(&old));
        let mut new = old.clone();
        let secrets = scanner.overwrite(&mut new, &known, &|_| true);
        let shown = String::from_utf8(new.clone()).unwrap();
        assert!(serde_json::from_slice::<Value>(&new).is_ok_and(|record| record["n"] == 1), "seed {seed}: {shown}");
        assert!(scanner.find_in_json(&new).is_empty() && known.find(&new).is_empty(), "seed {seed}: {shown}");
        let is_in_secret = |at: usize| secrets.iter().any(|secret| secret.span.contains(&at));
        assert!((0..old.len()).all(|at| old[at] == new[at] || is_in_secret(at)), "seed {seed}: {shown}");
    }
}

#[test]
fn masked_json_is_still_json_and_only_this_machine_owns_its_masks() {
    let [scanner, other] = [1, 2].map(|key| Scanner::new([], move || [key; 32]));
    for seed in 0..500 {
        let Some(masked) = scanner.mask_json(&in_json(&encoded_document(&mut Rng::with_seed(seed)))) else { continue };
        assert!(serde_json::from_str::<Value>(&masked.text).is_ok(), "seed {seed}: {}", masked.text);
        assert!(scanner.issued_mask_in(&masked.text).is_some() && other.issued_mask_in(&masked.text).is_none());
    }
}

#[test]
fn a_password_is_masked_where_nothing_names_it_too() {
    let password = samples::fill("{alnum:20}", &mut Rng::with_seed(1));
    let redacted = Scanner::built_in().redact(&format!("login failed for {password}\nDB_PASSWORD={password}"));
    assert_eq!(&*redacted, "login failed for [REDACTED:generic-password]\nDB_PASSWORD=[REDACTED:generic-password]");
}

#[test]
fn damaged_text_never_causes_a_panic() {
    let scanner = Scanner::built_in();
    for seed in 0..4000 {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = encoded_document(&mut rng).into_bytes();
        for _ in 0..rng.usize(..12) {
            let at = rng.usize(..=bytes.len());
            let removed = rng.usize(..8).min(bytes.len() - at);
            bytes.splice(at..at + removed, rng.choice(b"\\\"'%:=@/ \n-.{\xc3\0").copied());
        }
        bytes.truncate(rng.usize(..=2 * bytes.len()));
        scanner.redact(&String::from_utf8_lossy(&bytes));
        let known = KnownSecrets::new(&scanner.find(&bytes));
        scanner.overwrite(&mut bytes, &known, &|_| true);
    }
}
