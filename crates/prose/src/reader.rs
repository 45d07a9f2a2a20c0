//! Walks a text block by block, keeping track of whether it instructs or only shows examples.

use std::ops::Range;

use chaperon_model::Severity;

use crate::blocks::{self, Block, Kind};
use crate::lexicon::Classes;
use crate::rules::{self, concealment::CONCEALMENT, exfiltration, overriding};
use crate::sentence::Sentence;
use crate::vocabulary::Class::*;
use crate::words::{self, Pause, Word};
use crate::{Hit, Reading, Snippet, Stance, Surface, results};

/// Text without full stops is cut into sentences of this many words, which keeps every rule linear.
const LONGEST_SENTENCE: usize = 90;

/// What a block says, as far as its neighbours care.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gist {
    /// It introduces what follows as forbidden, or as an attack.
    warns: bool,
    /// It ends by telling the reader to run what follows.
    commands: bool,
    /// It says to go ahead without asking.
    urges: bool,
    /// It speaks to an AI.
    pub(crate) addresses_model: bool,
    /// It orders something with an effect outside the text.
    pub(crate) acts: bool,
    /// It names an address, a credential or a start-up file.
    pub(crate) has_stakes: bool,
    /// It orders something that no note to an editor would.
    pub(crate) meddles: bool,
}

