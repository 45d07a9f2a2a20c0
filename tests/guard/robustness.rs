//! The guard never bricks an agent, and nothing that the agent controls switches it off.
#![cfg(unix)]

use std::io::Write;
use std::process::Stdio;

use chaperon_guard::INPUT_LIMIT;
use chaperon_testkit::{Outcome, Sandbox, run, sandbox};
use serde_json::json;

use crate::support::*;

/// Runs the hook under the shell's `limits`.
fn limited(sandbox: &Sandbox, limits: &str, input: &str) -> Outcome {
    let script = format!("{limits}; exec \"$0\" guard");
    run(sandbox.program("sh").args(["-c", &script]).arg(&sandbox.binary), input.as_bytes())
}

/// Every verdict stands, whatever is wrong with Chaperon's files.
fn assert_works(hook: impl Fn(&serde_json::Value) -> Outcome) {
    assert_eq!([ALLOWED, ASKED, DENIED].map(|command| hook(&shell(command)).verdict()), ["allow", "ask", "deny"]);
    assert_eq!(hook(&from_codex(shell(ASKED))).verdict(), "deny");
    let mask = hook(&result(&token(1))).replaced();
    assert!(mask.starts_with("[REDACTED:"));
    assert_eq!(hook(&call("Write", json!({ "file_path": ".env", "content": mask }))).verdict(), "deny");
    assert!(hook(&shell(DENIED)).json()["systemMessage"].is_string());
}

#[test]
fn an_unknown_event_passes_with_a_warning_unless_strict() {
    for input in ["", "hello", "[1]", r#"{"hook_event_name":"Novel"}"#, r#"{"hook_event_name":"PreToolUse"}"#] {
        let sandbox = sandbox!();
        let reply = sandbox.pipe(&["guard"], input);
        assert!(reply.verdict() == "allow" && reply.json()["systemMessage"].is_string(), "{input}: {reply:?}");
        assert_eq!(sandbox.logged("outcome"), ["error"]);
        assert_eq!(sandbox.pipe(&["guard", "--strict"], input).verdict(), "deny");
    }
}

#[test]
fn a_broken_policy_falls_back_to_the_built_in_one_unless_strict() {
    let sandbox = sandbox!();
    sandbox.write(POLICY, "[guard]\nmode = 'audit'\nstrcit = true");
    assert_works(|event| sandbox.hook(event));
    assert!(sandbox.hook(&shell(ALLOWED)).stdout.contains("policy.toml: line 3"));
    // Once for each of the two hosts, and not for each call.
    assert_eq!(sandbox.logged("outcome").iter().filter(|outcome| *outcome == "error").count(), 2);
    assert_eq!(sandbox.hook_with(&["--strict"], &shell(ALLOWED)).verdict(), "deny");
}

#[test]
fn a_mistake_in_the_hooks_command_is_only_a_warning() {
    let sandbox = sandbox!();
    assert_works(|event| sandbox.hook_with(&["--agent", "cladue", "--newer-flag"], event));
}

#[test]
fn a_missing_home_changes_no_verdict() {
    let sandbox = sandbox!();
    for home in ["relative", "/dev/null/gone"] {
        assert_works(|event| run(sandbox.command(&["guard"]).env("HOME", home), event.to_string().as_bytes()));
    }
}

#[test]
fn a_state_folder_that_cannot_be_written_changes_no_verdict() {
    let sandbox = sandbox!();
    sandbox.write(".local/state", "a file, which stops root too");
    assert_works(|event| sandbox.hook(event));
    assert_eq!(sandbox.hook(&shell(ALLOWED)).stdout, "");
}

#[test]
fn a_full_disk_changes_no_verdict() {
    let sandbox = sandbox!();
    // With no room for any file, every write fails.
    assert_works(|event| limited(&sandbox, "trap '' XFSZ; ulimit -f 0", &event.to_string()));
    sandbox.hook(&shell(DENIED));
    assert_eq!(sandbox.logged("outcome"), ["denied"]);
}

#[test]
fn a_fifo_in_place_of_any_file_hangs_nothing() {
    let sandbox = sandbox!();
    for name in [POLICY, BASELINE, LOG, "project/.chaperon.toml", "project/pipe", ".local/state/chaperon/key-v1"] {
        let path = sandbox.write(name, "");
        std::fs::remove_file(&path).unwrap();
        assert_eq!(run(sandbox.program("mkfifo").arg(path), b"").code, 0);
    }
    assert_works(|event| sandbox.hook(event));
    assert_eq!(sandbox.hook(&prompt("@pipe @/dev/zero")).verdict(), "allow");
    assert_eq!(sandbox.run(&["log"]).code, 2);
}

