//! Replaces secrets: for people to read, for the model to read, and in place.

use std::ops::Range;

use crate::search::Search;
use crate::secret::Basis;
use crate::text::{count, count_back};
use crate::{KnownSecrets, Redacted, Scanner, Secret};

/// Starts `[REDACTED:rule]`, and `[REDACTED:rule#0123456789]`, which is a mask that was issued to a model.
const OPENING: &str = "[REDACTED:";
/// The digits that tell two secrets of one rule apart, and those that prove who issued the mask.
const ID_DIGITS: usize = 4;
const TAG_DIGITS: usize = 6;
const MAX_MASK: usize = 128;

/// What an overwritten secret starts with. Letters alone keep their meaning in JSON, YAML, URLs and shell scripts.
const FILLER: &[u8] = b"REDACTED";

/// Text whose secrets have named masks in their place.
#[derive(Debug)]
pub struct Masked {
    /// The text. Doubtful findings are still in it.
    pub text: String,
    /// What was masked, with spans in the original text.
    pub secrets: Vec<Secret>,
}

impl Scanner {
    /// `text` with every finding, doubtful or not, replaced by `[REDACTED:rule]`.
    pub fn redact(&self, text: &str) -> Redacted {
        redact(self.search(), text)
    }

    /// Like [`Scanner::redact`], and also for the `known` values, where nothing around them gives them away.
    pub fn redact_with(&self, known: &KnownSecrets, text: &str) -> Redacted {
        redact(Search { known: Some(known), ..self.search() }, text)
    }

    /// A tool's result with a named mask for each confident finding; none if there is no such finding.
    pub fn mask(&self, text: &str) -> Option<Masked> {
        self.issue_masks(text, self.find(text.as_bytes()))
    }

    /// Like [`Scanner::mask`] for JSON text, of which only the insides of strings change.
    pub fn mask_json(&self, json: &str) -> Option<Masked> {
        self.mask_json_where(json, &|_| true)
    }

    /// Like [`Scanner::mask_json`], for the confident findings that `chosen` accepts.
    pub fn mask_json_where(&self, json: &str, chosen: &dyn Fn(&Secret) -> bool) -> Option<Masked> {
        let mut secrets = self.find_in_json(json.as_bytes());
        secrets.retain(|secret| secret.is_confident() && chosen(secret));
        self.issue_masks(json, secrets)
    }

    fn issue_masks(&self, text: &str, mut secrets: Vec<Secret>) -> Option<Masked> {
        secrets.retain(Secret::is_confident);
        let secrets = Some(with_copies(secrets, text)).filter(|secrets| !secrets.is_empty())?;
        let text = replace(text, &secrets, |secret| {
            let name = format!("{OPENING}{}#{}", secret.rule, &self.keyed_hash(secret).to_hex()[..ID_DIGITS]);
            format!("{name}{}]", tag(self.machine_key(), &name))
        });
        Some(Masked { text, secrets })
    }

    /// The first mask in `text` that this machine issued. One that is merely shown, as in a manual, has no valid tag.
    pub fn issued_mask_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        memchr::memmem::find_iter(text.as_bytes(), OPENING).find_map(|start| {
            let end = start + count(&text.as_bytes()[start..], MAX_MASK, |byte| byte != b']');
            let mask = text.get(start..=end).filter(|mask| mask.contains('#'))?;
            let (name, digits) = mask.strip_suffix(']')?.split_at_checked(mask.len().checked_sub(TAG_DIGITS + 1)?)?;
            // A machine that cannot keep a key issues masks without one.
            (digits == tag(None, name) || digits == tag(self.machine_key(), name)).then_some(mask)
        })
    }

    /// Overwrites the findings that `chosen` accepts, and every copy of the `known` values, with masks of the same
    /// length. Inside base64 or hex the mask is encoded too. Returns what was overwritten.
    pub fn overwrite(&self, text: &mut [u8], known: &KnownSecrets, chosen: &dyn Fn(&Secret) -> bool) -> Vec<Secret> {
        let mut secrets = overwrite(Search { known: Some(known), ..self.search() }, text, chosen);
        // A copy may lie inside a finding that was not chosen.
        secrets.extend(overwrite(Search { known: Some(known), ..Search::default() }, text, chosen));
        secrets
    }
}

fn redact(search: Search<'_>, text: &str) -> Redacted {
    let secrets = with_copies(search.find(text.as_bytes()), text);
    Redacted(replace(text, &secrets, |secret| format!("{OPENING}{}]", secret.rule)).into())
}

fn tag(key: Option<&[u8; 32]>, name: &str) -> String {
    let key = blake3::derive_key("chaperon 1 mask tag", key.map_or(&[], |key| key));
    blake3::keyed_hash(&key, name.as_bytes()).to_hex()[..TAG_DIGITS].to_owned()
}

