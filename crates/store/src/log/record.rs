//! One line of the log.

use std::fmt;

use chaperon_model::{Finding, Redacted, Severity, Verdict};
use chaperon_policy::Mode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The format that this build writes.
const VERSION: u32 = 1;

/// Which part of Chaperon decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The hook.
    Guard,
    /// The MCP gateway.
    Gateway,
}

/// What became of an action. In audit mode, what would have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It was refused.
    Denied,
    /// A person was asked.
    Asked,
    /// It waits for `chaperon approve`.
    Held,
    /// A person let it through.
    Approved,
    /// A person said no.
    Declined,
    /// It was withdrawn before anyone answered.
    Cancelled,
    /// Nobody answered in time.
    Expired,
    /// Secrets in its result were masked.
    Masked,
    /// It should have been stopped or masked, and the host offers no way to.
    Exposed,
    /// It was flagged, and the baseline calls that a false alarm.
    Accepted,
    /// Nothing objected.
    Allowed,
    /// Chaperon itself had trouble.
    Error,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One decision of the guard or the gateway.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// The format's version.
    pub version: u32,
    /// When it was decided.
    pub time: Timestamp,
    /// Who decided.
    pub source: Source,
    /// Whether the decision was acted on.
    pub mode: Mode,
    /// The host's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<Redacted>,
    /// The hook's event, or the MCP method.
    pub event: Redacted,
    /// What the rules said.
    pub verdict: Verdict,
    /// What came of it.
    pub outcome: Outcome,
    /// The MCP server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<Redacted>,
    /// The tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<Redacted>,
    /// The start of the command, path or arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Redacted>,
    /// The id of the rule that decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Redacted>,
    /// Its finding's severity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// Its finding's fingerprint, for `guard accept`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// The earlier steps that made the action dangerous.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Redacted>,
    /// What the agent or the user was told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Redacted>,
    /// The id under which the action is held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<String>,
    /// The session's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<Redacted>,
    /// The working directory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub directory: Option<Redacted>,
    /// The MCP request's id, or what tells a hook's call from others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<Redacted>,
    /// How long the decision took, in microseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_us: Option<u64>,
}

impl Record {
    /// A record of this moment, in enforce mode, with nothing but these fields.
    pub fn new(source: Source, event: Redacted, verdict: Verdict, outcome: Outcome) -> Self {
        Self {
            version: VERSION,
            time: Timestamp::now(),
            source,
            mode: Mode::Enforce,
            host: None,
            event,
            verdict,
            outcome,
            server: None,
            tool: None,
            action: None,
            rule: None,
            severity: None,
            fingerprint: None,
            chain: Vec::new(),
            reason: None,
            approval: None,
            session: None,
            directory: None,
            call: None,
            latency_us: None,
        }
    }

    /// With the rule, severity, fingerprint and chain of `finding`.
    #[must_use]
    pub fn about(self, finding: &Finding) -> Self {
        Self {
            rule: Some(finding.rule.clone()),
            severity: Some(finding.severity),
            fingerprint: Some(finding.fingerprint.clone()),
            chain: finding.chain.clone(),
            ..self
        }
    }
}
