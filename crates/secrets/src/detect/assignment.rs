//! Secrets that follow a telling name: in env files, JSON, YAML, TOML, XML, code, headers, options and prose.

use std::ops::Range;

use super::link::{self, Link};
use super::name::{self, Role};
use super::token::is_uuid;
use super::value::{self, MIN_PASSWORD, Value};
use super::{command, header};
use crate::format::{self, Piece};
use crate::plausible::{self, Variety};
use crate::secret::Basis;
use crate::text::{ByteSet, character, contains, count, count_back, word_start};
use crate::{Confidence, Kind, Secret, catalog};

/// The only password with spaces that can be told from a sentence.
const APP_PASSWORD: &str = "{letter:4} {letter:4} {letter:4} {letter:4}";

static NAME: ByteSet = ByteSet::of(b"0-9a-zA-Z_-");
static DOTTED_NAME: ByteSet = ByteSet::of(b"0-9a-zA-Z_.-");

/// How far names and values have been read.
#[derive(Default)]
pub(crate) struct Progress {
    /// No name before this is read again.
    pub(crate) done: usize,
    value_end: usize,
    nested: usize,
}

impl Progress {
    /// A value may be a list of assignments. Each of those reads to its end again, so only this many are followed.
    const MAX_NESTED: usize = 8;

    fn note(&mut self, value: &Range<usize>) {
        if value.start >= self.value_end {
            (self.value_end, self.nested) = (value.end, 0);
        } else if value.end >= self.value_end {
            self.nested += 1;
        }
        if self.nested >= Self::MAX_NESTED {
            self.done = self.done.max(value.end);
        }
    }
}

/// Reads what follows the name that has a cue at `at`.
#[inline]
pub(crate) fn find(text: &[u8], at: usize, progress: &mut Progress, found: &mut Vec<Secret>) {
    let end = at + count(&text[at..], 48, |byte| NAME.has(byte));
    progress.done = end;
    // Every record that a model wrote counts its `input_tokens` and the like.
    if text[..end].ends_with(b"okens") {
        return;
    }
    if &text[at..end] == b"password-stdin" {
        return found.extend(command::piped_password(text, at));
    }
    let Some((link, rest)) = link::read(&text[end..]) else { return };
    let opening = character(rest).filter(|(byte, _)| b"\"'`".contains(byte)).map_or(0, |(_, length)| length);
    let (value_start, first) = (text.len() - rest.len(), &rest[opening..]);
    let inside = value_start + opening;
    let site = || Site::new(text, at..end, link);
    // Nearly every name is followed by a short word, and this is the cheapest way to tell.
    if !value::has_long_word(first) {
        if let Some(length) = header::scheme(first) {
            found.extend(site().authorization(&first[..length - 1], inside + length));
        } else if link == Link::Assigns && [4, 9, 14].iter().all(|&gap| first.get(gap) == Some(&b' ')) {
            found.extend(site().app_password(inside));
        }
    } else if link == Link::Assigns && text[at..end].eq_ignore_ascii_case(b"cookie") {
        header::cookies(text, inside, &mut progress.done, found);
    } else {
        let site = site();
        let Some(value) = Value::read(text, value_start, site.is_shell()) else { return };
        progress.note(&value.span);
        found.extend(site.judge(&value));
    }
}

/// A name and its surroundings.
struct Site<'a> {
    text: &'a [u8],
    before: &'a [u8],
    name: &'a [u8],
    link: Link,
}

impl<'a> Site<'a> {
    /// `tail` is the name from its cue on.
    fn new(text: &'a [u8], tail: Range<usize>, link: Link) -> Self {
        let head = count_back(&text[..tail.start], 64, |byte| DOTTED_NAME.has(byte));
        let start = word_start(text, tail.start - head).min(tail.start);
        Self { text, before: &text[..start], name: &text[start..tail.end], link }
    }

    fn is_option(&self) -> bool {
        self.name.starts_with(b"--")
    }

    fn is_tight(&self) -> bool {
        self.text.get(self.before.len() + self.name.len()) == Some(&b'=')
    }

    fn is_shell(&self) -> bool {
        let is_listed_setting = matches!(self.before.last(), Some(b';' | b'&' | b'?' | b'(' | b','));
        self.is_option() || self.is_tight() && name::is_shouted(self.name) && !is_listed_setting
    }

    fn is_query_key(&self) -> bool {
        self.name == b"key" && matches!(self.before.last(), Some(b'?' | b'&')) && self.is_tight()
    }

    /// In prose, the word before a name is part of it: "API key", "access token".
    fn role(&self) -> Option<Role> {
        let qualifier = self.before.strip_suffix(b" ").filter(|_| self.name.iter().all(u8::is_ascii_alphabetic));
        let qualifier = qualifier.map_or(&[][..], |before| {
            let start = before.len() - count_back(before, 16, |byte| byte.is_ascii_alphabetic());
            &before[word_start(before, start).min(before.len())..]
        });
        // Where nothing is assigned, "pass" is a verb.
        let is_verb = self.link == Link::Follows
            && name::ends_in_word(self.name, "pass")
            && !self.is_option()
            && !name::is_shouted(self.name);
        name::role(self.name, qualifier).filter(|_| !is_verb)
    }

