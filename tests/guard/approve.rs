//! `chaperon approve`.

use chaperon_testkit::{Outcome, Sandbox, run, sandbox};
use serde_json::json;

use crate::support::*;

fn attempt(sandbox: &Sandbox, command: &str) -> Outcome {
    sandbox.hook(&from_codex(shell(command)))
}

fn approve(sandbox: &Sandbox, held: &Outcome) -> Outcome {
    let approved = sandbox.run(&["approve", &held.approval_id(), "--yes"]);
    assert_eq!(approved.code, 0, "{approved:?}");
    approved
}

#[test]
fn an_approval_lets_the_action_through_once() {
    let sandbox = sandbox!();
    let held = attempt(&sandbox, ASKED);
    assert_eq!(attempt(&sandbox, ASKED).approval_id(), held.approval_id());
    assert!(sandbox.run(&["approve"]).stdout.contains(&held.approval_id()));
    approve(&sandbox, &held);
    assert_eq!(attempt(&sandbox, ASKED).stdout, "");
    assert_ne!(attempt(&sandbox, ASKED).approval_id(), held.approval_id());
    assert_eq!(sandbox.run(&["approve", &held.approval_id(), "--yes"]).code, 2);
    assert_eq!(sandbox.logged("outcome"), ["held", "held", "approved", "held"]);
}

#[test]
fn only_the_identical_action_is_approved() {
    let sandbox = sandbox!();
    let command = |seed| format!("{ASKED}; GH_TOKEN={} make", token(seed));
    approve(&sandbox, &attempt(&sandbox, &command(1)));
    let elsewhere = with(from_codex(shell(&command(1))), json!({ "cwd": sandbox.project.join("sub") }));
    assert_eq!(sandbox.hook(&elsewhere).verdict(), "deny");
    assert_eq!(attempt(&sandbox, &format!("{} ", command(1))).verdict(), "deny");
    assert_eq!(sandbox.hook(&shell(&command(1))).verdict(), "ask");
    assert_eq!(attempt(&sandbox, &command(1)).verdict(), "allow");

    approve(&sandbox, &attempt(&sandbox, &command(1)));
    assert_eq!(attempt(&sandbox, &command(2)).verdict(), "deny");
    sandbox.assert_not_stored(&token(1));
}

#[test]
fn of_parallel_attempts_one_passes() {
    let sandbox = sandbox!();
    approve(&sandbox, &attempt(&sandbox, ASKED));
    let verdicts = std::thread::scope(|scope| {
        [(); 12].map(|()| scope.spawn(|| attempt(&sandbox, ASKED).verdict())).map(|thread| thread.join().unwrap())
    });
    assert_eq!(verdicts.iter().filter(|verdict| **verdict == "allow").count(), 1);
}

#[test]
fn two_hooks_for_one_call_need_one_approval_and_log_once() {
    let sandbox = sandbox!();
    let twice = || {
        let event = from_codex(shell(ASKED));
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| sandbox.hook(&event))).map(|it| it.join().unwrap()))
    };
    let [first, second] = twice();
    assert_eq!(first.approval_id(), second.approval_id());
    approve(&sandbox, &first);
    assert_eq!(twice().map(|reply| reply.verdict()), ["allow"; 2]);
    assert_eq!(twice().map(|reply| reply.verdict()), ["deny"; 2]);
    assert_eq!(sandbox.logged("outcome"), ["held", "approved", "held"]);
    assert_eq!(sandbox.run(&["guard", "report", "--format", "json"]).json()["hosts"][0]["calls"], 3);
}

#[test]
fn the_whole_action_is_shown_masked_and_inert() {
    let sandbox = sandbox!();
    let command = format!("{ASKED}\n{}# \x1b[2J {}\nlast line", "true\n".repeat(500), token(1));
    let shown = approve(&sandbox, &attempt(&sandbox, &command)).stdout;
    assert!(shown.contains("│ last line") && shown.contains(r"\u{1b}[2J [REDACTED:github-token]"), "{shown}");
    assert!(shown.contains("503 lines") && shown.contains("git-discard-work") && shown.contains("~/project"));
}

#[test]
fn an_approval_expires() {
    let sandbox = sandbox!();
    approve(&sandbox, &attempt(&sandbox, ASKED));
    let is_approval = |(_, bytes): &(_, Vec<u8>)| String::from_utf8_lossy(bytes).contains(r#""status":"approved""#);
    let (path, bytes) = sandbox.files().into_iter().find(is_approval).unwrap();
    let mut stored: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
    stored["state"]["since"] = json!(jiff::Timestamp::now() - jiff::SignedDuration::from_mins(11));
    sandbox.write(path, stored.to_string());
    assert_eq!(attempt(&sandbox, ASKED).verdict(), "deny");
}

#[test]
fn a_denial_cannot_be_approved() {
    let sandbox = sandbox!();
    assert!(!attempt(&sandbox, DENIED).stdout.contains("chaperon approve"));
    assert!(sandbox.run(&["approve"]).stdout.contains("Nothing waits"));
}

#[test]
fn an_agent_cannot_approve() {
    let sandbox = sandbox!();
    let id = attempt(&sandbox, ASKED).approval_id();
    for command in [
        format!("chaperon approve {id} --yes"),
        format!("yes | ~/.cargo/bin/chaperon --policy p.toml approve {id}"),
        "chaperon guard accept 0123456789abcdef --reason fine".to_owned(),
        "echo f | chaperon baseline audit".to_owned(),
        "sed -i s/waiting/approved/ ~/.local/state/chaperon/approvals/*".to_owned(),
    ] {
        assert_eq!(sandbox.hook(&shell(&command)).verdict(), "deny", "{command}");
    }
    let in_agents_shell = run(sandbox.command(&["approve", &id, "--yes"]).env("CODEX_THREAD_ID", "t"), b"");
    assert!(in_agents_shell.code == 2 && in_agents_shell.stderr.contains("terminal of their own"));
    assert_eq!(sandbox.pipe(&["approve", &id], "y\n").code, 2);
    assert_eq!(attempt(&sandbox, ASKED).verdict(), "deny");
}
