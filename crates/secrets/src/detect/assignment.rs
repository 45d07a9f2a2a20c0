//! Secrets that follow a telling name: in env files, JSON, YAML, TOML, XML, code, headers, options and prose.

use std::ops::Range;

use super::name::{self, Role};
use super::token::is_uuid;
use super::value::{self, Value};
use crate::plausible::{self, Variety};
use crate::secret::Basis;
use crate::text::{character, contains, count, count_back, is_listed, skip, starts_with, word_start, words};
use crate::{Confidence, Kind, Secret, catalog, decode, format};

const MIN_PASSWORD: usize = 8;
const MIN_TOKEN: usize = 16;

/// How keys start that are public by design, and how hashes and names of secrets do.
const PUBLIC_PREFIXES: &str = "pk_ pk. pk- phc_ sb_publishable_ ssh- sha1- sha256 sha384- sha512- arn: projects/ \
    0x age1 $2a$ $2b$ $2y$ $argon2 $6$ $5$ $1$ $y$ $apr1$ pbkdf2 scrypt vault: encrypted: ENC[";

/// How a name is joined to its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// `=`, `:`, and others that can mean nothing else.
    Assigns,
    /// A space, a comma or a bracket, which mostly mean something else.
    Follows,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Reads what follows the name that has a cue at `at`, and sets `done` to how far it read.
#[inline]
pub(crate) fn find(text: &[u8], at: usize, done: &mut usize, found: &mut Vec<Secret>) {
    let end = at + count(&text[at..], 48, is_name_byte);
    *done = end;
    let Some((link, rest)) = link(&text[end..]) else { return };
    let value_start = text.len() - rest.len();
    // Nearly every name is followed by a short word, and this is the cheapest way to tell.
    let opening = character(rest).filter(|(byte, _)| b"\"'`".contains(byte)).map_or(0, |(_, length)| length);
    let first = &rest[opening..];
    if count(first, MIN_PASSWORD, |byte| byte > b' ') < MIN_PASSWORD && scheme(first).is_none() {
        return;
    }
    let start = word_start(text, at - count_back(&text[..at], 64, |byte| is_name_byte(byte) || byte == b'.')).min(at);
    let site = Site { text, before: &text[..start], name: &text[start..end], link };
    if let Some(scheme) = scheme(first) {
        found.extend(site.authorization(&first[..scheme - 1], value_start + opening + scheme));
    } else if link == Link::Assigns && starts_with(&text[at..end], b"cookie") {
        site.cookies(value_start + opening, done, found);
    } else if let Some(value) = Value::read(text, value_start, site.is_shell()) {
        // A long value is not searched for names again, unless it is a list of assignments.
        *done = end.max(value.span.end.saturating_sub(256).min(next_equals(text, &value.span)));
        found.extend(site.judge(&value));
    }
}

fn next_equals(text: &[u8], span: &Range<usize>) -> usize {
    memchr::memchr2(b'=', b':', &text[span.clone()]).map_or(span.end, |at| (span.start + at).saturating_sub(64))
}

/// The length of the authorization scheme at the start of `text`, with its space.
#[inline]
fn scheme(text: &[u8]) -> Option<usize> {
    let length = count(text, 8, |byte| byte.is_ascii_alphabetic());
    (text.get(length) == Some(&b' ') && is_listed("bearer basic token bot apikey key ssws", &text[..length]))
        .then_some(length + 1)
}

/// What joins a name to its value, and the text from the value on.
#[inline]
fn link(after_name: &[u8]) -> Option<(Link, &[u8])> {
    let closed = skip(after_name, b"\"']`*");
    let rest = skip(closed, b" \t");
    let (link, rest) = match rest {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':', b'=', rest @ ..] | [b'=', b'>', rest @ ..] | [b'?', b'=', rest @ ..] => (Link::Assigns, rest),
        // In an env file an empty value is followed by something else.
        [b'=', b' ', ..] if rest.len() == after_name.len() => return None,
        [b'=' | b'>', rest @ ..] => (Link::Assigns, rest),
        [b':', rest @ ..] => (Link::Assigns, after_type(rest).unwrap_or(rest.strip_prefix(b"**").unwrap_or(rest))),
        [b'i', b's', b' ' | b':', rest @ ..] | [b'|', b' ', rest @ ..] => (Link::Follows, rest),
        _ if let Some(rest) = after_value_key(rest) => (Link::Assigns, rest),
        [b',' | b'(', rest @ ..] => (Link::Follows, Some(skip(rest, b" ")).filter(|rest| is_quote(rest))?),
        _ if rest.len() < closed.len() => (Link::Follows, rest),
        _ => return None,
    };
    Some((link, skip(rest, b" \t")))
}

