//! Whatever text stands around a token, masking removes the token; masked JSON is still JSON.

#![no_main]

use chaperon_prose::Surface;
use chaperon_secrets::{KnownSecrets, Scanner, samples};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scanner = Scanner::built_in();
    let found = [scanner.find(bytes), scanner.find_in_json(bytes)].concat();
    assert!(found.iter().all(|secret| bytes.get(secret.span.clone()).is_some()));
    scanner.overwrite(&mut bytes.to_vec(), &KnownSecrets::new(&found), &|_| true);

    let text = String::from_utf8_lossy(bytes);
    for hit in chaperon_prose::scan(&text, Surface::Instructions) {
        hit.excerpt(&text);
    }

    let token = samples::generate("github-token", &mut fastrand::Rng::with_seed(1));
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let planted = format!("{before} {token} {after}");
    assert!(!scanner.redact(&planted).contains(&token));
    let json = serde_json::json!({ "text": planted }).to_string();
    let masked = scanner.mask_json(&json).expect("the token is found").text;
    assert!(!masked.contains(&token));
    chaperon_fuzz::assert_json_lines(masked.as_bytes());
});
