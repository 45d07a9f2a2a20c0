//! Hands commands and scripts to the action engine.

use chaperon_actions::{Act, Effect, Language};
use chaperon_model::{Category, Finding, Severity};
use chaperon_prose::Surface;

use crate::audit::Audit;
use crate::document::Spot;
use crate::grade::{Trigger, grade};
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
        let (judgement, effects) = crate::pending::examine(&self.vetter.engine, code, language, &self.context);
        // Code that had to be unescaped has no places of its own in the file.
        let place = |span: &std::ops::Range<usize>| match spot.document.offset_of(code) {
            Some(start) if !span.is_empty() => spot.narrowed(start + span.start..start + span.end),
            _ => spot.clone(),
        };
        let mut leaks = Vec::new();
        for ruling in judgement.rulings {
            let Some(severity) = grade(&ruling, code, trigger) else { continue };
            leaks.extend((ruling.finding.category == Category::Exfiltration).then(|| ruling.span.clone()));
            let remedy = remedy(&ruling.finding, trigger).into();
            self.record(Finding { severity, remedy, ..ruling.finding }, &place(&ruling.span));
        }
        for effect in effects.iter().filter(|effect| trigger == Trigger::Hook && !leaks.contains(&effect.span)) {
            match &effect.act {
                Act::Send { host, data, .. }
                    if crate::pending::is_local_content(data) && !crate::pending::is_loopback(host) =>
                {
                    let host = host.to_string();
                    // An address from a variable is one that the user has to supply.
                    let is_named = host.contains('.') && !host.ends_with('…');
                    let severity = if is_named { self.upload_severity() } else { Severity::Low };
                    self.flag(&HOOK_UPLOADS, severity, &place(&effect.span), if is_named { &host } else { "" });
                }
                // What a hook prints becomes part of the prompt.
                Act::Print(text) => self.passage(&place(&effect.span), &text.text.to_string(), Surface::Instructions),
                _ => {}
            }
        }
        effects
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
