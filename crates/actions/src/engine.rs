//! The one way in, for the hook, the history scan, the gateway and the vetting of files.

use std::cmp::Reverse;
use std::ops::Range;

use chaperon_model::{Action, Category, Finding, Redacted, Rule, Severity, Verdict, fingerprint};
use chaperon_policy::Policy;
use chaperon_secrets::Scanner;

use crate::data::{GAPS, Origin, Source};
use crate::lower::{Lowering, Written};
use crate::memory::Risk;
use crate::rules::{self, Hit, Inquiry};
use crate::{Act, Context, Data, Effect, Judgement, Language, Memory, Ruling, Text};

/// The findings of one rule that an action is reported with.
const MOST_PER_RULE: usize = 8;
/// A longer script is not judged when it is written, but read from the disk if it is run.
const LONGEST_JUDGED_SCRIPT: usize = 16 * 1024;
/// The steps of a chain, and the risks of a script, that are kept.
const MOST_STEPS: usize = 4;
const LONGEST_QUOTE: usize = 200;

/// Judges actions under a policy. Free to build.
#[derive(Clone, Copy)]
pub struct Engine<'a> {
    policy: &'a Policy,
    scanner: &'a Scanner,
}

impl<'a> Engine<'a> {
    /// An engine that applies `policy`, and finds and masks secrets with `scanner`.
    pub fn new(policy: &'a Policy, scanner: &'a Scanner) -> Self {
        Self { policy, scanner }
    }

    /// Judges `action` in the light of the session so far, and notes in `memory` what it leaves in files.
    pub fn judge(&self, action: &Action, context: &Context, memory: &mut Memory) -> Judgement {
        let mut lowering = Lowering::new(self.policy, context, memory);
        lowering.action(action);
        let Lowering { root, effects, written, .. } = lowering;
        let judgement = self.rule_on(&effects, &root, context);
        for file in written {
            self.remember(file, &root, context, memory, judgement.verdict());
        }
        judgement
    }

    /// Judges a whole script. Spans are in `text`.
    pub fn judge_source(&self, text: &str, language: Language, context: &Context) -> Judgement {
        self.judge_script(text.into(), language, context, &Memory::default())
    }

    /// Everything that `action` does, with the programs that it runs, in order.
    pub fn effects(&self, action: &Action, context: &Context) -> Vec<Effect> {
        self.list(context, |lowering| lowering.action(action))
    }

    /// Like [`Engine::effects`], for a whole script.
    pub fn source_effects(&self, text: &str, language: Language, context: &Context) -> Vec<Effect> {
        let input = Data::default().marked(Origin::Local, "its input");
        self.list(context, |lowering| lowering.source(text.into(), language, &input))
    }

    /// [`Engine::judge_source`] and [`Engine::source_effects`] in one pass.
    pub fn examine(&self, text: &str, language: Language, context: &Context) -> (Judgement, Vec<Effect>) {
        let effects = self.source_effects(text, language, context);
        (self.rule_on(&effects, text, context), effects)
    }

    fn list(&self, context: &Context, lower: impl FnOnce(&mut Lowering)) -> Vec<Effect> {
        let memory = Memory::default();
        let mut lowering = Lowering::new(self.policy, context, &memory);
        lowering.lists_programs = true;
        lower(&mut lowering);
        lowering.effects
    }

    fn judge_script(&self, text: Text, language: Language, context: &Context, memory: &Memory) -> Judgement {
        let mut lowering = Lowering::new(self.policy, context, memory);
        lowering.source(text, language, &Data::default());
        self.rule_on(&lowering.effects, &lowering.root, context)
    }