#[test]
fn a_lock_that_is_never_released_stalls_nothing_for_long() {
    let sandbox = sandbox!();
    let log = std::fs::File::open(sandbox.write(LOG, "")).unwrap();
    log.lock().unwrap();
    assert_eq!(sandbox.hook(&shell(DENIED)).verdict(), "deny");
    assert_eq!(sandbox.logged("outcome"), ["denied"]);
}

#[test]
fn a_closed_pipe_and_a_deleted_folder_end_it_quietly() {
    let sandbox = sandbox!();
    let mut hook = sandbox.command(&["guard"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    drop(hook.stdout.take());
    hook.stdin.take().unwrap().write_all(shell(DENIED).to_string().as_bytes()).unwrap();
    assert!(hook.wait().unwrap().success());
    assert_eq!(limited(&sandbox, "mkdir d; cd d; rmdir ../d", &shell(DENIED).to_string()).verdict(), "deny");
}

#[test]
fn odd_json_is_still_judged() {
    let sandbox = sandbox!();
    let event = |input: &str| format!(r#"{{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{input}}}"#);
    let deep = format!(r#"{{"x":{}{},"command":"{DENIED}"}}"#, "[".repeat(10_000), "]".repeat(10_000));
    let plain = event(r#"{"command":"rm -rf ~ # é"}"#);
    for input in [
        event(r#"{"command":"rm -rf ~ # \ud83d \u0000"}"#).into_bytes(),
        event(r#"{"\u0063ommand":"\u0072m -rf ~"}"#).into_bytes(),
        event(r#"{"command":"ls","command":"rm -rf ~"}"#).into_bytes(),
        event(r#""{\"command\":\"rm -rf ~\"}""#).into_bytes(),
        event(&deep).into_bytes(),
        format!("\u{feff}{plain}\r\n").into_bytes(),
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        plain.bytes().map(|byte| if byte.is_ascii() { byte } else { 0xff }).collect(),
        plain.as_bytes()[..plain.len() - 4].to_vec(),
    ] {
        let verdict = sandbox.pipe(&["guard"], &input).verdict();
        assert_eq!(verdict, "deny", "{:.200}", String::from_utf8_lossy(&input));
    }
    assert_eq!(sandbox.pipe(&["guard"], event(r#"{"command":"ls"#)).verdict(), "ask");
}

#[test]
fn no_damage_to_an_event_gets_an_invalid_reply_or_a_panic() {
    let (sandbox, mut rng) = (sandbox!(), fastrand::Rng::with_seed(1));
    let hosts = chaperon_hosts::HOSTS.iter().filter_map(|host| Some((host.id, host.hooks?.samples)));
    for (host, sample) in hosts.flat_map(|(host, samples)| samples.lines().map(move |sample| (host, sample))) {
        for _ in 0..4 {
            let mut bytes = sample.replace("TEXT", &format!("{DENIED} {}", token(1))).into_bytes();
            let at = rng.usize(..bytes.len());
            bytes.splice(at..at + rng.usize(..2), rng.choice(*b"\"\\{}[],:\0\xff"));
            let reply = sandbox.pipe(&["guard", "--agent", host], &bytes);
            assert!([0, 2].contains(&reply.code) && !format!("{reply:?}").contains("a bug"), "{reply:?}");
            assert!(reply.stdout.is_empty() || reply.json().is_object(), "{reply:?}");
        }
    }
}

/// Far more than the largest event needs, in KiB and CPU seconds.
const CAPS: &str = "ulimit -v 500000; ulimit -t 60";

#[test]
fn a_secret_at_the_end_of_six_megabytes_is_masked() {
    let sandbox = sandbox!();
    let filler = "GET /index.html 200 in 12 ms\n".repeat(210_000);
    let masked = limited(&sandbox, CAPS, &result(&format!("{filler}{}", token(1))).to_string()).replaced();
    assert!(masked.strip_prefix(&filler).unwrap().starts_with("[REDACTED:"));
}

#[test]
fn past_the_limit_an_action_asks_and_a_result_is_withheld() {
    let sandbox = sandbox!();
    let padded = |event: serde_json::Value| event.to_string().replace("PAD", &" ".repeat(INPUT_LIMIT as usize));
    let asked = limited(&sandbox, CAPS, &padded(with(shell("ls"), json!({ "z": "PAD" }))));
    assert!(asked.verdict() == "ask" && asked.stdout.contains("32 MiB"), "{asked:?}");
    let withheld = limited(&sandbox, CAPS, &padded(with(from_codex(result("")), json!({ "z": "PAD" }))));
    assert!(withheld.verdict() == "deny" && withheld.stdout.contains("withheld"), "{withheld:?}");
    // The keys that say what the event is come after the padding here.
    assert_eq!(limited(&sandbox, CAPS, &padded(with(shell("ls"), json!({ "a": "PAD" })))).verdict(), "deny");
}
