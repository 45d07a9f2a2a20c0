//! One credential, in one place.

use std::fmt;
use std::ops::Range;

use crate::decode::Wrapping;
use crate::{Confidence, Kind, Redacted, Severity};

/// What a finding rests on. Of two that overlap, the earlier one here is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// A private key's armour.
    Armour,
    /// A prefix that several vendors use, under the name of one of them.
    NamedFormat,
    /// A vendor's format.
    Format,
    /// A vendor's name beside a value of the vendor's shape.
    Vendor,
    /// A place that only credentials stand in, such as a URL's password.
    Position,
    /// A telling name.
    Name,
    /// A user's rule.
    Custom,
}

/// A credential that the scanner found. Its value cannot be read or printed.
#[derive(Clone)]
pub struct Secret {
    /// The rule's id.
    pub rule: Redacted,
    /// What the credential is called.
    pub title: Redacted,
    /// Where to revoke it.
    pub revoke: Redacted,
    /// How bad a leak is; below medium if the finding is in doubt.
    pub severity: Severity,
    /// How sure the rule is.
    pub confidence: Confidence,
    /// Where it stands in the scanned bytes, in whatever encoding it has there.
    pub span: Range<usize>,
    /// Decoded. A private key keeps its line breaks.
    pub(crate) value: Vec<u8>,
    pub(crate) basis: Basis,
    /// What may be shown of it: a format's fixed start, a variable's name, a URL's host.
    pub(crate) label: String,
    /// The outermost base64 or hex text that it was found in.
    pub(crate) wrapping: Option<Wrapping>,
    pub(crate) hosts: &'static str,
}

impl Secret {
    pub(crate) fn new(kind: &Kind, basis: Basis, confidence: Confidence, span: Range<usize>, value: &[u8]) -> Self {
        Self {
            rule: kind.id().into(),
            title: kind.title().into(),
            revoke: kind.revoke().into(),
            severity: if confidence == Confidence::Low { Severity::Low } else { kind.severity() },
            confidence,
            span,
            value: value.to_owned(),
            basis,
            label: String::new(),
            wrapping: None,
            hosts: kind.hosts.get(),
        }
    }

    pub(crate) fn labelled(self, label: &[u8]) -> Self {
        Self { label: String::from_utf8_lossy(label).into_owned(), ..self }
    }

    /// Whether it is sure and serious enough to interrupt for, or to hide from the model.
    pub fn is_confident(&self) -> bool {
        self.confidence >= Confidence::Medium && self.severity >= Severity::Medium
    }

    /// Whether a person may have chosen it, so that it could be guessed from a plain hash.
    pub fn is_guessable(&self) -> bool {
        self.basis > Basis::Vendor
    }

    /// Whether `host` is a service of the credential's issuer, where it is meant to be sent.
    pub fn belongs_to(&self, host: &str) -> bool {
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        self.hosts.lines().any(|own| host.strip_suffix(own).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {:?} ({}, {:?} confidence)", self.rule, self.span, self.severity, self.confidence)
    }
}
