//! One finding, as the page shows it.

use chaperon_model::{Category, Finding, Severity, printable, printable_lines};

use crate::exposure::Exposure;
use crate::{Machine, layout, words};

/// The projects, sessions or files that one finding names. The JSON format has them all.
const NAMED: usize = 5;
/// The columns of text that a minor finding quotes.
const GLIMPSE: usize = 100;

pub struct Item {
    pub severity: Severity,
    pub title: String,
    /// What is shown of a credential.
    pub preview: Option<String>,
    /// The offending text of any other finding.
    pub excerpt: Option<String>,
    /// The earlier steps of an attack.
    pub chain: Vec<String>,
    pub remedy: Prose,
    pub facts: Vec<Fact>,
    pub rule: String,
    pub fingerprint: String,
    pub catalogues: String,
}

/// A labelled line, such as the projects that a credential was seen in.
pub struct Fact {
    pub label: &'static str,
    pub value: Prose,
}

/// Words, some of which are code or scanned text.
#[derive(Default)]
pub struct Prose(pub Vec<Run>);

pub struct Run {
    pub text: String,
    pub is_code: bool,
}

impl Prose {
    /// `text`, with what stands between backticks as code.
    pub fn new(text: &str) -> Self {
        let runs = if text.matches('`').count().is_multiple_of(2) { usize::MAX } else { 1 };
        let mut prose = Self::default();
        text.splitn(runs, '`')
            .zip([false, true].into_iter().cycle())
            .for_each(|(run, is_code)| prose.push(run, is_code));
        prose
    }

    /// The first few of `names`, as code.
    fn names(names: impl ExactSizeIterator<Item = impl AsRef<str>>) -> Self {
        let (mut prose, total) = (Self::default(), names.len());
        for (index, name) in names.take(NAMED).enumerate() {
            prose.push(if index == 0 { "" } else { ", " }, false);
            prose.push(name.as_ref(), true);
        }
        if total > NAMED {
            prose.push(&format!(" and {} more", words::number(total - NAMED)), false);
        }
        prose
    }

    fn push(&mut self, text: &str, is_code: bool) {
        if !text.is_empty() {
            self.0.push(Run { text: printable(text).into_owned(), is_code });
        }
    }
}

impl Item {
    pub fn new(finding: &Finding, machine: &Machine) -> Self {
        let is_secret = finding.category == Category::Secret;
        let shown = Some(finding.preview.trim()).filter(|preview| !preview.is_empty());
        let taxonomy = finding.category.taxonomy();
        Self {
            severity: finding.severity,
            title: printable(&finding.title).into_owned(),
            preview: shown.filter(|_| is_secret).map(|preview| printable(preview).into_owned()),
            excerpt: shown.filter(|_| !is_secret).map(|preview| printable_lines(preview).into_owned()),
            chain: finding.chain.iter().map(|step| printable(step).into_owned()).collect(),
            remedy: Prose::new(&finding.remedy),
            facts: facts(finding, machine),
            rule: printable(&finding.rule).into_owned(),
            fingerprint: printable(&finding.fingerprint).into_owned(),
            catalogues: [taxonomy.cwe, taxonomy.owasp_llm, taxonomy.atlas].join(" · "),
        }
    }

    /// The preview or the start of the excerpt, on one line.
    pub fn glimpse(&self) -> Option<String> {
        self.preview.as_ref().or(self.excerpt.as_ref()).map(|text| layout::clip(&printable(text), GLIMPSE))
    }
}

fn facts(finding: &Finding, machine: &Machine) -> Vec<Fact> {
    let exposure = Exposure::of(finding);
    let mut files: Vec<_> = finding.locations.iter().map(|place| (&place.path, place.line)).collect();
    files.dedup();
    // Sessions are found by their id, so their files would only be noise.
    let files = if exposure.sessions.is_empty() { &files[..] } else { &[] };
    let file = |&(path, line): &(&chaperon_model::Redacted, _)| words::file_and_line(machine.shorten(path), line);
    let keys = crate::exposure::distinct(finding.locations.iter().filter_map(|place| place.key.as_deref()));
    let facts = [
        ("How", Prose::new(&exposure.ways().join(", "))),
        ("Seen", Prose::new(&exposure.when(machine))),
        ("Project", Prose::names(exposure.projects.iter().map(|project| machine.shorten(project)))),
        ("Host", Prose::new(&exposure.host_names().join(", "))),
        ("Session", Prose::names(exposure.sessions.iter().map(|id| words::short_id(id)))),
        ("File", Prose::names(files.iter().map(file))),
        ("Key", Prose::names(keys.iter().take(if files.is_empty() { 0 } else { keys.len() }))),
    ];
    facts.into_iter().filter(|(_, value)| !value.0.is_empty()).map(|(label, value)| Fact { label, value }).collect()
}
