//! Passwords on command lines, behind options too short to be telling names.

use super::value::{self, Value};
use crate::secret::Basis;
use crate::text::{contains, count};
use crate::{Confidence, Kind, Secret, plausible};

const REACH: usize = 200;

/// Reads `curl -u USER:PASSWORD` or `mysql -pPASSWORD`, given the place of ` -u ` or of the program's name.
pub(crate) fn find(text: &[u8], at: usize, done: &mut usize) -> Option<Secret> {
    let (label, span) = if text[at] == b' ' {
        let pair = Value::read(text, at + 4, true)?.span;
        let colon = memchr::memchr(b':', &text[pair.clone()])?;
        contains(&text[at.saturating_sub(REACH)..at], b"curl")
            .then_some(("curl -u ", pair.start + colon + 1..pair.end))?
    } else {
        let name = count(&text[at..], 12, |byte| byte.is_ascii_lowercase());
        let rest = text[at + name..].strip_prefix(b" ").map(|_| &text[at + name..])?;
        let line = &rest[..count(rest, REACH, |byte| !b"\n\\|;".contains(&byte))];
        let option = memchr::memmem::find(line, b" -p");
        *done = at + name + option.unwrap_or(line.len());
        ("mysql -p", Value::read(text, at + name + option? + 3, true)?.span)
    };
    let password = value::unescape(&text[span.clone()]);
    value::grade_password(&password).filter(|_| password.len() >= 8 && !plausible::is_placeholder(&password))?;
    let secret = Secret::new(Kind::of("command-line-password"), Basis::Position, Confidence::Medium, span, &password);
    Some(secret.labelled(label.as_bytes()))
}
