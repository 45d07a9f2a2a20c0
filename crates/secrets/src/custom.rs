//! Rules that users write.

use std::ops::Range;
use std::sync::OnceLock;

use chaperon_json::Document;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use serde::Deserialize;

use crate::decode::Unescaped;
use crate::search::MAX_DEPTH;
use crate::secret::Basis;
use crate::text::contains;
use crate::{Confidence, Kind, Redacted, Secret, Severity};

/// The most memory that one pattern may compile to.
const SIZE_LIMIT: usize = 1 << 20;

/// One `[[secrets]]` table of a policy file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CustomRule {
    /// The id that findings carry.
    pub id: String,
    /// A regular expression. Its first group, or else the whole match, is the secret.
    pub pattern: String,
    /// Literals of which every match contains one, in any case. They spare the guard from compiling the pattern.
    #[serde(default)]
    pub keywords: Vec<String>,
    /// What the credential is called.
    pub title: Option<String>,
    /// High if left out.
    pub severity: Option<Severity>,
    /// Where to revoke it.
    pub revoke: Option<String>,
}

impl CustomRule {
    /// Compiles the rule, and says what is wrong with it.
    pub fn validate(&self) -> Result<(), String> {
        self.compile().map(drop)
    }

    fn compile(&self) -> Result<Regex, String> {
        if self.id.is_empty() || !self.id.bytes().all(is_id_byte) {
            return Err("an id is made of letters, digits, `-`, `_` and `.`".to_owned());
        }
        if Kind::find(&self.id).is_some() {
            return Err("a built-in rule has this id; choose another".to_owned());
        }
        let ascii = syntax::Config::new().unicode(false).utf8(false);
        let pattern = syntax::parse_with(&self.pattern, &ascii).map_err(|error| error.to_string())?;
        if pattern.properties().minimum_len() == Some(0) {
            return Err("the pattern matches empty text; make it ask for at least one character".to_owned());
        }
        let config = Regex::config().utf8_empty(false).nfa_size_limit(Some(SIZE_LIMIT));
        let compiled = Regex::builder().configure(config).build_from_hir(&pattern);
        compiled.map_err(|_| "the pattern is too large; use smaller repeat counts".to_owned())
    }
}

fn is_id_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)
}

/// A user's rule, compiled when one of its keywords is first seen.
#[derive(Debug)]
pub(crate) struct Custom {
    rule: CustomRule,
    /// None for a rule that does not compile, which loading the policy reports.
    regex: OnceLock<Option<Regex>>,
}

impl Custom {
    pub(crate) fn new(rule: &CustomRule) -> Self {
        Self { rule: rule.clone(), regex: OnceLock::new() }
    }

    fn regex_for(&self, text: &[u8]) -> Option<&Regex> {
        let keywords = &self.rule.keywords;
        let may_match = keywords.is_empty() || keywords.iter().any(|keyword| contains(text, keyword.as_bytes()));
        may_match.then(|| self.regex.get_or_init(|| self.rule.compile().ok()).as_ref())?
    }

    pub(crate) fn find(&self, text: &[u8], found: &mut Vec<Secret>) {
        let Some(regex) = self.regex_for(text).filter(|regex| regex.is_match(text)) else { return };
        let spans = regex.captures_iter(text).filter_map(|groups| groups.get_group(1).or(groups.get_group(0)));
        found.extend(spans.filter(|span| !span.is_empty()).filter_map(|span| self.secret(text, span.range())));
    }

    pub(crate) fn find_in_json(&self, json: &[u8], found: &mut Vec<Secret>) {
        let is_never_escaped = |keyword: &String| keyword.bytes().all(is_id_byte);
        if self.rule.keywords.iter().all(is_never_escaped) && self.regex_for(json).is_none() {
            return;
        }
        let document = Document::parse(json);
        if !document.is_complete() {
            return self.find_unescaped(json, 0..json.len(), MAX_DEPTH, found);
        }
        for string in document.root().descendants() {
            if let Some(escaped) = string.escaped() {
                let start = string.span().start + 1;
                self.find_unescaped(json, start..start + escaped.len(), MAX_DEPTH, found);
            }
        }
    }

    /// Searches `window` with its JSON escapes decoded, and again for each of `depth` strings inside one another.
    fn find_unescaped(&self, text: &[u8], window: Range<usize>, depth: usize, found: &mut Vec<Secret>) {
        let decoded = Unescaped::new(text, window, chaperon_json::escape_at);
        let first = found.len();
        self.find(&decoded.bytes, found);
        if depth > 1 && decoded.bytes.contains(&b'\\') {
            self.find_unescaped(&decoded.bytes, 0..decoded.bytes.len(), depth - 1, found);
        }
        found[first..].iter_mut().for_each(|secret| secret.span = decoded.locate(&secret.span));
    }

    fn secret(&self, text: &[u8], span: Range<usize>) -> Option<Secret> {
        let CustomRule { id, title, revoke, severity, .. } = &self.rule;
        let own = |text: &str| Redacted(text.to_owned().into());
        (!crate::mask::is_in_mask(text, &span)).then(|| Secret {
            rule: own(id),
            title: own(title.as_ref().unwrap_or(id)),
            revoke: own(revoke.as_deref().unwrap_or("the service that issued it")),
            severity: severity.unwrap_or(Severity::High),
            confidence: Confidence::High,
            value: text[span.clone()].to_owned(),
            span,
            basis: Basis::Custom,
            label: String::new(),
            wrapping: None,
            hosts: "",
        })
    }
}
