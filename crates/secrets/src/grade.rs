//! How bad a finding is, and how sure we are of it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How much harm a finding stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing; nothing to do.
    Info,
    /// Doubtful or minor.
    Low,
    /// Should be looked at. Scans fail from here on by default.
    Medium,
    /// Should be fixed today.
    High,
    /// Should be fixed now.
    Critical,
}

impl Severity {
    /// Every severity, least first.
    pub const ALL: [Self; 5] = [Self::Info, Self::Low, Self::Medium, Self::High, Self::Critical];

    /// The name used in output and on the command line.
    pub fn as_str(self) -> &'static str {
        ["info", "low", "medium", "high", "critical"][self as usize]
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// How likely a finding is to be what it looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// Doubtful: reported below medium severity, and never a reason to interrupt.
    Low,
    /// Likely, from its context.
    Medium,
    /// Recognised by its format.
    High,
}
