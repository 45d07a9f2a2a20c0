//! A file's text, and places in it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use chaperon_hosts::files::tree::{Node, Value};
use chaperon_model::{Redacted, Severity};
use chaperon_secrets::{Scanner, Secret};

/// A file that is being vetted.
pub(crate) struct Document<'t> {
    pub(crate) path: &'t Path,
    pub(crate) text: &'t str,
    /// Its settings or its frontmatter.
    pub(crate) tree: Option<&'t Node>,
    scanner: &'t Scanner,
    secrets: OnceCell<Vec<Secret>>,
    line_ends: OnceCell<Vec<usize>>,
    whole_digest: OnceCell<String>,
    tally: RefCell<HashMap<(Redacted, Severity), usize>>,
}

/// The part of a document that a finding is about.
#[derive(Clone)]
pub(crate) struct Spot<'t> {
    pub(crate) document: &'t Document<'t>,
    pub(crate) span: Range<usize>,
    /// The part whose change brings an accepted finding back.
    pub(crate) backing: Range<usize>,
}

impl<'t> Document<'t> {
    pub(crate) fn new(path: &'t Path, text: &'t str, tree: Option<&'t Node>, scanner: &'t Scanner) -> Self {
        let (secrets, line_ends, whole_digest, tally) = Default::default();
        Self { path, text, tree, scanner, secrets, line_ends, whole_digest, tally }
    }

    pub(crate) fn part(&'t self, span: Range<usize>) -> Spot<'t> {
        Spot { document: self, backing: span.clone(), span }
    }

    pub(crate) fn whole(&'t self) -> Spot<'t> {
        self.part(0..self.text.len())
    }

    pub(crate) fn at(&'t self, node: &Node) -> Spot<'t> {
        self.part(extent(node))
    }

    /// Where `part` starts, if it is a slice of the text.
    pub(crate) fn offset_of(&self, part: &str) -> Option<usize> {
        self.text.substr_range(part).map(|range| range.start)
    }

    /// Counts one more finding of this kind, and gives their number.
    pub(crate) fn count(&self, rule: &Redacted, severity: Severity) -> usize {
        *self.tally.borrow_mut().entry((rule.clone(), severity)).and_modify(|count| *count += 1).or_insert(1)
    }

    pub(crate) fn line(&self, offset: usize) -> u64 {
        let ends = self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        1 + ends.partition_point(|&end| end < offset) as u64
    }

    /// The path of the key at `offset`, such as `hooks.Stop[0].command`.
    pub(crate) fn key(&self, offset: usize) -> Option<String> {
        let (mut node, mut key) = (self.tree?, String::new());
        while node.start != offset || node.key.is_empty() {
            // The members of TOML tables can interleave, so the narrowest child is the right one.
            let holders = children(node).iter().enumerate().filter(|(_, child)| extent(child).contains(&offset));
            let Some((index, child)) = holders.min_by_key(|(_, child)| extent(child).len()) else { break };
            match node.value {
                Value::List(_) => key += &format!("[{index}]"),
                _ => key.extend([if key.is_empty() { "" } else { "." }, &child.key]),
            }
            node = child;
        }
        (!key.is_empty()).then_some(key)
    }

    /// The secrets in the text, in order.
    pub(crate) fn secrets(&self) -> &[Secret] {
        self.secrets.get_or_init(|| {
            let mut secrets = self.scanner.find(self.text.as_bytes());
            self.tree.inspect(|tree| self.secrets_in_arguments(tree, &mut secrets));
            secrets.sort_by_key(|secret| secret.span.start);
            secrets.dedup_by(|later, earlier| later.span.end <= earlier.span.end);
            secrets
        })
    }

    /// In `["--password", "…"]`, what gives the secret away stands in another string.
    fn secrets_in_arguments(&self, node: &Node, secrets: &mut Vec<Secret>) {
        for pair in node.items().windows(2) {
            if let (Some(flag), Some(value)) = (pair[0].text().filter(|flag| flag.starts_with('-')), pair[1].text()) {
                let found = self.scanner.find(format!("run {flag} {value}").as_bytes());
                for mut secret in found.into_iter().filter(|secret| secret.span.start > flag.len() + "run".len()) {
                    secret.span = pair[1].span.clone();
                    secrets.push(secret);
                }
            }
        }
        children(node).iter().for_each(|child| self.secrets_in_arguments(child, secrets));
    }

    /// A part of the text on one line, without the secrets that the whole text shows it to hold.
    pub(crate) fn masked(&self, span: Range<usize>) -> String {
        let (mut masked, mut at) = (String::new(), span.start);
        for secret in
            self.secrets().iter().filter(|secret| secret.span.start < span.end && secret.span.end > span.start)
        {
            masked.extend([self.text.get(at..secret.span.start).unwrap_or_default(), "[secret]"]);
            at = at.max(secret.span.end);
        }
        masked.push_str(self.text.get(at..span.end).unwrap_or_default());
        masked.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A hash of a part that ignores layout and line endings, and from which no password can be guessed.
    pub(crate) fn digest(&self, span: &Range<usize>) -> String {
        let digest = || chaperon_store::digest([self.masked(span.clone())]);
        if span.len() == self.text.len() { self.whole_digest.get_or_init(digest).clone() } else { digest() }
    }
}

impl Spot<'_> {
    /// Another place with the same backing.
    pub(crate) fn narrowed(&self, span: Range<usize>) -> Self {
        Self { span, ..self.clone() }
    }

    /// A value within this entry.
    pub(crate) fn at(&self, node: &Node) -> Self {
        self.narrowed(extent(node))
    }
}

pub(crate) fn children(node: &Node) -> &[Node] {
    if let Value::Table(children) | Value::List(children) = &node.value { children } else { &[] }
}

/// A string, or the strings of a list.
pub(crate) fn texts(node: &Node) -> impl Iterator<Item = &str> {
    node.text().into_iter().chain(node.items().iter().filter_map(Node::text))
}

/// The members with one of the space-separated `keys`, duplicates included.
pub(crate) fn members<'n>(node: &'n Node, keys: &str) -> impl Iterator<Item = &'n Node> {
    node.members().iter().filter(move |member| listed(keys, &member.key))
}

/// Whether `word` is one of the space-separated `words`, in any letter case.
pub(crate) fn listed(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// The last name of `path`, in lower case.
pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether the extension of `path` is one of the space-separated `extensions`.
pub(crate) fn has_extension(path: &Path, extensions: &str) -> bool {
    path.extension().is_some_and(|extension| listed(extensions, &extension.to_string_lossy()))
}

/// From a node's key to the end of its last descendant.
fn extent(node: &Node) -> Range<usize> {
    node.start..children(node).last().map_or(0, |last| extent(last).end).max(node.span.end)
}
