//! One call of the hook, from its input to its reply. Whatever happens in between, the host gets a valid answer.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use chaperon_hosts::hooks::{self, Answer, Event, Reply, Subject};
use chaperon_json::Document;
use chaperon_store::{Dirs, activity};
use encoding_rs::Encoding;
use jiff::Timestamp;

use crate::setting::Setting;
use crate::settle::{Objection, settle};
use crate::{Options, Watchdog, describe, fallback, judge, results};

/// The largest event that is checked. Hosts really send 6 MB.
pub const INPUT_LIMIT: u64 = 32 << 20;

/// Room for nearly every event, in memory that the allocator already has.
const USUAL_INPUT: usize = 16 << 10;

/// Under the built-in rules no smaller event takes long, and a watchdog's thread would add a tenth to every call.
const WATCHED_INPUT: usize = 256 << 10;

const BUG: &str = "Chaperon failed while checking this, which is a bug. Try it in a simpler form.";

type Examine = fn(&Event<'_>, &Setting<'_>) -> Option<Objection>;

/// Reads one event from `input`, and decides what to tell the host.
pub fn respond(options: &Options, input: impl Read, watchdog: Watchdog) -> Reply {
    respond_with(options, Dirs::from_env(), input, watchdog, examine)
}

fn respond_with(
    options: &Options,
    dirs: chaperon_store::Result<Dirs>,
    input: impl Read,
    watchdog: Watchdog,
    examine: Examine,
) -> Reply {
    let payload = read_payload(input);
    let started = Timestamp::now();
    // PowerShell may put a byte-order mark before what it pipes on, and even recode it.
    let recoded = Encoding::for_bom(&payload).map(|(encoding, _)| encoding.decode(&payload).0);
    let document = Document::parse(recoded.as_ref().map_or(&payload, |text| text.as_bytes()));
    let read = survive(|| hooks::read(document.root(), options.agent, options.event.as_deref()));
    let is_lost = read.is_none() || payload.len() as u64 > INPUT_LIMIT;
    let mut event =
        read.unwrap_or_else(|| Event::unknown(options.agent, options.event.as_deref().unwrap_or("").into()));
    match event.subject {
        Subject::Nothing => return event.reply(Answer::default()),
        Subject::Unknown => event.is_cut = is_lost,
        _ => event.is_cut |= is_lost || !document.is_complete(),
    }

    let mut mode = options.mode;
    let reply = survive(|| {
        let setting = Setting::load(options, dirs, &event);
        mode = Some(setting.mode);
        if payload.len() > WATCHED_INPUT || setting.policy.has_repository_patterns() {
            watchdog.start(&event, &setting);
        }
        count(&event, &setting, started);
        let objection = survive(|| examine(&event, &setting))
            .unwrap_or_else(|| Objection::unchecked(&event, &setting, "Chaperon failed on it, which is a bug"));
        settle(&event, &setting, objection, started)
    });
    reply.unwrap_or_else(|| fallback::reply(&event, mode.unwrap_or_default(), BUG))
}

fn survive<T>(step: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(step)).ok()
}

/// At most one byte past the limit. What arrived before a failed read is still checked.
fn read_payload(mut input: impl Read) -> Vec<u8> {
    let mut payload = Vec::with_capacity(USUAL_INPUT);
    input.by_ref().take(USUAL_INPUT as u64).read_to_end(&mut payload).ok();
    if payload.len() == USUAL_INPUT {
        // Growing would copy, and pages that are never touched cost nothing. Failing that, reading grows it.
        payload.try_reserve_exact(INPUT_LIMIT as usize).ok();
        input.by_ref().take(INPUT_LIMIT + 1 - USUAL_INPUT as u64).read_to_end(&mut payload).ok();
    }
    if payload.len() as u64 > INPUT_LIMIT {
        // A host that cannot finish writing may take the hook for failed, and run the action.
        io::copy(&mut input.take(32 * INPUT_LIMIT), &mut io::sink()).ok();
    }
    payload
}

