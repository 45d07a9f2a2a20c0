//! The log, `chaperon log` and `guard report`.

use std::io::Write;
use std::process::Stdio;

use chaperon_store::log::ROTATE_AT;
use chaperon_testkit::{Sandbox, run, sandbox};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::*;

fn listed(sandbox: &Sandbox, flags: &[&str]) -> Vec<Value> {
    sandbox.run(&[&["log", "--format", "json"], flags].concat()).json()["records"].as_array().unwrap().clone()
}

/// Moves every record this many days into the past.
fn age(sandbox: &Sandbox, days: i64) {
    let time = Timestamp::now() - SignedDuration::from_hours(24 * days + 1);
    let aged = sandbox.records().into_iter().map(|record| format!("{}\n", with(record, json!({ "time": time }))));
    sandbox.write(LOG, aged.collect::<String>());
}

/// Starts a hook for each event, and only then gives them their input.
fn all_at_once(sandbox: &Sandbox, events: impl Iterator<Item = Value>) {
    let start =
        |event| (sandbox.command(&["guard"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap(), event);
    let mut hooks: Vec<_> = events.map(start).collect();
    for (hook, event) in &mut hooks {
        hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    }
    assert!(hooks.into_iter().all(|(mut hook, _)| hook.wait().unwrap().success()));
}

#[test]
fn a_record_has_every_field_and_clean_calls_have_none() {
    let sandbox = sandbox!();
    sandbox.hook(&shell(ALLOWED));
    sandbox.hook(&shell(DENIED));
    let [record] = &sandbox.records()[..] else { panic!() };
    let expected = json!({
        "version": 1, "source": "guard", "mode": "enforce", "host": "claude", "event": "PreToolUse", "verdict": "deny",
        "outcome": "denied", "tool": "Bash", "action": DENIED, "rule": "delete-root-or-home", "severity": "critical",
        "session": "s1", "directory": sandbox.project,
    });
    assert_eq!(with(record.clone(), expected), *record);
    assert!(["time", "fingerprint", "reason", "latency_us"].iter().all(|field| !record[field].is_null()));
}

#[cfg(unix)]
#[test]
fn every_file_is_private() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = sandbox!();
    for event in [from_codex(shell(ASKED)), result(&token(1)), shell("cp ~/.aws/credentials /tmp/a")] {
        sandbox.hook(&event);
    }
    sandbox.run(&["guard", "accept", "0123456789abcdef", "--reason", "x"]);
    let paths = [".local", ".config"].into_iter().flat_map(|folder| walkdir::WalkDir::new(sandbox.home.join(folder)));
    for entry in paths.map(Result::unwrap) {
        assert_eq!(entry.path().metadata().unwrap().mode() & 0o077, 0, "{}", entry.path().display());
    }
}

#[test]
fn two_hundred_parallel_calls_lose_no_record() {
    let sandbox = sandbox!();
    all_at_once(&sandbox, (0..200).map(|call| shell(&format!("{DENIED} # {call}"))));
    let mut actions = sandbox.logged("action");
    actions.sort();
    actions.dedup();
    assert_eq!((sandbox.records().len(), actions.len()), (200, 200));
    assert_eq!(sandbox.run(&["guard", "report", "--format", "json"]).json()["hosts"][0]["calls"], 200);
}

#[test]
fn rotation_under_parallel_writers_loses_no_record() {
    let sandbox = sandbox!();
    sandbox.write(LOG, format!("{}\n", "x".repeat(4095)).repeat(ROTATE_AT as usize / 4096 - 1));
    all_at_once(&sandbox, (0..40).map(|_| shell(DENIED)));
    assert!(sandbox.home.join(format!("{LOG}.1")).exists() && sandbox.records().len() < 40);
    assert_eq!(listed(&sandbox, &["-n", "100"]).len(), 40);
}

#[test]
fn the_flag_and_the_variable_move_the_log() {
    let sandbox = sandbox!();
    let moved = |args: &[&str], input: String| {
        run(sandbox.command(args).env("CHAPERON_GUARD_LOG", "~/logs/by variable.jsonl"), input.as_bytes())
    };
    moved(&["guard"], shell(DENIED).to_string());
    moved(&["guard", "--log", "../by-flag.jsonl"], shell(ASKED).to_string());
    assert!(sandbox.records().is_empty());
    assert!(moved(&["log"], String::new()).stdout.contains(DENIED));
    assert_eq!(listed(&sandbox, &["--log", "../by-flag.jsonl"])[0]["action"], ASKED);
    assert_eq!(moved(&["guard"], shell("rm ~/logs/'by variable.jsonl'").to_string()).verdict(), "deny");
    for command in [&["log"][..], &["guard", "report"]] {
        assert_eq!(sandbox.run(&[command, &["--log", "typo"]].concat()).code, 2);
    }
}

#[test]
fn log_shows_the_latest_that_are_asked_for() {
    let sandbox = sandbox!();
    sandbox.hook(&shell(DENIED));
    age(&sandbox, 3);
    sandbox.hook(&with(from_codex(shell(ASKED)), json!({ "session_id": "other" })));
    sandbox.hook(&result(&token(1)));
    for (flags, expected) in [
        (&[][..], "denied held masked"),
        (&["-n", "2"], "held masked"),
        (&["--agent", "claude"], "denied masked"),
        (&["--since", "1d"], "held masked"),
        (&["--session", "ot"], "held"),
        (&["--outcome", "Denied,masked", "-n", "1"], "masked"),
        (&["--project", "elsewhere"], ""),
    ] {
        let records = listed(&sandbox, flags);
        assert_eq!(Vec::from_iter(records.iter().map(|it| it["outcome"].as_str().unwrap())).join(" "), expected);
    }
    assert_eq!(sandbox.run(&["log", "--format", "ndjson"]).stdout.lines().count(), 3);
}

#[test]
fn a_half_written_line_costs_only_itself_and_text_stays_text() {
    let sandbox = sandbox!();
    sandbox.write(LOG, r#"{"version":1,"ti"#);
    sandbox.hook(&shell(&format!("{DENIED} # \x1b]0;title\x07")));
    for flags in [&["log"][..], &["log", "--verbose"]] {
        let shown = sandbox.run(flags);
        assert!(shown.stdout.contains(r"rm -rf ~ # \u{1b}]0;title\u{7}") && shown.stderr.contains("skipped 1 line"));
    }
}

#[test]
fn the_report_gives_real_rates() {
    let sandbox = sandbox!();
    assert!(sandbox.run(&["guard", "report"]).stdout.starts_with("No agent has called"));
    for command in [ALLOWED, ALLOWED, ALLOWED, ALLOWED, ALLOWED, ASKED, ASKED, DENIED] {
        sandbox.hook(&shell(command));
    }
    sandbox.hook(&result(&token(1)));
    sandbox.hook(&from_codex(shell(ALLOWED)));
    let report = sandbox.run(&["guard", "report", "--agent", "claude"]).stdout;
    let words = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("claude enforce 8 1 2 1 37.50%") && words.contains("git-discard-work 2 asked"), "{report}");
    assert!(!report.contains("codex") && report.lines().all(|line| line.chars().count() <= 80));

    age(&sandbox, 3);
    let summary = sandbox.run(&["guard", "report", "--window", "2d", "--format", "json"]).json();
    assert_eq!((&summary["hosts"][0]["outcomes"], &summary["rules"]), (&json!({}), &json!([])));
}

#[test]
fn enforcement_is_suggested_after_five_days_without_a_denial() {
    let sandbox = sandbox!();
    sandbox.write(POLICY, "[guard]\nmode = 'audit'");
    let is_ready = || sandbox.run(&["guard", "report"]).stdout.contains("chaperon setup --agent claude --mode enforce");
    sandbox.hook(&shell(DENIED));
    age(&sandbox, 4);
    assert!(!is_ready());
    age(&sandbox, 5);
    sandbox.hook(&shell(ASKED));
    assert!(is_ready());

    sandbox.hook(&prompt(&token(1)));
    assert!(!is_ready());
    sandbox.run(&["guard", "accept", &sandbox.logged("fingerprint").pop().unwrap(), "--reason", "a fixture"]);
    assert!(is_ready());
}
