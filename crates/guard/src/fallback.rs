//! The reply for a check that panics or does not end. A host whose hook fails or times out runs the action.

use std::time::Duration;

use chaperon_hosts::hooks::{Answer, Asking, Decision, Event, Reply, Stage, Subject, WITHHELD};
use chaperon_model::{Finding, Verdict};
use chaperon_policy::Mode;
use chaperon_store::log::{Outcome, Record, Source};
use jiff::Timestamp;

use crate::rules;
use crate::setting::Setting;

/// Answers in place of a check that takes too long.
#[derive(Clone, Copy, Debug)]
pub struct Watchdog {
    /// How long the check may take.
    pub deadline: Duration,
    /// Gives the host the reply and ends the process. It is called on another thread.
    pub deliver: fn(&Reply),
}

impl Watchdog {
    /// Starts the clock.
    pub(crate) fn start(self, event: &Event<'_>, setting: &Setting<'_>) {
        const REASON: &str = "Chaperon [unchecked-event] This took too long to check. Do it in smaller steps, and look \
            for slow patterns in the repository's .chaperon.toml.";
        let rule = &rules::UNCHECKED;
        if setting.policy.verdict(rule.id, rule.verdict) == Verdict::Allow {
            return;
        }
        let (reply, mut log) = (reply(event, setting.mode, REASON), setting.log());
        // Masking may be what is slow, so nothing of the event goes into the record.
        let record = Record::new(Source::Guard, "timeout".into(), rule.verdict, Outcome::Error);
        let record =
            Record { mode: setting.mode, host: Some(event.host.id.into()), reason: Some(REASON.into()), ..record };
        let watch = move || {
            std::thread::sleep(self.deadline);
            let record = Record { time: Timestamp::now(), ..record }.about(&Finding::new(rule, REASON.into()));
            log.append(&record).ok();
            (self.deliver)(&reply);
        };
        // Without a thread the check itself still runs.
        std::thread::Builder::new().spawn(watch).ok();
    }
}

/// The most careful reply that needs neither a rule nor a file.
pub(crate) fn reply(event: &Event<'_>, mode: Mode, reason: &str) -> Reply {
    let decision = match (&event.subject, event.stage()) {
        _ if mode == Mode::Audit || !event.can_intervene => Decision::Pass,
        (Subject::Result(_), _) => Decision::Replace { json: WITHHELD, note: reason },
        (_, Stage::BeforeTool) if event.asking != Asking::Impossible => Decision::Ask(reason),
        _ => Decision::Deny(reason),
    };
    event.reply(Answer { decision, notice: Some(reason) })
}
