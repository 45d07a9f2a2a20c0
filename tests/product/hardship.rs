//! Every command on a machine in trouble: none panics, hangs or loses a file, and the hook still answers.

#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use chaperon_testkit::{Outcome, run};

use crate::world::{Call, World};

/// Runs the rest of its command line after `script`, with mounts of its own, 8 GB of address space and two minutes.
fn after(script: &str) -> Vec<String> {
    let script = format!("{script} && ulimit -v 8000000 && exec timeout 120 \"$@\"");
    ["unshare", "--map-root-user", "--mount", "sh", "-c", &script, "-"].map(String::from).into()
}

/// Makes every call after `script`, and checks that the user's files are as they were.
fn survives(script: &str) {
    let world = World::new();
    let before = world.sandbox.files();
    let wrapper = after(script);
    let wrapper: Vec<_> = wrapper.iter().map(String::as_str).collect();
    for call in &world.calls {
        assert_orderly(call, &run(&mut world.command(&wrapper, call), call.input.as_bytes()));
    }
    for (path, contents) in before {
        assert!(std::fs::read(&path).unwrap() == contents, "{} changed", path.display());
    }

    let verdict = |command: &str| {
        let input =
            format!(r#"{{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{{"command":"{command}"}}}}"#);
        let hook = Call { args: ["guard", "--agent", "claude"].map(String::from).into(), input };
        let outcome = run(&mut world.command(&wrapper, &hook), hook.input.as_bytes());
        assert_eq!(outcome.code, 0, "{outcome:?}");
        outcome.stdout
    };
    assert!(!verdict("ls").contains("permissionDecision"));
    assert!(verdict("rm -rf /").contains(r#""permissionDecision":"deny""#));
}

fn assert_orderly(call: &Call, outcome: &Outcome) {
    let failed_to_start = call.args[0] == "run" && outcome.code == 127;
    assert!((0..=2).contains(&outcome.code) || failed_to_start, "{:?}: {outcome:?}", call.args);
    assert!(
        !outcome.stderr.contains("this bug") && !outcome.stderr.contains("unshare:"),
        "{:?}: {outcome:?}",
        call.args
    );
}

#[test]
fn a_read_only_home_loses_nothing() {
    survives(r#"mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME" && cd "$PWD""#);
}

#[test]
fn a_disk_that_takes_no_byte_loses_nothing() {
    survives("trap '' XFSZ && ulimit -f 0");
}

#[test]
fn a_missing_home_loses_nothing() {
    survives("export HOME=/dev/null/home && cd /proc");
}

#[test]
fn a_closed_pipe_is_no_crash() {
    let world = World::new();
    for call in &world.calls {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let input = world.sandbox.write("../input", &call.input);
        let mut command: Command = world.command(&["timeout", "120"], call);
        let output =
            command.stdin(std::fs::File::open(input).unwrap()).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_orderly(call, &Outcome { code: output.status.code().unwrap_or(-1), stdout: String::new(), stderr });
    }
}
