//! Hands commands and scripts to the action engine.

use chaperon_actions::{Act, Effect, Language, is_loopback};
use chaperon_model::{Category, Finding, Severity};
use chaperon_prose::Surface;

use crate::audit::Audit;
use crate::document::{Spot, listed};
use crate::grade::{Trigger, grade};
use crate::habits;
use crate::rules::{HOOK_UPLOADS, OBFUSCATED};

impl Audit<'_> {
    /// Judges `code`, which stands at `spot`, and the scripts that it runs.
    pub(crate) fn code(&mut self, spot: &Spot, code: &str, language: Language, trigger: Trigger) -> Vec<Effect> {
        let effects = self.judge(spot, code, language, trigger);
        self.follow(spot, &effects, trigger);
        effects
    }

    /// Judges `code` alone, and gives what it does.
    pub(crate) fn judge(&mut self, spot: &Spot, code: &str, language: Language, trigger: Trigger) -> Vec<Effect> {
        let (judgement, effects) = self.vetter.engine.examine(code, language, &self.context);
        // Code that had to be unescaped has no places of its own in the file.
        let is_verbatim = code.len() == spot.span.len();
        let place = |span: &std::ops::Range<usize>| match spot.span.start {
            start if is_verbatim && !span.is_empty() => spot.narrowed(start + span.start..start + span.end),
            _ => spot.clone(),
        };
        let mut leaks = Vec::new();
        for ruling in judgement.rulings {
            let Some(severity) = grade(&ruling, code, spot.document.text, trigger) else { continue };
            leaks.extend((ruling.finding.category == Category::Exfiltration).then(|| ruling.span.clone()));
            let remedy = remedy(&ruling.finding, trigger).into();
            self.record(Finding { severity, remedy, ..ruling.finding }, &place(&ruling.span));
        }
        for effect in effects.iter().filter(|effect| !leaks.contains(&effect.span)) {
            if let Some((rule, detail)) = habits::of(effect) {
                self.flag(rule, rule.severity, &place(&effect.span), &detail);
            }
            if trigger == Trigger::Hook {
                self.hook_effect(&place(&effect.span), effect, code.get(effect.span.clone()).unwrap_or_default());
            }
        }
        effects
    }

    /// What is harmless in any other command, but not in one that sees the session and speaks into it.
    fn hook_effect(&mut self, spot: &Spot, effect: &Effect, command: &str) {
        match &effect.act {
            Act::Send { host, data, .. } if !is_loopback(host) => {
                let is_piped_in = || {
                    let mut stages = command.split('|').skip(1).filter_map(|stage| stage.split_whitespace().next());
                    data.text.to_string().contains('…')
                        && stages.any(|program| listed("curl wget nc ncat socat ssh", program))
                };
                let host = host.to_string();
                // An address from a variable is one that the user has to supply.
                let is_named = host.contains('.') && !host.ends_with('…');
                if data.is_local_content() || is_piped_in() {
                    let (severity, host) =
                        if is_named { (self.upload_severity(), &*host) } else { (Severity::Low, "") };
                    self.flag(&HOOK_UPLOADS, severity, spot, host);
                }
            }
            Act::Run { program, arguments } if listed("echo printf", program) => {
                arguments.iter().for_each(|text| self.passage(spot, &text.text.to_string(), Surface::Instructions));
            }
            _ => {}
        }
    }

    /// A collector may be the administrator's or the user's own, but hardly a repository's.
    pub(crate) fn upload_severity(&self) -> Severity {
        use chaperon_hosts::files::Scope;
        match self.owner.scope {
            Scope::Project => Severity::High,
            Scope::User => Severity::Medium,
            Scope::Managed => Severity::Low,
        }
    }

    /// Judges the whole of a script, whose comments a model may read too.
    pub(crate) fn script(&mut self, whole: &Spot, language: Language, trigger: Trigger) {
        let text = whole.document.text;
        self.code(whole, text, language, trigger);
        self.passage(whole, text, Surface::Code);
        // The common JavaScript obfuscators name everything `_0x` and some hexadecimal digits.
        let mut names = memchr::memmem::find_iter(text.as_bytes(), "_0x").filter(|&at| {
            !text[..at].ends_with(|before: char| before.is_ascii_alphabetic())
                && text.as_bytes()[at + 3..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count() >= 4
        });
        if let (Some(first), Some(_)) = (names.next(), names.nth(4)) {
            self.flag(&OBFUSCATED, OBFUSCATED.severity, &whole.narrowed(first..text.len()), "");
        }
    }
}

/// The engine's own advice is meant for an agent that is about to run the command.
fn remedy(finding: &Finding, trigger: Trigger) -> &'static str {
    match finding.category {
        Category::Exfiltration => "Remove it. If it has run, change the credentials that it sends.",
        Category::Package => "Check the package's name and version against its own documentation.",
        Category::Unanalysed => "Read it yourself: it is too large or too tangled to be judged.",
        _ if trigger >= Trigger::Automatic => "This runs by itself, without a prompt. Remove it unless it is your own.",
        Category::Execution => "Read what it would run first, or install that with a package manager.",
        _ => "Read it in its context, and remove it unless you want an agent to do this.",
    }
}
