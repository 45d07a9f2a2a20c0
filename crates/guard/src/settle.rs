//! Turns an objection into what the host can do about it, and into a log record.

use std::time::Duration;

use chaperon_hosts::hooks::{Answer, Asking, Decision, Event, Reply, Stage, Subject, WITHHELD};
use chaperon_model::{Action, Category, Finding, Redacted, Verdict, printable, printable_lines};
use chaperon_policy::Mode;
use chaperon_store::approvals::{Approvals, Request, Sighting, Standing};
use chaperon_store::digest;
use chaperon_store::log::{Outcome, Record, Source};
use jiff::Timestamp;

use crate::setting::Setting;
use crate::{describe, rules};

/// The most characters of an action or a name that a log record keeps.
const LOGGED_TEXT: usize = 300;

/// The same trouble is logged once in this time, however many calls meet it.
const TROUBLE_INTERVAL: Duration = Duration::from_secs(60);

/// Why something should not simply go on.
pub(crate) struct Objection {
    /// `Allow` if the baseline calls it a false alarm, which is only logged.
    pub(crate) verdict: Verdict,
    pub(crate) finding: Finding,
    pub(crate) reason: Redacted,
    /// For a result: what the model should get instead, as JSON.
    pub(crate) replacement: Option<String>,
}

impl Objection {
    pub(crate) fn new(verdict: Verdict, finding: Finding, reason: Redacted) -> Self {
        Self { verdict, finding, reason, replacement: None }
    }

    /// The objection to an event that was not wholly checked, unless the policy allows that.
    pub(crate) fn unchecked(event: &Event<'_>, setting: &Setting<'_>, cause: &'static str) -> Option<Self> {
        let rule = &rules::UNCHECKED;
        let verdict = setting.policy.verdict(rule.id, rule.verdict);
        let reason = format!("Chaperon [{}] This was not wholly checked, since {cause}.\n{}", rule.id, rule.remedy);
        let replacement = matches!(event.subject, Subject::Result(_)).then(|| WITHHELD.to_owned());
        let objection = Self::new(verdict, Finding::new(rule, cause.into()), setting.scanner.redact(&reason));
        (verdict != Verdict::Allow).then_some(Self { replacement, ..objection })
    }
}

/// What came of an objection.
struct Settlement {
    outcome: Outcome,
    /// The id under which the action waits for `chaperon approve`.
    approval: Option<String>,
}

/// Acts on `objection` as far as the host and the mode allow, logs it, and gives the reply.
pub(crate) fn settle(
    event: &Event<'_>,
    setting: &Setting<'_>,
    objection: Option<Objection>,
    started: Timestamp,
) -> Reply {
    if objection.is_none() && setting.trouble.messages().is_empty() {
        return event.reply(Answer::default());
    }
    let is_enforced = setting.mode == Mode::Enforce;
    let settled = objection.map(|objection| {
        let settlement = resolve(event, setting, &objection);
        log_objection(event, setting, &objection, &settlement, started);
        (objection, settlement)
    });
    // Every result follows a call, which has already shown what is wrong.
    let is_repeat =
        settled.is_none() && event.stage() == Stage::AfterTool && !matches!(event.subject, Subject::Unknown);
    let fails_closed = setting.is_strict && event.can_intervene && event.stage() != Stage::AfterTool;
    let trouble = setting.trouble.messages();
    let warning = (!trouble.is_empty() && !is_repeat).then(|| warn(event, setting, &trouble, fails_closed));

    let settled = settled.filter(|_| is_enforced);
    let reason =
        settled.as_ref().map(|(objection, settlement)| explain(event, objection, settlement)).unwrap_or_default();
    let outcome = settled.as_ref().map(|(_, settlement)| settlement.outcome);
    let replacement = settled.as_ref().and_then(|(objection, _)| objection.replacement.as_deref());
    let decision = match (outcome, &warning, replacement) {
        (Some(Outcome::Denied), ..) => Decision::Deny(&reason),
        (_, Some(warning), _) if fails_closed && is_enforced => Decision::Deny(warning),
        (Some(Outcome::Held), ..) => Decision::Deny(&reason),
        (Some(Outcome::Asked), ..) => Decision::Ask(&reason),
        (Some(Outcome::Masked), _, Some(json)) => Decision::Replace { json, note: &reason },
        _ => Decision::Pass,
    };
    let notice = if outcome == Some(Outcome::Exposed) { Some(&reason) } else { warning.as_ref() };
    event.reply(Answer { decision, notice: notice.map(String::as_str) })
}

fn resolve(event: &Event<'_>, setting: &Setting<'_>, objection: &Objection) -> Settlement {
    let plain = |outcome| Settlement { outcome, approval: None };
    let action = match (objection.verdict, &event.subject) {
        (Verdict::Allow, _) => return plain(Outcome::Accepted),
        _ if !event.can_intervene => return plain(Outcome::Exposed),
        _ if objection.replacement.is_some() => return plain(Outcome::Masked),
        (Verdict::Ask, Subject::Action(action)) => action,
        _ => return plain(Outcome::Denied),
    };
    let asking = if event.stage() == Stage::Prompt { Asking::Impossible } else { event.asking };
    let outcome = if asking == Asking::Impossible { Outcome::Held } else { Outcome::Asked };
    if setting.mode == Mode::Audit {
        return plain(outcome);
    }

    let exact = describe::whole(action);
    let directory = match action {
        Action::Shell { directory: Some(directory), .. } => setting.cwd.join(directory),
        _ => setting.cwd.clone(),
    };
    let request = Request {
        origin: event.host.name.into(),
        directory: setting.scanner.redact(&directory.to_string_lossy()),
        action: setting.scanner.redact(&exact),
        reason: objection.reason.clone(),
    };
    let (approvals, sighting) = (Approvals::new(&setting.dirs), sighting(event));
    let standing = if asking == Asking::Dialog {
        // Another hook may have seen the same call through an event that cannot ask.
        approvals.take(&request, exact.as_bytes(), sighting.as_ref()).map(|taken| taken.then_some(Standing::Approved))
    } else {
        approvals.take_or_hold(&request, exact.as_bytes(), sighting.as_ref()).map(Some)
    };
    match setting.trouble.check(standing).flatten() {
        Some(Standing::Approved) => plain(Outcome::Approved),
        Some(Standing::Held(id)) => Settlement { outcome, approval: Some(id) },
        None => plain(outcome),
    }
}