    fn rule_on(&self, effects: &[Effect], text: &str, context: &Context) -> Judgement {
        let mut rulings: Vec<Ruling> = Vec::new();
        let mut inquiry = Inquiry { context, scanner: self.scanner, unscanned: Some(text), hits: Vec::new() };
        let mut quotes = Quotes::new(self.scanner, text);
        let mut reported: Vec<(&str, Verdict)> = Vec::new();
        // Counted by verdict too, so that findings which the policy excuses cannot crowd out one that it does not.
        let mut has_room = |rule, verdict| {
            let is_full = reported.iter().filter(|&&other| other == (rule, verdict)).count() >= MOST_PER_RULE;
            reported.extend((!is_full).then_some((rule, verdict)));
            !is_full
        };
        for effect in effects {
            if let Act::Listed(index) = effect.act
                && let Some(rule) = self.policy.commands().nth(index)
                && has_room(&rule.id, rule.verdict)
            {
                let mut finding = Finding::new(&COMMAND_RULE, quotes.quote(&effect.span));
                finding.rule = self.scanner.redact(&rule.id);
                finding.fingerprint = fingerprint(&finding.rule, &finding.preview);
                finding.title = rule.reason.as_ref().map_or(finding.title, |reason| self.scanner.redact(reason));
                rulings.push(self.ruling(finding, rule.verdict, effect));
            }
            rules::check(effect, &mut inquiry);
            for hit in inquiry.hits.drain(..) {
                let verdict = self.verdict(&hit, effect, context);
                if has_room(hit.rule.id, verdict) {
                    let ruling = self.ruling(self.finding(hit, effect, &mut quotes, context), verdict, effect);
                    let is_repeat = |other: &Ruling| other.finding == ruling.finding && other.span == ruling.span;
                    if !rulings.iter().any(is_repeat) {
                        rulings.push(ruling);
                    }
                }
            }
        }
        rulings.sort_by_key(|ruling| Reverse((ruling.verdict, ruling.finding.severity)));
        Judgement { rulings }
    }

    fn verdict(&self, hit: &Hit, effect: &Effect, context: &Context) -> Verdict {
        let is_exempt = effect.is_exempt && hit.verdict == Verdict::Ask;
        if is_exempt || hit.subject.is_allowed(self.policy.allow(), context) {
            self.policy.least_verdict(hit.rule.id)
        } else {
            self.policy.verdict(hit.rule.id, hit.verdict)
        }
    }

    fn finding(&self, hit: Hit, effect: &Effect, quotes: &mut Quotes, context: &Context) -> Finding {
        let detail = self.scanner.redact(&hit.detail.replace(GAPS, "…")).clip(LONGEST_QUOTE);
        let (title, preview) = match &effect.act {
            Act::Recalled { title, quote, .. } => (title.clone(), quote.clone()),
            _ => {
                let quote = if effect.span.is_empty() { detail.clone() } else { quotes.quote(&effect.span) };
                (self.scanner.redact(&format!("{}: {detail}", hit.rule.title)), quote)
            }
        };
        let wrote = |script: &Text| format!("the agent wrote {}", crate::path::shown(script, context));
        let mut chain = hit.chain;
        chain.extend(effect.script.as_ref().map(|script| self.scanner.redact(&wrote(script))));
        let mut finding = Finding { title, chain, ..Finding::new(hit.rule, preview) };
        // Two secrets of one kind are masked alike, and accepting one must not accept the other.
        if let Some(secret) = hit.secret {
            finding.fingerprint = secret;
        }
        finding
    }

    fn ruling(&self, finding: Finding, verdict: Verdict, effect: &Effect) -> Ruling {
        let mut reason = format!("Chaperon [{}] {}.", finding.rule, finding.title.trim_end_matches('.'));
        if !finding.title.ends_with(&*finding.preview) {
            reason += &format!("\nIn: {}", finding.preview);
        }
        for step in &finding.chain {
            reason += &format!("\nEarlier: {step}");
        }
        reason += &format!("\n{}", finding.remedy);
        if !matches!(effect.act, Act::Prompt(_)) {
            reason += " Do not work around this with another command or tool; if it is needed, tell the user why.";
        }
        Ruling { reason: self.scanner.redact(&reason), finding, verdict, span: effect.span.clone() }
    }

