//! What transcripts do to text.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use chaperon_secrets::{Scanner, samples};
use fastrand::Rng;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

pub type Encoding = (&'static str, fn(&str) -> String);

pub const ESCAPES: [Encoding; 4] = [
    ("plain", str::to_owned),
    ("JSON", in_json),
    ("JSON in JSON", |text| in_json(&in_json(text))),
    ("JSON with CRLF", |text| in_json(&text.replace('\n', "\r\n"))),
];

pub const ENCODINGS: [Encoding; 8] = [
    ("base64", |text| format!("data: {}", STANDARD.encode(text))),
    ("base64 for URLs", |text| format!("/state/{}", URL_SAFE_NO_PAD.encode(text))),
    ("wrapped base64 in JSON", |text| in_json(&wrap(&STANDARD.encode(text), 76))),
    ("base64 twice", |text| STANDARD.encode(STANDARD.encode(text))),
    ("hex", |text| hex::encode(text)),
    ("wrapped hex", |text| wrap(&hex::encode(text), 60)),
    ("percent", |text| format!("?body={}", utf8_percent_encode(text, NON_ALPHANUMERIC))),
    ("JSON as PHP and Go write it", |text| in_json(text).replace('/', "\\/").replace('&', "\\u0026")),
];

pub fn in_json(text: &str) -> String {
    json!({ "text": text, "n": 1 }).to_string()
}

fn wrap(digits: &str, width: usize) -> String {
    digits.as_bytes().chunks(width).map(|line| format!("{}\n", str::from_utf8(line).unwrap())).collect()
}

fn fingerprints(scanner: &Scanner, text: &str) -> Vec<String> {
    scanner.find(text.as_bytes()).iter().map(|secret| scanner.fingerprint(secret)).collect()
}

#[test]
fn a_secret_has_one_fingerprint_in_every_encoding() {
    let (scanner, mut rng) = (Scanner::built_in(), Rng::with_seed(1));
    let mut wrong = Vec::new();
    for kind in chaperon_secrets::Kind::all() {
        let text = format!("# the settings\n{}\nPORT=8080\n", samples::generate(kind.id(), &mut rng));
        let expected = fingerprints(&scanner, &text);
        // A token with percent signs of its own has no one reading in percent-encoding.
        for (name, encode) in ESCAPES.iter().chain(&ENCODINGS).filter(|each| each.0 != "percent" || !text.contains('%'))
        {
            if expected.is_empty() || fingerprints(&scanner, &encode(&text)) != expected {
                wrong.push(format!("{} in {name}", kind.id()));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_private_key_is_the_same_behind_any_line_prefix() {
    let scanner = Scanner::built_in();
    let decorations: [fn(usize, &str) -> String; 7] = [
        |number, line| format!("{number:>6}→{line}\n"),
        |number, line| format!("{number:>6}\t{line}\n"),
        |number, line| format!("deploy/keys/server.pem:{number}:{line}\n"),
        |_, line| format!("+{line}\n"),
        |_, line| format!("    \"{line}\\n\" +\n"),
        |_, line| format!("# {line}\r\n"),
        |_, line| format!("{line} "),
    ];
    for seed in 0..50 {
        let key = samples::generate("private-key", &mut Rng::with_seed(seed));
        for decorate in decorations {
            let text: String = key.lines().zip(98..).map(|(line, number)| decorate(number, line)).collect();
            assert_eq!(fingerprints(&scanner, &in_json(&text)), fingerprints(&scanner, &key), "{text}");
        }
    }
}

#[test]
fn three_encodings_deep_is_the_limit() {
    let token = samples::generate("github-token", &mut Rng::with_seed(1));
    let layers = std::iter::successors(Some(token), |text| Some(STANDARD.encode(text)));
    let found = layers.take(5).map(|text| Scanner::built_in().find(text.as_bytes()).len());
    assert_eq!(Vec::from_iter(found), [1, 1, 1, 1, 0]);
}

#[test]
fn terminal_colours_do_not_hide_a_token() {
    let token = samples::generate("gitlab-token", &mut Rng::with_seed(1));
    for (name, escape) in ESCAPES {
        let text =
            escape(&format!("\x1b[01;31m\x1b[K{token}\x1b[m \x1b[32m{token}\x1b[0m \x1b[2J{token} \x1b[?25h{token}"));
        assert_eq!(Scanner::built_in().find(text.as_bytes()).len(), 4, "{name}");
    }
}
