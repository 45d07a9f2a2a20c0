//! Passwords in shell commands and SQL, behind words too short or too common to be telling names.

use std::ops::Range;

use super::value::{self, MIN_PASSWORD, Value};
use crate::secret::Basis;
use crate::text::{contains, count_back, skip, words};
use crate::{Confidence, Kind, Secret, plausible};

/// How far before its option a program is looked for.
const REACH: usize = 200;

/// Reads the value of the option whose leading space is at `at`, if the program takes a password there.
pub(crate) fn option_password(text: &[u8], at: usize, done: &mut usize) -> Option<Secret> {
    let (option, programs) = match &text[at + 1..] {
        [b'-', b'u', b' ', ..] => ("-u ", "curl"),
        [b'-', b'p', b' ', ..] => ("-p ", "sshpass login mongo"),
        [b'-', b'p', ..] => ("-p", "mysql mariadb sshpass"),
        [b'-', b'P', b' ', ..] => ("-P ", "sqlcmd mosquitto ipmitool"),
        [b'-', b'a', b' ', ..] => ("-a ", "redis-cli valkey-cli http"),
        rest if rest.starts_with(b"--user ") => ("--user ", "curl"),
        _ => return None,
    };
    let command = command_before(text, at);
    let program = words(programs).find(|program| contains(command, program))?;
    let mut span = Value::read(text, at + 1 + option.len(), true)?.span;
    *done = span.end;
    if matches!(program, b"curl" | b"http") {
        span.start += memchr::memchr(b':', &text[span.clone()])? + 1;
    }
    judge("command-line-password", text, span, &[program, b" ", option.as_bytes()].concat())
}

/// The start of the command that `at` is in, with the lines that a backslash continues.
fn command_before(text: &[u8], at: usize) -> &[u8] {
    let before = &text[at.saturating_sub(REACH)..at];
    let ends_command = |index: usize| match before[..=index] {
        [.., b'|' | b';'] | [.., b'&', b'&'] => true,
        [.., b' ', b'\\', b'\n'] | [.., b' ', b'\\', b'\\', b'\\', b'n'] => false,
        [.., b'\n'] | [.., b'\\', b'n'] => true,
        _ => false,
    };
    &before[(0..before.len()).rfind(|&index| ends_command(index)).map_or(0, |index| index + 1)..]
}

/// Reads `echo PASSWORD | docker login --password-stdin`, given the place of the option.
pub(super) fn piped_password(text: &[u8], at: usize) -> Option<Secret> {
    let from = at.saturating_sub(REACH);
    let echo = from + memchr::memmem::rfind(&text[from..at], b"echo ")? + "echo ".len();
    let start = if text[echo..].starts_with(b"-n ") { echo + "-n ".len() } else { echo };
    let span = Value::read(text, start, false)?.span;
    skip(&text[span.end..], b"\"' ").starts_with(b"|").then(|| judge("command-line-password", text, span, b"echo "))?
}

/// Reads `IDENTIFIED BY 'PASSWORD'`, given the place of `BY`.
pub(crate) fn sql_password(text: &[u8], at: usize) -> Option<Secret> {
    let before = text[..at].strip_suffix(b" ")?;
    let verb = &before[before.len() - count_back(before, 10, |byte| byte.is_ascii_alphabetic())..];
    let is_password = verb.eq_ignore_ascii_case(b"identified") || contains(verb, b"password");
    let value = is_password.then(|| Value::read(text, at + "BY ".len(), false))??;
    judge("generic-password", text, value.span, b"IDENTIFIED BY ")
}

fn judge(rule: &str, text: &[u8], span: Range<usize>, label: &[u8]) -> Option<Secret> {
    let password = value::unescape(&text[span.clone()]);
    value::grade_password(&password)
        .filter(|_| password.len() >= MIN_PASSWORD && !plausible::is_placeholder(&password))?;
    Some(Secret::new(Kind::of(rule), Basis::Position, Confidence::Medium, span, &password).labelled(label))
}
