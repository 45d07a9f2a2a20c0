//! Text that is safe to show.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// Text that holds no detected secret.
///
/// Outside this crate it can only come from the scanner, from a literal, or from a file that Chaperon wrote.
/// It may still hold control characters and markup: escaping is the job of whatever shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Redacted(pub(crate) Cow<'static, str>);

impl From<&'static str> for Redacted {
    fn from(literal: &'static str) -> Self {
        Self(Cow::Borrowed(literal))
    }
}

impl Redacted {
    /// At most `limit` characters, ending in `…` if cut. Cut after masking, never before: half a secret is not detected.
    #[must_use]
    pub fn clip(self, limit: usize) -> Self {
        let mut starts = self.char_indices().map(|(start, _)| start).skip(limit.saturating_sub(1));
        match (starts.next(), starts.next()) {
            (Some(end), Some(_)) => Self(format!("{}…", &self[..end]).into()),
            _ => self,
        }
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}
