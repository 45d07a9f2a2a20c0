//! What a scan or the guard found. Every field that comes from scanned text is [`Redacted`].

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Serialize;

use crate::{Category, Confidence, Redacted, Rule, Severity};

/// One problem, however many places it shows in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The rule's id.
    pub rule: Redacted,
    /// The kind of threat.
    pub category: Category,
    /// How bad it is.
    pub severity: Severity,
    /// How sure the rule is.
    pub confidence: Confidence,
    /// What was found, in one line.
    pub title: Redacted,
    /// What to do about it.
    pub remedy: Redacted,
    /// Names the finding in a baseline. It changes when the content behind the finding does.
    pub fingerprint: String,
    /// The offending text.
    pub preview: Redacted,
    /// The earlier steps that make this one dangerous, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Redacted>,
    /// Where it shows. A scan may keep only some of very many.
    pub locations: Vec<Location>,
    /// How often it shows, whether or not `locations` lists every place.
    pub occurrences: u64,
}

impl Finding {
    /// A finding of `rule` that has no location yet, fingerprinted by its preview.
    pub fn new(rule: &Rule, preview: Redacted) -> Self {
        Self {
            rule: rule.id.into(),
            category: rule.category,
            severity: rule.severity,
            confidence: Confidence::High,
            title: rule.title.into(),
            remedy: rule.remedy.into(),
            fingerprint: fingerprint(rule.id, &preview),
            preview,
            chain: Vec::new(),
            locations: Vec::new(),
            occurrences: 1,
        }
    }
}

/// The fingerprint of what `rule` found in `content`. The content is masked, so no password can be guessed from it.
pub fn fingerprint(rule: &str, content: &Redacted) -> String {
    let hash = blake3::Hasher::new().update(rule.as_bytes()).update(b"\0").update(content.as_bytes()).finalize();
    hash.to_hex()[..16].to_owned()
}

/// One place where a finding shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Location {
    /// The file.
    pub path: Redacted,
    /// The line of the file on disk, from 1; none in a database or a compressed file.
    pub line: Option<u64>,
    /// The id of the host that owns the file.
    pub agent: Option<&'static str>,
    /// The session's id.
    pub session: Option<Redacted>,
    /// The session's working directory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<Redacted>,
    /// The configuration key, or the table and row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Redacted>,
    /// How the text got into the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    /// When it was recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Timestamp>,
}

/// How text got into a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "`describe` says what each one is")]
pub enum Route {
    Prompt,
    FileRead,
    CommandOutput,
    ToolResult,
    Command,
    FileWrite,
    ToolCall,
    Reply,
    Environment,
    Stored,
}

impl Route {
    /// Completes "It was …".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Prompt => "typed in a prompt",
            Self::FileRead => "read from a file",
            Self::CommandOutput => "printed by a command",
            Self::ToolResult => "returned by a tool",
            Self::Command => "used in a command",
            Self::FileWrite => "written to a file",
            Self::ToolCall => "passed to a tool",
            Self::Reply => "written by the model",
            Self::Environment => "saved from the shell environment",
            Self::Stored => "stored by the host",
        }
    }
}

/// Something that exists and was not read, or not wholly.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Gap {
    /// The file or folder.
    pub path: Redacted,
    /// The cause, and the next step where there is one.
    pub reason: Redacted,
}

/// What a scan read, and what it did not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// Files read.
    pub files: u64,
    /// Bytes read.
    pub bytes: u64,
    /// What could not be read. With any of these, a scan is never called clean.
    pub gaps: Vec<Gap>,
    /// What was scanned as plain text because its format is not known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub partly_understood: Vec<Gap>,
}

/// The result of a scan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Report {
    /// What was found.
    pub findings: Vec<Finding>,
    /// What was looked at.
    pub coverage: Coverage,
}

impl Report {
    /// Adds another scan's result.
    pub fn merge(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.coverage.files += other.coverage.files;
        self.coverage.bytes += other.coverage.bytes;
        self.coverage.gaps.extend(other.coverage.gaps);
        self.coverage.partly_understood.extend(other.coverage.partly_understood);
    }

    /// Puts the worst first, in an order that does not depend on which thread finished when.
    pub fn sort(&mut self) {
        fn rank(finding: &Finding) -> impl Ord {
            (Reverse((finding.severity, finding.confidence, finding.occurrences)), &finding.rule, &finding.fingerprint)
        }
        self.findings.sort_by(|a, b| rank(a).cmp(&rank(b)));
        self.coverage.gaps.sort();
        self.coverage.partly_understood.sort();
    }
}