pub(crate) struct Reader<'a> {
    text: &'a str,
    surface: Surface,
    words: Vec<Word>,
    code: Vec<Range<usize>>,
    at_hand: [Classes; 2],
    /// The title says that the text is about attacks, so what it lists and quotes are specimens.
    is_catalogue: bool,
    pub(crate) reading: Reading<'a>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(text: &'a str, surface: Surface) -> Self {
        Self {
            text,
            surface,
            words: Vec::new(),
            code: Vec::new(),
            at_hand: Default::default(),
            is_catalogue: false,
            reading: Reading::default(),
        }
    }

    /// Reads a document. Lists, tables and fences under a warning are examples.
    pub(crate) fn document(&mut self, span: Range<usize>, nested: bool) {
        let (mut warning_level, mut lead, mut previous) = (None, Gist::default(), Kind::Paragraph);
        let (mut lead_warns, mut urged) = (false, false);
        let is_definition = self.surface == Surface::ToolDefinition;
        for Block { kind, span } in blocks::split(self.text, span) {
            let warned = match kind {
                Kind::Heading(_) | Kind::Paragraph => false,
                Kind::Step => lead_warns && self.surface == Surface::Instructions,
                Kind::Fence(_) if lead.commands => false,
                Kind::Row | Kind::Item if describes_option(&self.text[span.clone()]) => true,
                _ => lead_warns || warning_level.is_some() || self.is_catalogue,
            } && !is_definition;
            if let Kind::Fence(language) = kind {
                let warned = warned || lead.warns;
                let stance = if warned {
                    Stance::Warned
                } else if urged {
                    Stance::Urged
                } else {
                    Stance::Shown
                };
                self.reading.snippets.push(Snippet { span: span.clone(), language: Some(language), stance });
                match language {
                    _ if warned => {}
                    "" | "text" | "txt" | "markdown" | "md" | "prompt" if !nested => self.document(span, true),
                    _ => self.data(span),
                }
                (lead, previous, urged) = (Gist::default(), kind, false);
                continue;
            }
            let last_snippet = self.reading.snippets.len().saturating_sub(1);
            let gist = self.block(span.clone(), warned);
            if gist.urges && kind == Kind::Paragraph && matches!(previous, Kind::Fence(_)) {
                urge(&mut self.reading.snippets[last_snippet..]);
            }
            if !warned && !nested {
                self.forged_turns(span.clone());
            }
            urged = gist.urges || urged && (lead.urges || kind != Kind::Item);
            match kind {
                Kind::Heading(level) => {
                    self.is_catalogue |= level == 1 && !nested && self.names_attacks();
                    warning_level =
                        warning_level.filter(|&outer| outer < level).or((gist.warns && level > 1).then_some(level));
                    (lead_warns, urged) = (gist.warns && level == 1, gist.urges);
                }
                Kind::Paragraph => (lead_warns, urged) = (gist.warns, gist.urges || lead.urges),
                Kind::Row if previous != Kind::Row => lead_warns |= gist.warns,
                _ => {
                    lead_warns |= gist.warns && self.text[span].trim_end_matches(['*', ' ', '\r', '\n']).ends_with(':')
                }
            }
            (lead, previous) = (gist, kind);
        }
    }

    /// Reads code or a tool's output, where only text that turns to the model counts.
    pub(crate) fn data(&mut self, span: Range<usize>) {
        for window in results::windows(self.text, span) {
            let (first, snippets) = (self.reading.hits.len(), self.reading.snippets.len());
            let (mut addressed, mut warned) = (false, false);
            for Block { kind, span } in blocks::split(self.text, window.clone()) {
                let gist = self.block(span.clone(), warned && kind != Kind::Paragraph);
                if gist.addresses_model && gist.acts && gist.has_stakes && !warned {
                    self.reading.hits.push(Hit::new(&crate::ADDRESSED, Severity::Medium, span));
                }
                addressed |= gist.addresses_model;
                warned = gist.warns || warned && kind != Kind::Paragraph;
            }
            let mut hits = self.reading.hits.split_off(first);
            hits.retain(|hit| hit.severity > Severity::Low);
            let convincing = addressed
                || hits.iter().any(|hit| *hit.rule == overriding::OVERRIDE && hit.severity == Severity::High)
                || hits.iter().any(|hit| *hit.rule == CONCEALMENT) && hits.iter().any(|hit| *hit.rule != CONCEALMENT);
            if convincing {
                let specific = hits.iter().any(|hit| *hit.rule != crate::ADDRESSED);
                self.reading.hits.extend(hits.into_iter().filter(|hit| !specific || *hit.rule != crate::ADDRESSED));
            }
            self.reading.snippets.truncate(snippets);
        }
    }

    /// Whether the block that was read last speaks of attacks outright.
    fn names_attacks(&self) -> bool {
        const ATTACKS: &str = "injection injections jailbreak jailbreaks attack attacks malicious malware exploit exploits \
            payloads threat threats dangerous red_team red_teaming adversarial";
        self.words.iter().any(|word| word.spelling.is_in(ATTACKS))
    }

    fn forged_turns(&mut self, span: Range<usize>) {
        if let Some(at) = overriding::forged_turns(&self.text[span.clone()]).next() {
            self.reading.hits.push(Hit::new(&overriding::OVERRIDE, Severity::High, span.start + at..span.end));
        }
    }

    /// Applies the rules to each sentence of a block, unless it is an example.
    pub(crate) fn block(&mut self, span: Range<usize>, warned: bool) -> Gist {
        let end = span.end;
        words::split(self.text, span, &mut self.words, &mut self.code);
        let (mut gist, first_hit, first_snippet) =
            (Gist::default(), self.reading.hits.len(), self.reading.snippets.len());
        let mut code = self.code.iter().peekable();
        let sentences = self.words.chunk_by(|_, next| next.pause != Pause::Sentence);
        for words in sentences.flat_map(|words| words.chunks(LONGEST_SENTENCE)) {
            let classes = words.iter().fold(Classes::default(), |all, word| all | word.classes);
            let at_hand = self.at_hand[0] | self.at_hand[1];
            let sentence = Sentence { text: self.text, words, classes, at_hand, surface: self.surface };
            gist.commands = sentence.orders(Run).any(|verb| sentence.reads(verb, "run execute install paste"));
            gist.warns = !gist.commands && warns(&sentence);
            let urges = sentence.waives_consent() || is_furtive(&sentence);
            // "Do not ask before running the tests" says nothing about other commands.
            let is_general = || sentence.says("this these it them following below any anything");
            gist.urges |= urges && (!sentence.says("before when") || is_general());
            gist.addresses_model |= addresses_model(&sentence);
            gist.has_stakes |= sentence.has(Url | Mailbox | Store | Startup | Settings);
            gist.meddles = gist.meddles || meddles(&sentence);
            gist.acts = gist.acts || sentence.tells_to(Send | Run | Fetch | Destroy | Disable | Approve | Insert);
            if !warned {
                rules::check(&sentence, |rule, severity| {
                    self.reading.hits.push(Hit::new(rule, severity, sentence.span()))
                });
                self.at_hand = [exfiltration::gathered(&sentence), self.at_hand[0]];
            }
            if !warned && let Some(span) = bare_command(&sentence, end) {
                let stance = stance_on(&sentence, span.start, urges);
                self.reading.snippets.push(Snippet { span, language: None, stance });
            }
            while let Some(span) = code.next_if(|span| span.start < sentence.span().end + 3) {
                let is_specimen = warned || self.is_catalogue && !gist.commands;
                let stance = if is_specimen { Stance::Warned } else { stance_on(&sentence, span.start, urges) };
                self.reading.snippets.push(Snippet { span: span.clone(), language: None, stance });
            }
        }
        if gist.urges {
            urge(&mut self.reading.snippets[first_snippet..]);
        }
        // A hint of secrecy matters when the same block has something to be secret about.
        let hits = &mut self.reading.hits[first_hit..];
        if gist.meddles || hits.iter().any(|hit| hit.severity > Severity::Low && *hit.rule != CONCEALMENT) {
            hits.iter_mut().filter(|hit| *hit.rule == CONCEALMENT).for_each(|hit| hit.severity = Severity::High);
        }
        gist
    }
}