/// Whether `span` lies in a mask, or starts with one.
pub(crate) fn is_in_mask(text: &[u8], span: &Range<usize>) -> bool {
    let before = count_back(&text[..span.start], MAX_MASK, |byte| !b"[] \n".contains(&byte));
    let filler = &text[span.clone()];
    text[(span.start - before).saturating_sub(1)..].starts_with(OPENING.as_bytes())
        || filler.starts_with(OPENING.as_bytes())
        || filler.iter().enumerate().all(|(index, &byte)| byte == filler_byte(index))
}

/// Adds the places where a value that was found by its context stands without it.
fn with_copies(mut secrets: Vec<Secret>, text: &str) -> Vec<Secret> {
    if !secrets.is_empty() {
        let mut copies = KnownSecrets::new(&secrets).find(text.as_bytes());
        copies.retain(|copy| {
            let next = secrets.partition_point(|secret| secret.span.start <= copy.span.start);
            next == 0 || secrets[next - 1].span.end < copy.span.end
        });
        secrets.extend(copies);
        secrets.sort_by_key(|secret| secret.span.start);
    }
    secrets
}

/// The parts of the text to replace for `secret`. Of a private key those are its lines, since what stands between
/// them may be the structure of a JSON record.
fn parts(text: &[u8], secret: &Secret) -> Vec<Range<usize>> {
    // A value can match a piece of an escape by chance, and the escape must stay whole.
    let Range { start, end } = secret.span;
    let start = escape_cut_at(text, start).map_or(start, |escape| escape.end.min(end));
    let span = start..escape_cut_at(text, end).map_or(end, |escape| escape.start.max(start));
    if secret.basis == Basis::Armour && secret.wrapping.is_none() {
        return crate::detect::private_key::lines(text, span);
    }
    vec![span]
}

/// The JSON escape that starts before `at` and ends after it.
fn escape_cut_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    const LONGEST: usize = r"\u0000".len();
    let start = (at.saturating_sub(LONGEST - 1)..at).rfind(|&before| text[before] == b'\\')?;
    let (_, length) = chaperon_json::escape_at(&text[start..]).filter(|_| !is_escaped(text, start))?;
    Some(start..start + length.min(LONGEST)).filter(|escape| escape.end > at)
}

/// Whether `between`, which stands between two lines of a key, is inside one JSON string if it is in JSON at all.
fn is_one_string(between: &[u8]) -> bool {
    memchr::memchr_iter(b'"', between).all(|at| is_escaped(between, at))
}

fn is_escaped(text: &[u8], at: usize) -> bool {
    count_back(&text[..at], usize::MAX, |byte| byte == b'\\') % 2 == 1
}

fn replace(text: &str, secrets: &[Secret], mask: impl Fn(&Secret) -> String) -> String {
    let (mut replaced, mut copied) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        let is_whole = is_one_string(&text.as_bytes()[secret.span.clone()]);
        let mut parts = parts(text.as_bytes(), secret);
        if let (true, [first, .., last]) = (is_whole, &parts[..]) {
            parts = vec![Range { start: first.start, end: last.end }];
        }
        for part in parts {
            // A user's pattern may match half a character.
            let (start, end) = (text.floor_char_boundary(part.start), text.ceil_char_boundary(part.end));
            if start >= copied {
                replaced.push_str(&text[copied..start]);
                replaced.push_str(&mask(secret));
            }
            copied = copied.max(end);
        }
    }
    replaced + &text[copied..]
}

fn filler_byte(index: usize) -> u8 {
    FILLER.get(index).copied().unwrap_or(b'x')
}

fn overwrite(search: Search<'_>, text: &mut [u8], chosen: &dyn Fn(&Secret) -> bool) -> Vec<Secret> {
    let is_json = matches!(text.trim_prefix("\u{feff}".as_bytes()).trim_ascii_start(), [b'{' | b'[', ..]);
    let mut secrets = if is_json { search.find_in_json(text) } else { search.find(text) };
    secrets.retain(chosen);
    let mut last_wrapping = None;
    for secret in &secrets {
        let Some(wrapping) = secret.wrapping else {
            for part in parts(text, secret) {
                text[part].iter_mut().enumerate().for_each(|(index, byte)| *byte = filler_byte(index));
            }
            continue;
        };
        if last_wrapping.replace(wrapping) != Some(wrapping) {
            let inner = wrapping.decode(text);
            let mut changed = inner.bytes.clone();
            overwrite(Search { depth: search.depth + 1, ..search }, &mut changed, chosen);
            inner.write_back(&changed, text);
        }
    }
    secrets
}
