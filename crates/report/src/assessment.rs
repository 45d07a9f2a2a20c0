//! What is reported on.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use chaperon_model::{Finding, Gap, Redacted, Report, Severity};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

/// What a scan looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    /// Past sessions.
    Sessions,
    /// Agent configuration.
    Configuration,
    /// Skills.
    Skills,
}

impl Subject {
    pub(crate) fn heading(self) -> &'static str {
        ["Sessions", "Configuration", "Skills"][self as usize]
    }

    /// The command that scans it.
    pub(crate) fn command(self) -> &'static str {
        ["check", "vet", "skills"][self as usize]
    }
}

/// One scan's result, after the baseline.
#[derive(Clone, Debug)]
pub struct Scan {
    /// What was scanned.
    pub subject: Subject,
    /// What was found, worst first.
    pub report: Report,
    /// The number of findings that the baseline took out.
    pub accepted: usize,
}

/// What the guard does in one host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GuardState {
    /// It is wired in, but would not run.
    Broken,
    /// It is not wired in.
    Off,
    /// It logs what it would have stopped.
    Auditing,
    /// It stops actions.
    Enforcing,
}

impl GuardState {
    pub(crate) fn describe(self) -> &'static str {
        ["broken", "off", "audit only", "on"][self as usize]
    }

    /// How much this state should worry the reader, if at all.
    pub(crate) fn concern(self) -> Option<Severity> {
        [Some(Severity::High), Some(Severity::Medium), Some(Severity::Medium), None][self as usize]
    }
}

/// How one installed host is protected.
#[derive(Clone, Debug, Serialize)]
pub struct Protection {
    /// The host's id.
    pub agent: &'static str,
    /// The host's name.
    pub name: &'static str,
    /// What the guard does there.
    pub state: GuardState,
    /// The reason, or the next step.
    pub detail: Redacted,
}

/// Where and when the scans ran.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The machine's name.
    pub name: Option<String>,
    /// The account's name.
    pub user: Option<String>,
    /// The home folder, which people read as `~`.
    pub home: PathBuf,
    /// The current folder. Paths below it are shown relative to it.
    pub cwd: PathBuf,
    /// The folder that SARIF's paths start from.
    pub project: PathBuf,
    /// The time of the scan.
    pub now: Timestamp,
    /// The zone that people read dates in.
    pub zone: TimeZone,
}

impl Machine {
    /// `path` with `~` for the home.
    pub fn shorten(&self, path: &str) -> String {
        match Path::new(path).strip_prefix(&self.home) {
            Ok(rest) if rest.as_os_str().is_empty() => "~".to_owned(),
            Ok(rest) => Path::new("~").join(rest).display().to_string(),
            Err(_) => path.to_owned(),
        }
    }

    /// The shortest spelling of `path` that a shell in the current folder understands.
    pub fn nearby(&self, path: &str) -> String {
        let relative = Path::new(path).strip_prefix(&self.cwd).ok();
        relative
            .filter(|rest| !self.home.starts_with(&self.cwd) && !rest.as_os_str().is_empty())
            .map_or_else(|| self.shorten(path), |rest| rest.display().to_string())
    }

    /// The local day of `time`.
    pub fn date(&self, time: Timestamp) -> Date {
        self.zone.to_datetime(time).date()
    }
}

/// How much of a machine was scanned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// All that the command covers.
    Whole,
    /// Part of it, as this sentence says.
    Narrowed(Redacted),
    /// None of it: the input was made up.
    Demo,
}

impl Scope {
    /// What the reader must know before taking the result for the whole machine's.
    pub(crate) fn caveat(&self) -> Option<&str> {
        match self {
            Self::Whole => None,
            Self::Narrowed(sentence) => Some(sentence),
            Self::Demo => Some("Demo: a real scan of a made-up home. None of your files was read."),
        }
    }
}

/// Everything that one command found out.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// The scans, in the order to show them in.
    pub scans: Vec<Scan>,
    /// The installed hosts that can be guarded; none unless they were looked at.
    pub protection: Option<Vec<Protection>>,
    /// How much of the machine the scans were about.
    pub scope: Scope,
    /// Where and when they ran.
    pub machine: Machine,
}

impl Assessment {
    /// Every finding, worst first.
    pub(crate) fn findings(&self) -> Vec<(Subject, &Finding)> {
        let of_scan = |scan| Scan::findings(scan).map(|finding| (scan.subject, finding));
        let mut findings: Vec<_> = self.scans.iter().flat_map(of_scan).collect();
        findings.sort_by_key(|(_, finding)| Reverse(finding.severity));
        findings
    }

    /// Everything that was not read.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.scans.iter().flat_map(|scan| &scan.report.coverage.gaps)
    }

    /// Everything that was scanned as plain text only.
    pub(crate) fn partly_understood(&self) -> impl Iterator<Item = &Gap> {
        self.scans.iter().flat_map(|scan| &scan.report.coverage.partly_understood)
    }

    /// The severity of the worst finding.
    pub fn worst(&self) -> Option<Severity> {
        self.scans.iter().flat_map(Scan::findings).map(|finding| finding.severity).max()
    }

    /// The hosts in which the guard stops nothing.
    pub(crate) fn unguarded(&self) -> impl Iterator<Item = &Protection> {
        self.protection.iter().flatten().filter(|host| host.state != GuardState::Enforcing)
    }

    /// The hosts in which the guard is wired in and something is amiss.
    pub(crate) fn troubled(&self) -> impl Iterator<Item = &Protection> {
        self.protection.iter().flatten().filter(|host| host.state != GuardState::Off && !host.detail.is_empty())
    }

    pub(crate) fn total(&self, of: impl Fn(&Scan) -> u64) -> u64 {
        self.scans.iter().map(of).sum()
    }
}

impl Scan {
    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.report.findings.iter()
    }
}

/// How many findings have each severity, worst first, without the severities that none has.
pub(crate) fn tally<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<(Severity, usize)> {
    let mut counts = Severity::ALL.map(|severity| (severity, 0));
    findings.into_iter().for_each(|finding| counts[finding.severity as usize].1 += 1);
    counts.into_iter().rev().filter(|(_, count)| *count > 0).collect()
}