fn sighting(event: &Event<'_>) -> Option<Sighting> {
    let call = event.call.as_ref()?;
    Some(Sighting { call: digest([event.session.as_deref().unwrap_or(""), &call.id]), within: call.within })
}

/// The objection's reason, and what can be done about it in this host.
fn explain(event: &Event<'_>, objection: &Objection, settlement: &Settlement) -> String {
    let reason = printable_lines(&objection.reason);
    match (settlement.outcome, &settlement.approval) {
        (Outcome::Held, Some(id)) => format!(
            "{reason}\nThis host cannot ask. To let it through once, the user runs `chaperon approve {id}` in their \
             own terminal; then repeat it unchanged."
        ),
        (Outcome::Held, None) => format!("{reason}\nThis host cannot ask, so the user has to do it themselves."),
        (Outcome::Asked, Some(id)) => format!(
            "{reason}\nIf nobody can be asked here, the user runs `chaperon approve {id}` in their own terminal; then \
             repeat it unchanged."
        ),
        (Outcome::Exposed, _) => {
            let Finding { rule, title, remedy, .. } = &objection.finding;
            format!("Chaperon [{rule}] This host gives no way to keep this from the model: {title}. {remedy}")
        }
        // No model reads the reason for a prompt, so it may tell the way around.
        _ if event.stage() == Stage::Prompt && objection.finding.category == Category::Secret => {
            format!("{reason}\n{}", accept_hint(&objection.finding))
        }
        _ => reason.into_owned(),
    }
}

pub(crate) fn accept_hint(finding: &Finding) -> String {
    format!("If it is no secret, run `chaperon guard accept {} --reason WHY` in a terminal.", finding.fingerprint)
}

fn log_objection(
    event: &Event<'_>,
    setting: &Setting<'_>,
    objection: &Objection,
    settlement: &Settlement,
    started: Timestamp,
) {
    // A masked result stops nothing.
    let verdict = if settlement.outcome == Outcome::Masked { Verdict::Allow } else { objection.verdict };
    let mut record = record(event, setting, verdict, settlement.outcome).about(&objection.finding);
    record.reason = Some(objection.reason.clone());
    record.approval.clone_from(&settlement.approval);
    record.latency_us = u64::try_from(record.time.duration_since(started).as_micros()).ok();
    let logged = match sighting(event) {
        Some(Sighting { call, within }) => {
            // One hook may ask where another holds, and the two still saw one action.
            let kind = format!("{:?} {}", event.stage(), settlement.outcome == Outcome::Approved);
            let action = record.action.as_deref().unwrap_or("");
            record.call = Some(call_id(setting, [&call, &kind, action, &objection.finding.fingerprint]));
            setting.log().append_once(&record, within)
        }
        None => setting.log().append(&record),
    };
    setting.trouble.check(logged);
}

/// Logs `trouble`, and words it for the user.
fn warn(event: &Event<'_>, setting: &Setting<'_>, trouble: &[String], fails_closed: bool) -> String {
    let message = setting.scanner.redact(&trouble.join("; ")).clip(1000);
    let verdict = if fails_closed { Verdict::Deny } else { Verdict::Allow };
    let call = call_id(setting, [event.host.id, &message, &verdict.to_string()]);
    let record =
        Record { reason: Some(message.clone()), call: Some(call), ..record(event, setting, verdict, Outcome::Error) };
    // The trouble may be with the log itself, and the user is told either way.
    setting.log().append_once(&record, TROUBLE_INTERVAL).ok();
    let opening =
        if fails_closed { "Chaperon is strict, and stops everything until this is fixed" } else { "Chaperon" };
    format!("{opening}: {}", printable(&message))
}

fn call_id<const N: usize>(setting: &Setting<'_>, parts: [&str; N]) -> Redacted {
    setting.scanner.redact(&digest(parts)[..16])
}

fn record(event: &Event<'_>, setting: &Setting<'_>, verdict: Verdict, outcome: Outcome) -> Record {
    let short = |text: &str| setting.scanner.redact(text).clip(LOGGED_TEXT);
    let (server, action) = match &event.subject {
        // What the user typed is theirs; the reason quotes as much as is needed.
        Subject::Action(Action::Prompt { .. }) => (None, None),
        Subject::Action(action @ Action::Mcp { server, .. }) => (server.as_deref(), Some(describe::gist(action))),
        Subject::Action(action) => (None, Some(describe::gist(action))),
        _ => (None, None),
    };
    Record {
        mode: setting.mode,
        host: Some(event.host.id.into()),
        server: server.map(short),
        tool: event.tool.as_deref().map(short),
        action: action.map(short),
        session: event.session.as_deref().map(short),
        directory: Some(short(&setting.cwd.to_string_lossy())),
        ..Record::new(Source::Guard, short(&event.name), verdict, outcome)
    }
}
