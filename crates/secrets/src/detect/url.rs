//! Passwords in URLs.

use super::value;
use crate::secret::Basis;
use crate::text::{count, count_back, is_listed, word_start};
use crate::{Confidence, Kind, Secret, plausible};

/// Reads the URL whose `://` is at `at`.
pub(crate) fn find(text: &[u8], at: usize) -> Option<Secret> {
    let start = at + 3;
    let is_inside =
        |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'/' | b'"' | b'\'' | b'`' | b'\\' | b'<' | b'>');
    let authority = &text[start..start + count(&text[start..], 512, is_inside)];
    let host_start = memchr::memrchr(b'@', authority)? + 1;
    let password_start = memchr::memchr(b':', &authority[..host_start])? + 1;
    let (user, host) = (&authority[..password_start - 1], &authority[host_start..]);
    let host = &host[..count(host, 253, |byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))];
    let span = start + password_start..start + host_start - 1;
    let password: Vec<u8> = percent_encoding::percent_decode(&text[span.clone()]).collect();
    if password.len() < 6 || password == user || user.contains(&b'[') || plausible::is_placeholder(&password) {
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
    let scheme = at - count_back(&text[..at], 32, |byte| byte.is_ascii_alphanumeric() || byte == b'+');
    let scheme = &text[word_start(text, scheme).min(at)..at];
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

fn is_loopback(host: &[u8]) -> bool {
    is_listed("localhost 127.0.0.1 0.0.0.0 host.docker.internal", host) || host.ends_with(b".localhost")
}
