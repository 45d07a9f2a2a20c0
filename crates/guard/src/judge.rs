//! The verdict on an action: the engine's rules with the session's memory, the policy's MCP rules, then the baseline.

use std::path::Path;

use chaperon_actions::{Context, Effect, Engine, Judgement, Memory, Ruling};
use chaperon_hosts::hooks::{Event, Subject};
use chaperon_model::{Action, Finding, Verdict, fingerprint};
use chaperon_policy::Mode;
use chaperon_store::{Dirs, session};

use crate::setting::Setting;
use crate::settle::Objection;
use crate::{Options, results, rules};

/// No real name of a server and a tool has more separators in it.
const MOST_SPLITS: usize = 32;

/// What the hook would make of an action.
#[derive(Debug)]
pub struct Rehearsal {
    /// The verdict and its reasons, after the policy and the baseline.
    pub judgement: Judgement,
    /// What the baseline calls false alarms, with the verdicts that they would have had.
    pub accepted: Vec<Ruling>,
    /// Everything that the action does.
    pub effects: Vec<Effect>,
    /// Whether the hook would act on the verdict.
    pub mode: Mode,
    /// What the hook would warn of, such as a broken policy file. Not masked.
    pub warnings: Vec<String>,
}

/// Judges `action` as the hook would at the start of a session in `cwd`. Nothing is logged, held or remembered.
pub fn rehearse(action: &Action, cwd: &Path, dirs: &Dirs, options: &Options) -> Rehearsal {
    let event = Event {
        subject: Subject::Action(action.clone()),
        cwd: Some(cwd.to_string_lossy()),
        ..Event::unknown(options.agent, "".into())
    };
    let setting = Setting::load(options, Ok(dirs.clone()), &event);
    let (judgement, accepted) = rule_on(action, &event, &setting);
    let effects = Engine::new(&setting.policy, &setting.scanner).effects(action, &context(&setting));
    Rehearsal { judgement, accepted, effects, mode: setting.mode, warnings: setting.trouble.messages() }
}

/// The strictest objection to `action`, or else a false alarm, for the log.
pub(crate) fn action(action: &Action, event: &Event<'_>, setting: &Setting<'_>) -> Option<Objection> {
    let (judgement, accepted) = rule_on(action, event, setting);
    let strictest = judgement.rulings.into_iter().next().filter(|ruling| ruling.verdict != Verdict::Allow);
    let attached = || match action {
        Action::Prompt { text } if event.attaches_mentions => results::attached(text, setting),
        _ => None,
    };
    let objection = |verdict, ruling: Ruling| Objection::new(verdict, ruling.finding, ruling.reason);
    let false_alarm = || accepted.into_iter().next().map(|ruling| objection(Verdict::Allow, ruling));
    strictest.map(|ruling| objection(ruling.verdict, ruling)).or_else(attached).or_else(false_alarm)
}

/// The judgement, and the rulings that the baseline took out of it.
fn rule_on(action: &Action, event: &Event<'_>, setting: &Setting<'_>) -> (Judgement, Vec<Ruling>) {
    let (engine, context) = (Engine::new(&setting.policy, &setting.scanner), context(setting));
    let judge = |memory: &mut Memory| engine.judge(action, &context, memory);
    let Judgement { mut rulings } = match &event.session {
        Some(session) if !matches!(action, Action::Prompt { .. } | Action::Task { .. }) => {
            let (judgement, error) = session::update(&setting.dirs, session, judge);
            error.into_iter().for_each(|error| setting.trouble.add(error));
            judgement
        }
        _ => judge(&mut Memory::default()),
    };
    if let Some(ruling) = tool_rule(action, event, setting) {
        rulings.insert(rulings.partition_point(|other| other.verdict >= ruling.verdict), ruling);
    }
    let is_accepted = |Ruling { verdict, finding, .. }: &mut Ruling| {
        *verdict != Verdict::Allow
            && setting.policy.least_verdict(&finding.rule) == Verdict::Allow
            && setting.accepts(&finding.fingerprint)
    };
    let accepted = rulings.extract_if(.., is_accepted).collect();
    (Judgement { rulings }, accepted)
}

fn context(setting: &Setting<'_>) -> Context {
    let Setting { dirs, options, .. } = setting;
    let context = Context::live(&dirs.home, &setting.cwd, &setting.project);
    let log = setting.log();
    let own_files = [&dirs.config, &dirs.state, log.path()].into_iter().chain(options.policy.as_deref());
    own_files.fold(context, Context::protecting)
}

/// What the policy's `[[rules]]` say about an MCP call. The presets are left to the gateway.
fn tool_rule(action: &Action, event: &Event<'_>, setting: &Setting<'_>) -> Option<Ruling> {
    let Action::Mcp { server, tool, arguments } = action else { return None };
    let separator = event.mcp_separator.unwrap_or("__");
    let joined = server.as_ref().map_or_else(|| tool.clone(), |server| format!("{server}{separator}{tool}"));
    let other_splits = joined.match_indices(separator).take(MOST_SPLITS);
    let other_splits = other_splits.map(|(at, _)| (Some(&joined[..at]), &joined[at + separator.len()..]));
    let mut names = vec![(server.as_deref(), tool.as_str())];
    names.extend(other_splits.filter(|_| event.mcp_separator.is_some()));

    let decision = setting.policy.tool_rule_for_any(&names, arguments)?;
    let rule = &rules::TOOL_POLICY;
    let verdict = Some(decision.verdict).filter(|verdict| *verdict != Verdict::Allow)?;
    let mut finding = Finding::new(rule, setting.scanner.redact(&joined).clip(200));
    // Accepting one call as a false alarm must not lift the rule for other arguments.
    finding.fingerprint = fingerprint(rule.id, &setting.scanner.redact(&format!("{joined} {arguments}")));
    let reason = format!(
        "Chaperon [{}] The MCP tool {} is restricted: {}.\n{}",
        rule.id,
        finding.preview,
        decision.reason.trim_end_matches('.'),
        rule.remedy
    );
    Some(Ruling { finding, verdict, span: 0..0, reason: setting.scanner.redact(&reason) })
}
