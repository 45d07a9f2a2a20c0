//! Credentials that were never issued, for tests and the demo.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use fastrand::Rng;

use crate::Kind;
use crate::catalog::Check;
use crate::detect::checksum;
use crate::format::{self, Field, Piece};

/// Text in which the scanner finds a secret of this rule: a bare token, or a value with the context that it needs.
///
/// # Panics
/// If there is no such built-in rule.
pub fn generate(rule_id: &str, rng: &mut Rng) -> String {
    every_form(Kind::find(rule_id).unwrap_or_else(|| panic!("no secret rule `{rule_id}`")), rng).swap_remove(0)
}

/// One sample of each form that `kind` has.
pub fn every_form(kind: &Kind, rng: &mut Rng) -> Vec<String> {
    if kind.check == Some(Check::Jwt) {
        return vec![jwt(kind.example.get(), rng)];
    }
    let mut forms: Vec<_> = kind.formats.get().lines().map(|format| token(kind, format, rng)).collect();
    for name in kind.names() {
        let name = name.to_ascii_uppercase();
        forms.extend(kind.values.get().lines().map(|shape| format!("{name}_API_KEY={}", fill(shape, rng))));
    }
    let example = Some(kind.example.get()).filter(|example| !example.is_empty());
    example.map(|example| encode_marked(&fill(example, rng))).into_iter().chain(forms).collect()
}

/// Text that resembles `kind` and is not: each form typed by rote, and its shortest format cut short.
pub fn look_alikes(kind: &Kind, rng: &mut Rng) -> Vec<String> {
    let name = kind.names().next().unwrap_or_default().to_ascii_uppercase();
    let named = kind.values.get().lines().map(|shape| format!("{name}_API_KEY={shape}"));
    let forms = kind.formats.get().lines().chain(Some(kind.example.get())).map(str::to_owned).chain(named);
    let mut texts = Vec::new();
    for form in forms {
        texts.push(fill_with(&form, |alphabet, field| alphabet[alphabet.len() - 1..].repeat(field.min)));
        texts.push(fill_with(&form, |alphabet, field| alphabet.iter().copied().cycle().take(field.min).collect()));
    }
    let cut_short = |format| fill_with(format, |alphabet, field| draw(alphabet, field.min / 2, rng));
    texts.extend(kind.formats.get().lines().map(cut_short).min_by_key(String::len));
    texts
}

/// Fills the fields of a format, such as `{hex:32}`, at random.
pub fn fill(format: &str, rng: &mut Rng) -> String {
    fill_with(format, |alphabet, field| draw(alphabet, rng.usize(field.min..=field.max.min(field.min + 16)), rng))
}

fn fill_with(format: &str, mut characters: impl FnMut(&[char], Field<'_>) -> Vec<char>) -> String {
    let mut text = String::new();
    for piece in format::pieces(format) {
        match piece {
            Piece::Literal(literal) => text.push_str(literal),
            Piece::Field(field) => {
                let alphabet = Vec::from_iter((0..128).filter(|&byte| field.has_in_alphabet(byte)).map(char::from));
                text.extend(characters(&alphabet, field));
            }
        }
    }
    text
}

fn draw(alphabet: &[char], length: usize, rng: &mut Rng) -> Vec<char> {
    (0..length).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()
}

/// Replaces `base64(TEXT)` by the base64 of the text.
fn encode_marked(example: &str) -> String {
    let parts = example.split_once("base64(").and_then(|(before, rest)| Some((before, rest.split_once(')')?)));
    parts.map_or(example.to_owned(), |(before, (text, after))| format!("{before}{}{after}", STANDARD.encode(text)))
}

fn token(kind: &Kind, format: &str, rng: &mut Rng) -> String {
    let mut token = fill(format, rng).into_bytes();
    let prefix = format.find('{').unwrap_or(0);
    if kind.check == Some(Check::Bech32) {
        token[prefix..].fill_with(|| checksum::BECH32[rng.usize(..32)]);
    }
    if let Some(sum) = kind.check.and_then(|check| checksum::expected(check, &token, prefix)) {
        token.splice(token.len() - sum.len().., sum);
    }
    String::from_utf8_lossy_owned(token)
}

/// A JSON Web Token with these members, which are a format, and a random signature.
pub fn jwt(claims: &str, rng: &mut Rng) -> String {
    let parts = [r#"{"alg":"HS256","typ":"JWT"}"#.to_owned(), format!("{{{}}}", fill(claims, rng))];
    let [header, payload] = parts.map(|part| URL_SAFE_NO_PAD.encode(part));
    format!("{header}.{payload}.{}", fill("{url:42}A", rng))
}
