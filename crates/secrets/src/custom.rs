//! Rules that users write.

use serde::Deserialize;

use crate::Severity;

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
        regex_syntax::ParserBuilder::new()
            .unicode(false)
            .utf8(false)
            .build()
            .parse(&self.pattern)
            .map(drop)
            .map_err(|error| error.to_string())
    }
}
