//! Credentials in HTTP headers: behind an authorization scheme, and in cookies.

use super::value::{self, Value};
use crate::secret::Basis;
use crate::text::{contains, count, is_listed, skip, words};
use crate::{Confidence, Kind, Secret, decode, plausible};

/// The length of the authorization scheme at the start of `text`, with its space.
#[inline]
pub(super) fn scheme(text: &[u8]) -> Option<usize> {
    let length = count(text, 8, |byte| byte.is_ascii_alphabetic());
    let is_followed = text.get(length) == Some(&b' ') && value::has_long_word(&text[length + 1..]);
    (is_followed && is_listed("bearer basic token bot apikey key ssws", &text[..length])).then_some(length + 1)
}

/// Reads the credentials at `at`, which follow `scheme` in the header `name`.
pub(super) fn authorization(text: &[u8], name: &[u8], scheme: &[u8], at: usize) -> Option<Secret> {
    let span = Value::read(text, at, false)?.span;
    let value = &text[span.clone()];
    let confidence = if scheme.eq_ignore_ascii_case(b"basic") {
        basic_password(value)?
    } else {
        let is_drawn = !value::is_code(value) && value::is_drawn(value);
        (is_drawn && !value::is_public(value) && !plausible::is_placeholder(value)).then_some(Confidence::Medium)?
    };
    let secret = Secret::new(Kind::of("authorization-header"), Basis::Position, confidence, span, value);
    Some(secret.labelled(&[name, b": ", scheme, b" "].concat()))
}

/// How real the password looks in the base64 of `user:password`.
pub(super) fn basic_password(encoded: &[u8]) -> Option<Confidence> {
    let pair = decode::base64(encoded).filter(|pair| pair.iter().all(u8::is_ascii_graphic))?;
    let (user, password) = pair.split_at(memchr::memchr(b':', &pair)?);
    // Some services take their key as the user, with no password.
    let password = if password.len() <= 2 { user } else { &password[1..] };
    value::grade_password(password)
        .filter(|_| password.len() >= value::MIN_PASSWORD && !plausible::is_placeholder(password))
}

/// Reads the session cookies of a `Cookie` or `Set-Cookie` header whose value starts at `at`.
pub(super) fn cookies(text: &[u8], mut at: usize, done: &mut usize, found: &mut Vec<Secret>) {
    loop {
        let length = count(&text[at..], 64, |byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        let name = &text[at..at + length];
        let is_pair = text.get(at + length) == Some(&b'=');
        let Some(Value { span, .. }) = is_pair.then(|| Value::read(text, at + length + 1, false)).flatten() else {
            return;
        };
        let value = &text[span.clone()];
        let is_session = words("sess sid auth token").any(|word| contains(name, word)) && !contains(name, b"srf");
        if is_session && value.len() >= 20 && plausible::is_random(value) && !plausible::is_placeholder(value) {
            let kind = Kind::of("session-cookie");
            let secret = Secret::new(kind, Basis::Position, Confidence::Medium, span.clone(), value);
            found.push(secret.labelled(&[b"Cookie: ", name, b"="].concat()));
        }
        *done = span.end;
        let Some(rest) = text[span.end..].strip_prefix(b";") else { return };
        at = text.len() - skip(rest, b" ").len();
    }
}