fn is_quote(text: &[u8]) -> bool {
    matches!(character(text), Some((b'"' | b'\'', _)))
}

/// Skips the type in `name: str = "value"`.
fn after_type(rest: &[u8]) -> Option<&[u8]> {
    let rest = rest.strip_prefix(b" ")?;
    let rest = rest.strip_prefix(b"&'static ").unwrap_or(rest);
    rest[count(rest, 12, |byte| byte.is_ascii_alphabetic() || byte == b'&')..].strip_prefix(b" = ")
}

/// Skips to the value in `name: NAME`, `value: VALUE`, as Kubernetes, ECS and .NET list their settings.
fn after_value_key(rest: &[u8]) -> Option<&[u8]> {
    let rest = skip(rest, b",\r\n \"");
    let rest = starts_with(rest, b"value").then(|| skip(&rest[5..], b"\""))?;
    rest.strip_prefix(b":").or(rest.strip_prefix(b"="))
}

/// A name and its surroundings.
struct Site<'a> {
    text: &'a [u8],
    before: &'a [u8],
    name: &'a [u8],
    link: Link,
}

impl Site<'_> {
    fn is_option(&self) -> bool {
        self.name.starts_with(b"--")
    }

    fn is_shell(&self) -> bool {
        let is_listed_setting = matches!(self.before.last(), Some(b';' | b'&' | b'?' | b'(' | b','));
        let is_tight = self.text.get(self.before.len() + self.name.len()) == Some(&b'=');
        self.is_option() || is_tight && name::is_shouted(self.name) && !is_listed_setting
    }

    fn secret(&self, id: &str, basis: Basis, confidence: Confidence, span: Range<usize>, value: &[u8]) -> Secret {
        Secret::new(Kind::of(id), basis, confidence, span, value).labelled(&[self.name, b"="].concat())
    }

    fn judge(&self, found: &Value) -> Option<Secret> {
        let raw = &self.text[found.span.clone()];
        let variety = Variety::of(raw);
        let is_varied = variety.digit || variety.symbol || variety.lower && variety.upper && raw.len() >= MIN_TOKEN;
        if raw.len() < MIN_PASSWORD || !is_varied || !found.quoted && !self.is_shell() && is_code(raw) {
            return None;
        }
        let role = name::role(self.name)?;
        let value = value::unescape(raw);
        if role != Role::Password && (value.len() < MIN_TOKEN || !plausible::is_random(&value)) {
            return None;
        }
        // A JWT is judged by its claims alone.
        let is_jwt = value.starts_with(b"eyJ") && value.contains(&b'.');
        if is_jwt || words(PUBLIC_PREFIXES).any(|prefix| value.starts_with(prefix)) || plausible::is_placeholder(&value)
        {
            return None;
        }
        let span = found.span.clone();
        if let Some(kind) = self.vendor(&value) {
            return Some(self.secret(kind.id(), Basis::Vendor, Confidence::High, span, &value));
        }
        let (id, confidence) = match role {
            Role::Password => ("generic-password", self.grade_password(&value, found.quoted)?),
            _ if !value.iter().all(|byte| byte.is_ascii_graphic() && !b"{}\\\"".contains(byte)) => return None,
            Role::Authorization => ("authorization-header", Confidence::Medium),
            Role::Signature if self.is_shared_access_signature() => ("azure-sas-token", Confidence::High),
            Role::Ambiguous if self.name == b"auth" && basic_password(&value).is_some() => {
                ("registry-auth", Confidence::High)
            }
            Role::Credential | Role::Ambiguous | Role::Key => ("generic-secret", self.grade_token(role, &value)?),
            Role::Signature | Role::Cookie => return None,
        };
        Some(self.secret(id, Basis::Name, confidence, span, &value))
    }

    /// The kind whose vendor the name mentions, and whose shape the value has.
    fn vendor(&self, value: &[u8]) -> Option<&'static Kind> {
        let mentions = name::mentions(self.name);
        let has_shape =
            |kind: &Kind| kind.values.get().lines().any(|shape| format::match_start(shape, value) == Some(value.len()));
        let is_drawn = value.len() >= MIN_TOKEN && plausible::is_random(value);
        catalog::names().find(|(vendor, kind)| is_drawn && mentions(vendor) && has_shape(kind)).map(|(_, kind)| kind)
    }

    fn grade_password(&self, password: &[u8], quoted: bool) -> Option<Confidence> {
        let grade = value::grade_password(password).filter(|_| password.len() <= 128 && !is_uuid(password))?;
        let is_setting = self.is_option() || self.link == Link::Assigns && name::is_shouted(self.name);
        let is_name_like = plausible::wordiness(password) >= 60 && password.iter().any(|byte| b"_./".contains(byte));
        match grade {
            _ if is_name_like && !Variety::of(password).symbol => None,
            Confidence::Low if is_setting && (quoted || self.is_shell()) => Some(Confidence::Medium),
            Confidence::Low if !quoted || self.link == Link::Follows => None,
            _ => Some(grade),
        }
    }

    fn grade_token(&self, role: Role, value: &[u8]) -> Option<Confidence> {
        let is_hex = value.iter().all(u8::is_ascii_hexdigit) || is_uuid(value);
        let is_setting = self.is_option() || self.is_shell();
        match role {
            _ if !value.iter().any(u8::is_ascii_digit) && value.len() < 20 => None,
            Role::Key if self.is_shell() && !self.is_option() && !is_hex => Some(Confidence::Medium),
            Role::Key => is_setting.then_some(Confidence::Low),
            Role::Ambiguous if is_hex && !is_setting => (self.link == Link::Assigns).then_some(Confidence::Low),
            _ => Some(Confidence::Medium),
        }
    }

    fn is_shared_access_signature(&self) -> bool {
        let query = &self.before[self.before.len().saturating_sub(300)..];
        contains(query, b"sv=20") || contains(query, b"SharedAccessSignature")
    }

    /// Reads the credentials at `at`, which follow `scheme`.
    fn authorization(&self, scheme: &[u8], at: usize) -> Option<Secret> {
        let span = Value::read(self.text, at, false)?.span;
        let value = &self.text[span.clone()];
        name::role(self.name)
            .filter(|_| self.link == Link::Assigns || self.name.eq_ignore_ascii_case(b"authorization"))?;
        let confidence = if scheme.eq_ignore_ascii_case(b"basic") {
            basic_password(value)?
        } else {
            let is_drawn = value.len() >= MIN_TOKEN && !is_code(value) && plausible::is_random(value);
            let is_public = value.starts_with(b"eyJ") || words(PUBLIC_PREFIXES).any(|prefix| value.starts_with(prefix));
            (is_drawn && !is_public && !plausible::is_placeholder(value)).then_some(Confidence::Medium)?
        };
        let secret = Secret::new(Kind::of("authorization-header"), Basis::Position, confidence, span, value);
        Some(secret.labelled(&[self.name, b": ", scheme, b" "].concat()))
    }

    /// Reads the session cookies of a `Cookie` or `Set-Cookie` header whose value starts at `at`.
    fn cookies(&self, mut at: usize, done: &mut usize, found: &mut Vec<Secret>) {
        loop {
            let name = &self.text[at..at + count(&self.text[at..], 64, |byte| is_name_byte(byte) || byte == b'.')];
            let is_pair = self.text.get(at + name.len()) == Some(&b'=');
            let Some(Value { span, .. }) =
                is_pair.then(|| Value::read(self.text, at + name.len() + 1, false)).flatten()
            else {
                return;
            };
            let value = &self.text[span.clone()];
            let is_session = words("sess sid auth token").any(|word| contains(name, word)) && !contains(name, b"srf");
            if is_session && value.len() >= 20 && plausible::is_random(value) && !plausible::is_placeholder(value) {
                let secret =
                    Secret::new(Kind::of("session-cookie"), Basis::Position, Confidence::Medium, span.clone(), value);
                found.push(secret.labelled(&[b"Cookie: ", name, b"="].concat()));
            }
            *done = span.end;
            let Some(rest) = self.text[span.end..].strip_prefix(b";") else { return };
            at = self.text.len() - skip(rest, b" ").len();
        }
    }
}

/// Whether an unquoted value is an expression.
fn is_code(value: &[u8]) -> bool {
    value.iter().any(|byte| b"([{".contains(byte))
        || value.array_windows().any(|pair| pair == b"::" || pair == b"->")
        || value.iter().any(|byte| b"._".contains(byte)) && plausible::wordiness(value) >= 45
}

/// How real the password looks in the base64 of `user:password`.
fn basic_password(encoded: &[u8]) -> Option<Confidence> {
    let pair = decode::base64(encoded).filter(|pair| pair.iter().all(u8::is_ascii_graphic))?;
    let (user, password) = pair.split_at(memchr::memchr(b':', &pair)?);
    // Some services take their key as the user, with no password.
    let password = if password.len() <= 2 { user } else { &password[1..] };
    value::grade_password(password).filter(|_| password.len() >= MIN_PASSWORD && !plausible::is_placeholder(password))
}
