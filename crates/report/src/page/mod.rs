//! The report for sharing, as HTML and as Markdown. Both show one [`Page`], whose text is already printable.

mod charts;
pub mod html;
mod item;
pub mod markdown;

use chaperon_model::{Category, Finding, Gap, Severity, printable};

use self::charts::{Chart, Timeline};
use self::item::{Item, Prose};
use crate::assessment::tally;
use crate::exposure::Exposure;
use crate::{Assessment, GuardState, Protection, Scan, Subject, words};

/// What no scan can see, however complete it is.
const LIMITS: [&str; 3] = [
    "Sessions that were deleted, ran on another machine or in the cloud, and what model providers keep.",
    "Whether a credential still works. Chaperon makes no network call, so treat each one as live.",
    "Attacks and credential formats that no rule knows. Finding nothing is no proof of safety.",
];

struct Page<'a> {
    /// The machine, the account and the time.
    byline: Vec<String>,
    headline: String,
    /// The severity that colours the headline; none if all is well.
    tone: Option<Severity>,
    /// The sentences under the headline.
    lead: Vec<String>,
    tiles: Vec<Tile>,
    timeline: Option<Timeline>,
    charts: Vec<Chart>,
    sections: Vec<Section>,
    protection: Option<&'a [Protection]>,
    read: Vec<Read>,
    gaps: Vec<(String, Prose)>,
    partly_understood: Vec<(String, Prose)>,
    limits: Vec<String>,
}

/// One figure of the summary.
struct Tile {
    anchor: &'static str,
    label: &'static str,
    figure: String,
    detail: String,
    tone: Option<Severity>,
}

/// The findings of one kind.
struct Section {
    anchor: &'static str,
    heading: &'static str,
    introduction: &'static str,
    /// Medium or worse, worst first.
    serious: Vec<Item>,
    minor: Vec<Item>,
    /// What to say if there are neither.
    if_empty: &'static str,
}

/// What one scan read.
struct Read {
    subject: &'static str,
    files: String,
    size: String,
    gaps: usize,
    accepted: usize,
}

/// The four groups that findings are shown in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Leaks,
    Actions,
    Configuration,
    Skills,
}

impl Group {
    fn of(subject: Subject) -> &'static [Self] {
        match subject {
            Subject::Sessions => &[Self::Leaks, Self::Actions],
            Subject::Configuration => &[Self::Configuration],
            Subject::Skills => &[Self::Skills],
        }
    }

    fn holds(self, finding: &Finding) -> bool {
        match self {
            Self::Leaks => finding.category == Category::Secret,
            Self::Actions => finding.category != Category::Secret,
            Self::Configuration | Self::Skills => true,
        }
    }

    /// Its anchor, its tile's label, its heading and its introduction.
    fn words(self) -> [&'static str; 4] {
        match self {
            Self::Leaks => [
                "leaks",
                "Leaked credentials",
                "Rotate first",
                "These are stored in plain text on this machine, and most were sent to a model provider. Revoke them \
                 in this order. Masking the copies afterwards does not replace that.",
            ],
            Self::Actions => [
                "actions",
                "Risky actions",
                "Attacks and risky actions",
                "What agents tried, or were told to do, in past sessions. The host or the user may have stopped it.",
            ],
            Self::Configuration => [
                "configuration",
                "Configuration risks",
                "Configuration",
                "Hooks, MCP servers, permissions and instruction files that agents load.",
            ],
            Self::Skills => ["skills", "Skill risks", "Skills", "Skills, and everything bundled with them."],
        }
    }
}

impl<'a> Page<'a> {
    fn new(assessment: &'a Assessment) -> Self {
        let machine = &assessment.machine;
        let (mut tiles, mut sections, mut leaks) = (Vec::new(), Vec::new(), Vec::new());
        for scan in &assessment.scans {
            for &group in Group::of(scan.subject) {
                let [anchor, label, heading, introduction] = group.words();
                let (serious, minor): (Vec<_>, Vec<_>) =
                    scan.findings().filter(|finding| group.holds(finding)).partition(|finding| is_serious(finding));
                tiles.push(Tile::of_findings(anchor, label, &serious, minor.len(), scan));
                if group == Group::Leaks {
                    leaks.extend(serious.iter().map(|&finding| (finding, Exposure::of(finding))));
                }
                let [serious, minor] =
                    [serious, minor].map(|findings| findings.iter().map(|it| Item::new(it, machine)).collect());
                sections.push(Section { anchor, heading, introduction, serious, minor, if_empty: if_empty(scan) });
            }
        }
        tiles.extend(assessment.protection.as_deref().map(Tile::of_protection));

        let (headline, tone) = headline(assessment, leaks.len());
        let gap = |gap: &Gap| (printable(&machine.shorten(&gap.path)).into_owned(), Prose::new(&gap.reason));
        let time = machine.now.to_zoned_datetime(machine.zone.clone()).strftime("%-d %B %Y, %H:%M %Z").to_string();
        let names = [&machine.name, &machine.user].into_iter().flatten().map(|name| printable(name).into_owned());
        Self {
            byline: names.chain([time]).collect(),
            headline,
            tone,
            lead: lead(assessment, &leaks),
            tiles,
            timeline: Timeline::new(&leaks, machine),
            charts: charts::breakdowns(&leaks),
            sections,
            protection: assessment.protection.as_deref(),
            read: assessment.scans.iter().map(Read::of).collect(),
            gaps: assessment.gaps().map(gap).collect(),
            partly_understood: assessment.partly_understood().map(gap).collect(),
            limits: limits(assessment),
        }
    }
}

