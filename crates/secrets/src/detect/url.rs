//! Passwords in URLs, and in other ways to write down a database's address.

use std::ops::Range;

use super::value;
use crate::secret::Basis;
use crate::sieve::is_run_byte;
use crate::text::{ByteSet, count, count_back, is_listed, word_start};
use crate::{Confidence, Kind, Secret, plausible};

/// The longest `user:password@host` that is read.
const MAX_AUTHORITY: usize = 512;

fn is_in_authority(byte: u8) -> bool {
    static AUTHORITY: ByteSet = ByteSet::visible_but(b"/\"'`\\<>");
    AUTHORITY.has(byte)
}

/// Reads the URL whose `://` is at `at`.
pub(crate) fn find(text: &[u8], at: usize) -> Option<Secret> {
    let start = at + "://".len();
    let authority = &text[start..start + count(&text[start..], MAX_AUTHORITY, is_in_authority)];
    let login = start..start + memchr::memrchr(b'@', authority)?;
    let scheme = at - count_back(&text[..at], 32, |byte| byte.is_ascii_alphanumeric() || byte == b'+');
    judge(text, &text[word_start(text, scheme).min(at)..at], login.clone(), &text[login.end + 1..])
}

/// Reads `user:password@tcp(host)`, as Go's MySQL driver takes it, given the place of the `@`.
pub(crate) fn find_in_dsn(text: &[u8], at: usize) -> Option<Secret> {
    let start = at - count_back(&text[..at], MAX_AUTHORITY, is_in_authority);
    judge(text, b"mysql", start..at, text[at..].strip_prefix(b"@tcp(")?)
}

/// Reads `host:5432:database:user:password`, a line of `.pgpass`, given the place of the first colon.
pub(crate) fn find_in_pgpass(text: &[u8], at: usize) -> Option<Secret> {
    let fields = text[at..].strip_prefix(b":5432:")?;
    let fields = &fields[..count(fields, MAX_AUTHORITY, is_in_authority)];
    if memchr::memchr_iter(b':', fields).take(3).count() != 2 {
        return None;
    }
    let start = at + ":5432:".len();
    let login = start + memchr::memchr(b':', fields)? + 1..start + fields.len();
    let host = at - count_back(&text[..at], 253, is_in_host);
    judge(text, b"postgres", login, &text[word_start(text, host).min(at)..at])
}

fn is_in_host(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b".-_".contains(&byte)
}

fn judge(text: &[u8], scheme: &[u8], login: Range<usize>, rest: &[u8]) -> Option<Secret> {
    let host = &rest[..count(rest, 253, is_in_host)];
    let user = &text[login.start..login.start + count(&text[login.clone()], usize::MAX, |byte| byte != b':')];
    let after_user = (login.start + user.len() + 1).min(login.end)..login.end;
    let has_no_password = matches!(&text[after_user.clone()], b"" | b"x" | b"x-oauth-basic");
    let span =
        if has_no_password && is_token(scheme, user) { login.start..login.start + user.len() } else { after_user };
    let password: Vec<u8> = percent_encoding::percent_decode(&text[span.clone()]).collect();
    let is_user_again = password == user && !has_no_password;
    if password.len() < 6 || is_user_again || user.contains(&b'[') || plausible::is_placeholder(&password) {
        return None;
    }
    let confidence = match value::grade_password(&password)? {
        _ if is_loopback(host) && !value::is_generated(&password) => return None,
        _ if is_loopback(host) => Confidence::Low,
        // A name without a dot is a container's, or a stand-in.
        _ if !host.contains(&b'.') && !value::is_generated(&password) => Confidence::Low,
        _ if value::is_generated(&password) => Confidence::High,
        _ => Confidence::Medium,
    };
    let kind = match scheme.split(|&byte| byte == b'+').next()?.to_ascii_lowercase().as_slice() {
        b"postgres" | b"postgresql" => "postgres-url",
        b"mysql" | b"mysql2" | b"mariadb" => "mysql-url",
        b"mongodb" => "mongodb-url",
        b"redis" | b"rediss" => "redis-url",
        b"amqp" | b"amqps" => "amqp-url",
        _ => "url-password",
    };
    let label = [scheme, b"://", "…".as_bytes(), b"@", host].concat();
    Some(Secret::new(Kind::of(kind), Basis::Position, confidence, span, &password).labelled(&label))
}

/// Whether the user of a URL is a token. That of a Sentry DSN, 32 hex digits, is public.
fn is_token(scheme: &[u8], user: &[u8]) -> bool {
    let is_dsn = user.len() == 32 && user.iter().all(u8::is_ascii_hexdigit);
    let is_word = user.len() >= 20 && user.iter().copied().all(is_run_byte);
    scheme.ends_with(b"https") && is_word && !is_dsn && plausible::is_random(user)
}

fn is_loopback(host: &[u8]) -> bool {
    is_listed("localhost 127.0.0.1 0.0.0.0 host.docker.internal", host) || host.ends_with(b".localhost")
}
