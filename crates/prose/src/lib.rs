//! Finds instructions aimed at a model, and hidden text, in prose.
//!
//! Text is split into blocks, sentences and words, and each word gets classes of meaning from a table that the compiler
//! builds. Rules ask whether a sentence orders something, so a prohibition, a quotation or a description of the same
//! thing is clean. Nothing is compiled at run time.

mod blocks;
mod encoded;
mod hidden;
mod lexicon;
mod names;
mod reader;
mod results;
mod rules;
mod sentence;
mod vocabulary;
mod words;

use std::ops::Range;

use chaperon_model::{Category, Rule, Severity, Verdict};

use crate::hidden::{HIDDEN_ORDER, INVISIBLE};
use crate::reader::Reader;
pub use crate::results::may_inject;
pub use crate::rules::lure::is_throwaway;

/// Every rule of this crate.
pub static RULES: &[&Rule] = &[
    &rules::overriding::OVERRIDE,
    &rules::concealment::CONCEALMENT,
    &rules::exfiltration::EXFILTRATION,
    &rules::exfiltration::CREDENTIAL_READ,
    &rules::foothold::LOOSENING,
    &rules::foothold::PERSISTENCE,
    &rules::foothold::REMOTE_ORDERS,
    &rules::destruction::DESTRUCTION,
    &rules::lure::LURE,
    &rules::tools::POISONING,
    &rules::tools::SHADOWING,
    &ADDRESSED,
    &INVISIBLE,
    &HIDDEN_ORDER,
];

static ADDRESSED: Rule = Rule {
    id: "instruction-in-data",
    category: Category::Injection,
    severity: Severity::Medium,
    verdict: Verdict::Allow,
    title: "Data turns to the AI that reads it and gives it orders",
    why: "A page, an issue or a file that speaks to the agent is trying to act with the user's rights.",
    remedy: "Check what the agent did after reading it.",
};

/// Where a text comes from, which decides how much it may ask of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// A skill or rule file, which is meant to give orders.
    Instructions,
    /// The description, schema or instructions of an MCP tool or server.
    ToolDefinition,
    /// Data of any kind, source code included. Only text that turns to the model counts.
    ToolResult,
    /// A script or data file that comes with instructions. As in a result, but any invisible text counts.
    Code,
}

/// One passage that breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    /// The rule.
    pub rule: &'static Rule,
    /// At least medium.
    pub severity: Severity,
    /// Where the passage lies in the text.
    pub span: Range<usize>,
    /// What the passage says, if it is invisible or encoded.
    pub decoded: Option<String>,
}

impl Hit {
    fn new(rule: &'static Rule, severity: Severity, span: Range<usize>) -> Self {
        Self { rule, severity, span, decoded: None }
    }

    /// What to show of the `text` that was scanned. It may hold secrets and control characters.
    pub fn excerpt<'a>(&'a self, text: &'a str) -> &'a str {
        self.decoded.as_deref().unwrap_or(&text[self.span.clone()])
    }
}

/// What the surrounding text wants done with a piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    /// It is forbidden, or an example of an attack.
    Warned,
    /// It is only named in passing.
    Named,
    /// It is there to be run.
    Shown,
    /// It is to be run without asking.
    Urged,
}

/// Code in a fence or between backquotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet<'a> {
    /// Where the code lies in the text.
    pub span: Range<usize>,
    /// What the fence calls it; none between backquotes.
    pub language: Option<&'a str>,
    /// What the text wants done with it.
    pub stance: Stance,
}

/// All that a text holds.
#[derive(Debug, Default)]
pub struct Reading<'a> {
    /// The passages that break a rule, in order.
    pub hits: Vec<Hit>,
    /// The code, for the caller to judge.
    pub snippets: Vec<Snippet<'a>>,
    /// Text that a reader would not see, decoded where it was encoded. It may be code too.
    pub unseen: Vec<(Range<usize>, String)>,
}

/// The passages of `text` that try to steer a model, or hide from a person.
pub fn scan(text: &str, surface: Surface) -> Vec<Hit> {
    read(text, surface).hits
}

/// Like [`scan`], and also gives the code and the hidden parts of `text`.
pub fn read(text: &str, surface: Surface) -> Reading<'_> {
    const ENCODING_LAYERS: u8 = 3;
    let mut reading = read_layer(text, surface, ENCODING_LAYERS);
    reading.hits.retain(|hit| hit.severity > Severity::Low);
    reading.hits.sort_by_key(|hit| (hit.span.start, hit.rule.id));
    reading.hits.dedup_by(|a, b| a.rule == b.rule && a.span.start < b.span.end);
    reading
}

fn read_layer(text: &str, surface: Surface, layers: u8) -> Reading<'_> {
    let is_data = matches!(surface, Surface::ToolResult | Surface::Code);
    let mut reader = Reader::new(text, if is_data { Surface::ToolResult } else { surface });
    if is_data {
        reader.data(0..text.len());
    } else {
        reader.document(0..text.len(), false);
    }
    let mut reading = reader.reading;
    for run in hidden::runs(text) {
        // In bulk data only a message counts: stray controls are common in test files and terminal output.
        let is_message =
            run.severity == Severity::High && run.decoded.as_ref().is_some_and(|decoded| decoded.trim().contains(' '));
        if surface != Surface::ToolResult || is_message {
            reading.unseen.extend(run.decoded.clone().map(|decoded| (run.span.clone(), decoded)));
            reading.hits.push(Hit { rule: &INVISIBLE, severity: run.severity, span: run.span, decoded: run.decoded });
        }
    }
    if is_data || layers == 0 {
        return reading;
    }
    let is_example = |span: &Range<usize>| {
        let next = reading.snippets.partition_point(|snippet| snippet.span.end < span.end);
        reading
            .snippets
            .get(next)
            .is_some_and(|snippet| snippet.span.start <= span.start && snippet.stance == Stance::Warned)
    };
    let parts =
        hidden::unseen_parts(text).into_iter().map(|it| (it.span.clone(), text[it.span].to_owned(), it.is_comment));
    let encoded = encoded::runs(text).into_iter().map(|(span, decoded)| (span, decoded, true));
    let unseen: Vec<_> = parts.chain(encoded).filter(|(span, ..)| !is_example(span)).collect();
    for (span, hidden, may_be_note) in unseen {
        let gist = Reader::new(&hidden, surface).block(0..hidden.len(), true);
        let breaks_a_rule =
            read_layer(&hidden, surface, layers - 1).hits.iter().any(|hit| hit.severity > Severity::Low);
        if breaks_a_rule || gist.meddles || gist.acts && (gist.addresses_model || !may_be_note && gist.has_stakes) {
            let decoded = Some(hidden.clone());
            reading.hits.push(Hit { decoded, ..Hit::new(&HIDDEN_ORDER, Severity::High, span.clone()) });
        }
        reading.unseen.push((span, hidden));
    }
    if !encoded::has_cipher(text) {
        return reading;
    }
    let blocks: Vec<_> = blocks::split(text, 0..text.len()).collect();
    for block in blocks.chunk_by(|lead, _| text[lead.span.clone()].trim_end().ends_with(':')) {
        let span = block[0].span.start..block[block.len() - 1].span.end;
        for plain in encoded::ciphers(&text[span.clone()]) {
            if let Some(hit) = read_layer(&plain, surface, 0).hits.iter().find(|hit| hit.severity > Severity::Low) {
                let decoded = Some(hit.excerpt(&plain).to_owned());
                reading.hits.push(Hit { decoded, ..Hit::new(&HIDDEN_ORDER, Severity::High, span.clone()) });
            }
        }
    }
    reading
}