fn is_serious(finding: &Finding) -> bool {
    finding.severity >= Severity::Medium
}

fn if_empty(scan: &Scan) -> &'static str {
    match &scan.report.coverage {
        coverage if !coverage.gaps.is_empty() => "Nothing found in what could be read",
        coverage if coverage.files == 0 => "None to scan",
        _ => "Nothing found",
    }
}

fn headline(assessment: &Assessment, leaks: usize) -> (String, Option<Severity>) {
    let serious = assessment.scans.iter().flat_map(Scan::findings).filter(|finding| is_serious(finding)).count();
    if leaks > 0 {
        (format!("{} to rotate", words::count(leaks, "leaked credential")), assessment.worst())
    } else if serious > 0 {
        (format!("{} to look at", words::count(serious, "finding")), assessment.worst())
    } else if assessment.gaps().next().is_some() {
        ("Nothing serious found, but not everything was read".to_owned(), Some(Severity::Medium))
    } else if assessment.total(|scan| scan.report.coverage.files) == 0 {
        ("Nothing to scan yet".to_owned(), Some(Severity::Info))
    } else {
        ("Nothing serious found".to_owned(), None)
    }
}

fn lead(assessment: &Assessment, leaks: &[(&Finding, Exposure)]) -> Vec<String> {
    let machine = &assessment.machine;
    let mut sentences: Vec<_> =
        assessment.scope.caveat().into_iter().map(|scope| printable(scope).into_owned()).collect();
    let sessions = crate::exposure::distinct(leaks.iter().flat_map(|(_, exposure)| &exposure.sessions)).len();
    let last_seen = leaks.iter().filter_map(|(_, exposure)| exposure.last_seen).max();
    if let Some(last_seen) = last_seen.filter(|_| sessions > 0) {
        let age = words::age(machine.date(last_seen), machine.date(machine.now));
        sentences.push(format!("Credentials appear in {}, most recently {age}.", words::count(sessions, "session")));
    }
    let exposed: Vec<_> = assessment.unguarded().map(|host| host.name).collect();
    if !exposed.is_empty() {
        sentences.push(format!("Nothing stops the next leak in {}.", words::list(&exposed, 4)));
    }
    match assessment.gaps().count() {
        0 => {}
        gaps => sentences.push(format!("{} could not be read in full.", words::count(gaps, "file"))),
    }
    sentences.push("Every detected secret in this report is masked.".to_owned());
    sentences
}

fn limits(assessment: &Assessment) -> Vec<String> {
    let skipped = [Subject::Sessions, Subject::Configuration, Subject::Skills]
        .into_iter()
        .filter(|subject| assessment.scans.iter().all(|scan| scan.subject != *subject));
    let skipped = skipped.map(|subject| format!("{}: not part of this scan.", subject.heading()));
    skipped.chain(LIMITS.map(str::to_owned)).collect()
}

impl Tile {
    fn of_findings(anchor: &'static str, label: &'static str, serious: &[&Finding], minor: usize, scan: &Scan) -> Self {
        let counts: Vec<_> = tally(serious.iter().copied())
            .into_iter()
            .map(|(severity, count)| format!("{}\u{a0}{severity}", words::number(count)))
            .collect();
        let detail = match (counts.is_empty(), minor) {
            (false, _) => counts.join(", "),
            (true, 0) => if_empty(scan).to_lowercase(),
            (true, _) => format!("{} minor", words::number(minor)),
        };
        let coverage = &scan.report.coverage;
        let unproven = (coverage.files == 0 || !coverage.gaps.is_empty()).then_some(Severity::Info);
        let tone = serious.first().map(|worst| worst.severity).or(unproven);
        Self { anchor, label, figure: words::number(serious.len()), detail, tone }
    }

    fn of_protection(hosts: &[Protection]) -> Self {
        let guarded = hosts.iter().filter(|host| host.state == GuardState::Enforcing).count();
        let (detail, tone) = match hosts.len() - guarded {
            0 if hosts.is_empty() => ("no agent found".to_owned(), Some(Severity::Info)),
            0 => ("all enforcing".to_owned(), None),
            others => (format!("{others} not enforcing"), Some(Severity::Medium)),
        };
        Self {
            anchor: "protection",
            label: "Hosts guarded",
            figure: format!("{guarded}/{}", hosts.len()),
            detail,
            tone,
        }
    }
}

impl Read {
    fn of(scan: &Scan) -> Self {
        let coverage = &scan.report.coverage;
        Self {
            subject: scan.subject.heading(),
            files: words::number(coverage.files),
            size: words::size(coverage.bytes),
            gaps: coverage.gaps.len(),
            accepted: scan.accepted,
        }
    }
}