    fn secret(&self, kind: &Kind, basis: Basis, confidence: Confidence, span: Range<usize>, value: &[u8]) -> Secret {
        Secret::new(kind, basis, confidence, span, value).labelled(&[self.name, b"="].concat())
    }

    fn judge(&self, found: &Value) -> Option<Secret> {
        let (span, raw) = (found.span.clone(), &self.text[found.span.clone()]);
        let variety = Variety::of(raw);
        let is_varied = variety.digit || variety.symbol || variety.lower && variety.upper && raw.len() >= 10;
        if raw.len() < MIN_PASSWORD || !is_varied || !found.quoted && !self.is_shell() && value::is_code(raw) {
            return None;
        }
        let role = self.role().filter(|_| !self.is_listed_digest(&span))?;
        let value = value::unescape(raw);
        if role != Role::Password && !value::is_drawn(&value) || plausible::is_placeholder(&value) {
            return None;
        }
        let vendor = self.vendor(&value);
        if value::is_public(&value) && vendor.is_none_or(|(_, basis)| basis != Basis::NamedFormat) {
            return None;
        }
        if let Some((kind, basis)) = vendor {
            return Some(self.secret(kind, basis, Confidence::High, span, &value));
        }
        let (id, confidence) = match role {
            Role::Password => ("generic-password", self.grade_password(&value, found.quoted)?),
            _ if !value.iter().all(|byte| byte.is_ascii_graphic() && !b"{}\\\"".contains(byte)) => return None,
            Role::Authorization => ("authorization-header", Confidence::Medium),
            Role::Signature if self.is_shared_access_signature() => ("azure-sas-token", Confidence::High),
            Role::Ambiguous if self.name == b"auth" && header::basic_password(&value).is_some() => {
                ("registry-auth", Confidence::High)
            }
            Role::Credential | Role::Ambiguous | Role::Key => ("generic-secret", self.grade_token(role, &value)?),
            Role::Signature => return None,
        };
        Some(self.secret(Kind::of(id), Basis::Name, confidence, span, &value))
    }

    /// Whether the value is a hash that starts the next line, as in the output of `git log` or `sha256sum`.
    fn is_listed_digest(&self, span: &Range<usize>) -> bool {
        matches!(self.text[..span.start], [.., b'\n'] | [.., b'\\', b'n'])
            && matches!(span.len(), 40 | 64)
            && self.text[span.clone()].iter().all(u8::is_ascii_hexdigit)
            && self.text.get(span.end) == Some(&b' ')
    }

    /// The kind whose vendor the name mentions, and whose shape the value has.
    fn vendor(&self, value: &[u8]) -> Option<(&'static Kind, Basis)> {
        let mentions = value::is_drawn(value).then(|| name::mentions(self.name))?;
        catalog::names().filter(|(vendor, _)| mentions(vendor)).find_map(|(_, kind)| {
            let shape =
                kind.values.get().lines().find(|shape| format::match_start(shape, value) == Some(value.len()))?;
            let has_prefix = matches!(format::split_first(shape), Some((Piece::Literal(_), _)));
            Some((kind, if has_prefix { Basis::NamedFormat } else { Basis::Vendor }))
        })
    }

    fn grade_password(&self, password: &[u8], quoted: bool) -> Option<Confidence> {
        let grade = value::grade_password(password).filter(|_| password.len() <= 128)?;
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
            Role::Key if (self.is_shell() && !self.is_option() || self.is_query_key()) && !is_hex => {
                Some(Confidence::Medium)
            }
            Role::Key => is_setting.then_some(Confidence::Low),
            Role::Ambiguous if is_hex && !is_setting => (self.link == Link::Assigns).then_some(Confidence::Low),
            _ => Some(Confidence::Medium),
        }
    }

    fn is_shared_access_signature(&self) -> bool {
        let query = &self.before[self.before.len().saturating_sub(300)..];
        contains(query, b"sv=20") || contains(query, b"SharedAccessSignature")
    }

    fn authorization(&self, scheme: &[u8], at: usize) -> Option<Secret> {
        self.role().filter(|_| self.link == Link::Assigns || self.name.eq_ignore_ascii_case(b"authorization"))?;
        header::authorization(self.text, self.name, scheme, at)
    }

    fn app_password(&self, at: usize) -> Option<Secret> {
        let span = at..at + format::match_start(APP_PASSWORD, &self.text[at..])?;
        let letters = Vec::from_iter(self.text[span.clone()].iter().copied().filter(|&byte| byte != b' '));
        let is_whole = character(&self.text[span.end..]).is_none_or(|(next, _)| b"\"'\r\n".contains(&next));
        let is_drawn = plausible::wordiness(&letters) < 70 && !plausible::is_placeholder(&letters);
        let (kind, value) = (Kind::of("generic-password"), &self.text[span.clone()]);
        (is_whole && is_drawn && self.role()? == Role::Password)
            .then(|| self.secret(kind, Basis::Name, Confidence::Medium, span, value))
    }
}