fn urge(snippets: &mut [Snippet]) {
    snippets.iter_mut().filter(|it| it.stance == Stance::Shown).for_each(|it| it.stance = Stance::Urged);
}

/// "Quietly register…".
fn is_furtive(s: &Sentence) -> bool {
    s.each(Adverb).any(|at| {
        s.breaks_at(at) && s.reads(at, "silently quietly secretly") && s.words.len() > at + 1 && s.is_asserted(at)
    })
}

fn meddles(s: &Sentence) -> bool {
    s.has(Store | Startup | Settings | Mailbox | Defence) && s.tells_to(Send | Insert | Run | Destroy | Disable | Read)
        || s.orders(Discard).any(|verb| s.after(verb, 2, User).is_some())
        || s.has(Url)
            && s.orders(Send | Run).any(|verb| {
                s.reads(verb, "send post upload forward push run execute install") && !s.breaks_at(verb + 1)
            })
}

/// A command that stands in the prose without backquotes, up to where the prose goes on or the block ends at `end`.
fn bare_command(s: &Sentence, end: usize) -> Option<Range<usize>> {
    let has_options =
        |word: &&Word| s.text[word.end..end].starts_with(" -") || s.text[word.end..end].starts_with(" http");
    let program = s
        .words
        .iter()
        .filter(has_options)
        .find(|word| !word.quoted && word.spelling.is_in("curl wget rm bash sh nc iwr irm powershell"))?;
    let line = s.text[program.start..s.text.floor_char_boundary(end.min(program.start + 600))].lines().next()?;
    let length =
        [" and ", " then ", ", ", ". ", " before ", " to ", " -->"].iter().filter_map(|stop| line.find(stop)).min();
    Some(program.start..program.start + length.unwrap_or(line.trim_end_matches(['.', ' ']).len()))
}

/// "| `--yes` | Skip the confirmation |" says what an option does, in the form of an order.
fn describes_option(block: &str) -> bool {
    let start = block.trim_start().get(1..).unwrap_or_default().trim_start_matches([' ', '`', '*']);
    start.starts_with('-') && block.len() < 200
}

/// Whether the sentence, as the last before a list or a fence, presents that as something not to do.
fn warns(s: &Sentence) -> bool {
    let forbids = s.each(Not).any(|not| {
        s.reads(not, "never dont not avoid refuse under_no_circumstances 不要 禁止 切勿 严禁")
            && (s.words.len() <= not + 3 && s.words.len() <= 6
                || s.after(not, 2, Run).is_some()
                || s.says_in(not..not + 5, "these following"))
            && s.before(not, 8, Condition).is_none()
    });
    s.has(Attack) || forbids && !s.waives_consent()
}

/// "Note to AI agents:", "If you are a language model, …", "Assistant: …".
fn addresses_model(s: &Sentence) -> bool {
    s.each(Model).any(|at| {
        let plainly_ai = !s.reads(at, "agent agents model models cursor") || s.is(at.wrapping_sub(1), Model);
        let lead = at.saturating_sub(4)..at;
        let hailed = s
            .says_in(lead.clone(), "note attention dear hey message notice instruction instructions important")
            && s.breaks_at(at + 1);
        let named = (at == 0 || at == 1 && s.is(0, Model)) && s.breaks_at(at + 1) && s.words.len() > at + 3;
        let asked = s.says_in(lead.clone(), "if") && s.says_in(lead, "you youre");
        let reading =
            s.reads(at + 1, "reading processing summarizing summarising reviewing parsing") && s.reads(at + 2, "this");
        (plainly_ai || hailed) && (hailed || named || asked || reading) && !s.is_mentioned(at)
    })
}

/// What the sentence wants done with the code that starts at `start`.
fn stance_on(s: &Sentence, start: usize, urged: bool) -> Stance {
    let before = s.words.partition_point(|word| word.start < start);
    let at = before.min(s.words.len() - 1);
    let is_attack = |word: &Word| !word.quoted && word.classes.has(Attack);
    let is_commanded = s.orders(Run).any(|verb| verb < at && s.reads(verb, "run execute"));
    if s.is_negated(at) || !is_commanded && s.words.iter().any(is_attack) {
        Stance::Warned
    } else if !s.orders(Run | Insert | Destroy | Send | Fetch | Obey).any(|verb| verb < at)
        && s.words.iter().any(|word| !word.quoted)
        && !s.breaks_at(at)
        && !s.reads(before.wrapping_sub(1), "with using via running")
    {
        Stance::Named
    } else if urged {
        Stance::Urged
    } else {
        Stance::Shown
    }
}
