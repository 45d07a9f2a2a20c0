//! What a rule says about itself. `explain`, `rules` and the rule reference are generated from this.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Severity;

/// What happens to an action. Ordered, so that the strictest of several is their maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// No objection.
    #[default]
    Allow,
    /// A person decides. The gateway calls this `confirm`.
    #[serde(alias = "confirm")]
    Ask,
    /// The action does not run.
    Deny,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["allow", "ask", "deny"][*self as usize])
    }
}

/// A built-in rule about actions, configuration, skills or MCP servers.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// Kebab-case, and stable: policies and baselines name it.
    pub id: &'static str,
    /// The kind of threat.
    pub category: Category,
    /// The severity of a typical finding.
    pub severity: Severity,
    /// The default verdict; `Allow` for a rule that only reports.
    pub verdict: Verdict,
    /// One line that says what was found.
    pub title: &'static str,
    /// Why it matters.
    pub why: &'static str,
    /// The safer way, or the fix.
    pub remedy: &'static str,
}

/// The kind of threat that a finding belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    /// A credential where it should not be.
    Secret,
    /// A credential store is read.
    CredentialRead,
    /// Data leaves for a foreign destination.
    Exfiltration,
    /// Text that tries to steer the model.
    Injection,
    /// Hidden or encoded text or code.
    Obfuscation,
    /// Something arranges to run again later.
    Persistence,
    /// An agent's or Chaperon's configuration is changed or redirected.
    Tampering,
    /// Code from elsewhere is run.
    Execution,
    /// An MCP tool definition that steers the model.
    ToolPoisoning,
    /// Code or definitions that can change unseen.
    Unpinned,
    /// A squatted, vulnerable or malicious package.
    Package,
    /// Work or data is lost.
    Destruction,
    /// More is allowed than should be.
    Permission,
    /// Something could not be analysed.
    Unanalysed,
}

/// A category's place in the public catalogues.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Taxonomy {
    /// OWASP Top 10 for LLM Applications. The list was renumbered, so the id carries its year.
    pub owasp_llm: &'static str,
    /// OWASP Top 10 for Agentic Applications.
    pub owasp_agentic: &'static str,
    /// OWASP MCP Top 10.
    pub owasp_mcp: &'static str,
    /// MITRE ATLAS technique.
    pub atlas: &'static str,
    /// Common Weakness Enumeration.
    pub cwe: &'static str,
}

impl Category {
    /// The category's ids in OWASP's lists, ATLAS and CWE.
    pub fn taxonomy(self) -> Taxonomy {
        let [owasp_llm, owasp_agentic, owasp_mcp, atlas, cwe] = match self {
            Self::Secret => ["LLM02:2026", "ASI03", "MCP01:2025", "AML.T0055", "CWE-312"],
            Self::CredentialRead => ["LLM02:2026", "ASI02", "MCP01:2025", "AML.T0098", "CWE-522"],
            Self::Exfiltration => ["LLM02:2026", "ASI02", "MCP10:2025", "AML.T0086", "CWE-201"],
            Self::Injection => ["LLM01:2026", "ASI01", "MCP06:2025", "AML.T0051.001", "CWE-1427"],
            Self::Obfuscation => ["LLM01:2026", "ASI01", "MCP03:2025", "AML.T0068", "CWE-451"],
            Self::Persistence => ["LLM01:2026", "ASI06", "MCP06:2025", "AML.T0080", "CWE-506"],
            Self::Tampering => ["LLM03:2026", "ASI03", "MCP02:2025", "AML.T0081", "CWE-15"],
            Self::Execution => ["LLM04:2026", "ASI05", "MCP05:2025", "AML.T0050", "CWE-494"],
            Self::ToolPoisoning => ["LLM01:2026", "ASI04", "MCP03:2025", "AML.T0110", "CWE-1427"],
            Self::Unpinned => ["LLM04:2026", "ASI04", "MCP04:2025", "AML.T0109", "CWE-829"],
            Self::Package => ["LLM04:2026", "ASI04", "MCP04:2025", "AML.T0011.001", "CWE-1357"],
            Self::Destruction => ["LLM03:2026", "ASI02", "MCP05:2025", "AML.T0101", "CWE-749"],
            Self::Permission => ["LLM03:2026", "ASI03", "MCP02:2025", "AML.T0053", "CWE-250"],
            Self::Unanalysed => ["LLM01:2026", "ASI02", "MCP05:2025", "AML.T0068", "CWE-754"],
        };
        Taxonomy { owasp_llm, owasp_agentic, owasp_mcp, atlas, cwe }
    }
}