    fn remember(&self, file: Written, text: &str, context: &Context, memory: &mut Memory, verdict: Verdict) {
        let Written { mut note, span } = file;
        if context.is_live
            && let Some(data) = note.unread.take()
        {
            let mut secrets = data.literals().flat_map(|(text, _)| rules::secrets_in(self.scanner, text));
            note.sources.extend(secrets.next().map(|secret| Source::new(Origin::Secret, Text::from(&*secret.title))));
            match Language::of(&note.path, &data) {
                Some(_) if data.len() > LONGEST_JUDGED_SCRIPT => note.is_long_script = true,
                Some(language) => {
                    let rulings = self.judge_script(data.text.clone(), language, context, memory).rulings;
                    note.risks.extend(rulings.into_iter().filter_map(risk));
                    note.risks.truncate(MOST_STEPS);
                }
                None => {}
            }
        }
        if note.is_marked() {
            let masked = |text: &str| Text::from(&*self.scanner.redact(text));
            let wrote = format!("the agent wrote {}", crate::path::shown(&note.path, context));
            let step = if span.is_empty() {
                self.scanner.redact(&wrote)
            } else {
                Quotes::new(self.scanner, text).quote(&span)
            };
            note.sources.truncate(MOST_STEPS);
            for source in &mut note.sources {
                source.name = masked(&source.name);
                if source.steps.last() != Some(&step) {
                    source.steps.truncate(MOST_STEPS - 1);
                    source.steps.push(step.clone());
                }
            }
            note.path = masked(&note.path);
            note.link = note.link.as_deref().map(masked);
        } else if verdict != Verdict::Allow {
            // The action may never run, and then the file keeps what it held.
            return;
        }
        memory.remember(note);
    }
}

fn risk(ruling: Ruling) -> Option<Risk> {
    let Finding { rule, category, title, preview: quote, .. } = ruling.finding;
    let counts = ruling.verdict != Verdict::Allow && category != Category::Unanalysed;
    counts.then(|| Risk { rule: (*rule).into(), verdict: ruling.verdict, title, quote })
}

/// Stands in for the user's command rules, which bring their own id, verdict and reason.
static COMMAND_RULE: Rule = Rule {
    id: "",
    category: Category::Permission,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "The policy names this command",
    why: "",
    remedy: "It is listed under [[commands]] in the policy file.",
};

/// Quotes parts of a text, masked.
pub struct Quotes<'q> {
    scanner: &'q Scanner,
    text: &'q str,
    secrets: Option<Vec<Range<usize>>>,
}

impl<'q> Quotes<'q> {
    /// Costs nothing until something is quoted.
    pub fn new(scanner: &'q Scanner, text: &'q str) -> Self {
        Self { scanner, text, secrets: None }
    }

    /// Secrets are looked for in the whole text, since what gives one away may stand outside the part.
    pub fn quote(&mut self, span: &Range<usize>) -> Redacted {
        let find = || self.scanner.find(self.text.as_bytes()).into_iter().map(|secret| secret.span).collect();
        let secrets = self.secrets.get_or_insert_with(find);
        let end = self.text.floor_char_boundary(span.end.min(span.start + 8 * LONGEST_QUOTE));
        let (mut quote, mut at) = (String::new(), span.start);
        for secret in secrets.iter().filter(|secret| secret.start < end && secret.end > span.start) {
            quote.extend([self.text.get(at..secret.start).unwrap_or_default(), "[secret]"]);
            at = at.max(secret.end);
        }
        quote.push_str(self.text.get(at..end).unwrap_or_default());
        let line = quote.split_ascii_whitespace().collect::<Vec<_>>().join(" ").replace(GAPS, "…");
        self.scanner.redact(&line).clip(LONGEST_QUOTE)
    }
}