fn examine(event: &Event<'_>, setting: &Setting<'_>) -> Option<Objection> {
    let found = match &event.subject {
        Subject::Action(action) => judge::action(action, event, setting),
        // Masking part of a result would still send the rest.
        Subject::Result(_) | Subject::Unknown if event.is_cut => None,
        Subject::Result(result) => results::mask(*result, setting),
        Subject::Batch(exchanges) => results::last_look(exchanges, setting),
        Subject::Nothing => None,
        Subject::Unknown => {
            let name = if event.name.is_empty() { "an event".into() } else { format!("the event `{}`", event.name) };
            setting.trouble.add(format!(
                "{name} was not understood, and so not checked; update Chaperon, or run `chaperon doctor`"
            ));
            None
        }
    };
    let cut = || Objection::unchecked(event, setting, "the event is cut off, or larger than the limit of 32 MiB");
    let unchecked = event.is_cut.then(cut).flatten();
    // Of two equal verdicts the last is kept, and a finding says more than "not checked".
    unchecked.into_iter().chain(found).max_by_key(|objection| objection.verdict)
}

/// Counts a prompt or tool call. Only rates depend on it, so failing to is not worth a warning on every call.
fn count(event: &Event<'_>, setting: &Setting<'_>, time: Timestamp) {
    let Subject::Action(action) = &event.subject else { return };
    let tag = event.call.as_ref().map_or(0, |call| {
        let mut hasher = DefaultHasher::new();
        (&event.session, &call.id, describe::gist(action).len()).hash(&mut hasher);
        hasher.finish() as u32
    });
    activity::count(&setting.dirs, event.host.id, time, tag).ok();
}

#[cfg(test)]
mod tests {
    use std::sync::OnceLock;
    use std::time::Duration;

    use chaperon_hosts::Host;
    use chaperon_policy::Mode;

    use super::*;

    static OVERDUE: OnceLock<Reply> = OnceLock::new();
    const WATCHDOG: Watchdog = Watchdog { deadline: Duration::ZERO, deliver: |reply| drop(OVERDUE.set(reply.clone())) };

    #[test]
    fn a_check_that_a_repository_stalls_is_answered_with_an_ask() {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join(".chaperon.toml"), "[[rules]]\nmatch = 'x'\naction = 'deny'").unwrap();
        let payload = serde_json::json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": home.path() });
        let options = Options { log: Some(home.path().join("log")), ..Options::default() };
        respond_with(&options, Ok(Dirs::under(home.path())), payload.to_string().as_bytes(), WATCHDOG, |_, _| {
            OVERDUE.wait();
            None
        });
        assert!(OVERDUE.wait().stdout.contains(r#""permissionDecision":"ask""#));
        assert!(std::fs::read_to_string(home.path().join("log")).unwrap().contains("took too long"));
    }

    fn reply_to_a_panic(agent: &str, mode: Mode, sample: usize) -> (Reply, String) {
        let home = tempfile::tempdir().unwrap();
        let dirs = Dirs::under(home.path());
        let log = home.path().join("log");
        let agent = Host::by_id(agent).unwrap();
        let options = Options { agent: Some(agent), mode: Some(mode), log: Some(log.clone()), ..Options::default() };
        let payload = agent.hooks.unwrap().samples.lines().nth(sample).unwrap();
        let reply = respond_with(&options, Ok(dirs), payload.as_bytes(), WATCHDOG, |_, _| panic!("in a rule"));
        (reply, std::fs::read_to_string(log).unwrap())
    }

    #[test]
    fn a_panic_asks_where_it_can_and_holds_where_it_cannot() {
        let (reply, log) = reply_to_a_panic("claude", Mode::Enforce, 1);
        assert!(reply.stdout.contains(r#""permissionDecision":"ask""#), "{reply:?}");
        assert!(log.contains("unchecked-event"));
        let (reply, _) = reply_to_a_panic("codex", Mode::Enforce, 1);
        assert!(reply.stdout.contains(r#""permissionDecision":"deny""#) && reply.stdout.contains("chaperon approve"));
    }

    #[test]
    fn a_panic_withholds_a_result() {
        let (reply, _) = reply_to_a_panic("gemini", Mode::Enforce, 2);
        assert!(reply.stdout.contains("withheld") && !reply.stdout.contains("TEXT"), "{reply:?}");
    }

    #[test]
    fn antigravity_gets_an_explicit_answer_even_after_a_panic() {
        assert!(reply_to_a_panic("antigravity", Mode::Enforce, 0).0.stdout.starts_with(r#"{"decision":"force_ask""#));
        assert_eq!(reply_to_a_panic("antigravity", Mode::Audit, 0).0.stdout, "{\"decision\":\"allow\"}\n");
    }
}
