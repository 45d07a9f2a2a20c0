//! One policy file, as it is written.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use chaperon_model::Verdict;
use chaperon_secrets::CustomRule;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::{Preset, ToolRule};

/// The newest format that this build reads.
const VERSION: u32 = 1;

/// Whether the guard acts on its verdicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Log what would have happened, and change nothing.
    Audit,
    /// Ask, deny and mask.
    #[default]
    Enforce,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["audit", "enforce"][*self as usize])
    }
}

impl FromStr for Mode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "audit" => Ok(Self::Audit),
            "enforce" => Ok(Self::Enforce),
            _ => Err("expected `audit` or `enforce`"),
        }
    }
}

/// The contents of one policy file. `default`, `audit_log` and `rules` are skynt's whole format.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyFile {
    pub(crate) version: Option<u32>,
    pub(crate) guard: Guard,
    pub(crate) verdicts: BTreeMap<Spanned<String>, Verdict>,
    pub(crate) allow: Option<Spanned<Allow>>,
    pub(crate) commands: Vec<Spanned<CommandRule>>,
    pub(crate) secrets: Vec<Spanned<CustomRule>>,
    pub(crate) preset: Option<Preset>,
    pub(crate) default: Option<Verdict>,
    pub(crate) rules: Vec<Spanned<ToolRule>>,
    pub(crate) sampling: Option<bool>,
    pub(crate) audit_log: Option<Spanned<String>>,
    #[serde(skip)]
    text: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Guard {
    pub(crate) mode: Option<Mode>,
    pub(crate) hosts: BTreeMap<Spanned<String>, Mode>,
    pub(crate) strict: bool,
    pub(crate) mask_results: Option<bool>,
}

/// What the user has declared harmless.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Allow {
    /// Globs of paths that may be read, written and deleted. `~` is the home; a relative one starts at the project.
    pub paths: Vec<String>,
    /// Globs of hosts that are not foreign.
    pub hosts: Vec<String>,
    /// Globs of package names that are what they claim to be.
    pub packages: Vec<String>,
}

/// One `[[commands]]` table: the user's own verdict on a program.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandRule {
    /// The id that findings carry.
    pub id: String,
    /// A glob for the program's name, after wrappers such as `sudo` are taken off.
    pub program: String,
    /// Globs that must each match some argument.
    #[serde(default)]
    pub args: Vec<String>,
    /// `allow` exempts the command from the built-in rules that ask.
    pub verdict: Verdict,
    /// What the agent and the user are told.
    pub reason: Option<String>,
}

/// Something wrong in a policy file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Mistake {
    /// From 1.
    pub line: usize,
    /// The cause.
    pub message: String,
}

impl PolicyFile {
    /// Reads the file's shape. Patterns and rule ids are left to [`PolicyFile::mistakes`], which the guard has no time for.
    pub fn parse(text: String) -> Result<Self, Mistake> {
        let parsed = toml::from_str::<Self>(&text);
        let version = match &parsed {
            Ok(file) => file.version,
            // A newer format has keys that we do not know, and those would be the wrong thing to complain about.
            Err(_) => toml::from_str::<Versioned>(&text).ok().map(|file| file.version),
        };
        if let Some(version) = version.filter(|&version| version > VERSION) {
            return Err(Mistake { line: 1, message: format!("format version {version} needs a newer Chaperon") });
        }
        match parsed {
            Ok(file) => Ok(Self { text, ..file }),
            Err(error) => Err(mistake(&text, error.span().map_or(0, |span| span.start), error.message())),
        }
    }

    /// Where the gateway logs, as the file spells it.
    pub fn audit_log(&self) -> Option<&str> {
        self.audit_log.as_ref().map(|path| path.get_ref().as_str())
    }

    /// Gives a file that has only skynt's keys skynt's meaning, in which a tool that no rule names is denied.
    pub fn apply_skynt_defaults(&mut self) {
        let names_tools = !self.rules.is_empty() || self.audit_log.is_some();
        if names_tools && self.version.is_none() && self.preset.is_none() {
            self.default.get_or_insert(Verdict::Deny);
        }
    }

    pub(crate) fn mistake_at<T>(&self, item: &Spanned<T>, message: impl Into<String>) -> Mistake {
        mistake(&self.text, item.span().start, message)
    }
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

fn mistake(text: &str, offset: usize, message: impl Into<String>) -> Mistake {
    Mistake { line: 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count(), message: message.into() }
}
