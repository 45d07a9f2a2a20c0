//! The hook, as a whole process, in turns with a program that only reads its input.

use std::assert_matches;
use std::process::Command;

use chaperon_hosts::{HOSTS, hooks};
use chaperon_json::Document;
use chaperon_testkit::{Sandbox, repository};
use serde_json::json;

use crate::inputs::{self, event, shell_event};
use crate::measure::{call, megabytes, quantile, time, usage};
use crate::{Bench, built, heading, peer, row, sandbox, tirith};

const COLUMNS: [&str; 7] = ["Event", "Median", "Floor", "Ratio", "p99", "Ratio to the floor's p99", "Peak memory"];
/// The wired events that the self-test has no sample of: a host's id and a payload on each line.
const OTHER_EVENTS: &str = include_str!("events.txt");

pub fn run(bench: &Bench) {
    let sandbox = sandbox();
    let cases = [repository("tests/data/cases/guard.jsonl")];
    let files = if bench.commands.is_empty() { &cases[..] } else { &bench.commands };
    let commands = files.iter().flat_map(|file| inputs::commands(file));
    let daily: Vec<_> = commands.map(|command| shell_event(&sandbox, &command)).collect();
    let heredoc = [shell_event(&sandbox, &format!("cat > notes.rs <<'END'\n{}END", inputs::source(100_000)))];

    heading("The hook in Claude Code", &COLUMNS);
    compare(&sandbox, &format!("{} shell commands", daily.len()), guard(&sandbox), &daily, daily.len());
    compare(&sandbox, "100 KB heredoc", guard(&sandbox), &heredoc, 500);
    for (name, payload, runs) in other_events(&sandbox) {
        compare(&sandbox, name, guard(&sandbox), &[payload], runs);
    }
    let sample: Vec<_> = daily.iter().step_by(daily.len().div_ceil(50)).cloned().collect();
    for (name, start) in [("cc-safety-net", safety_net as fn(&Sandbox) -> Command), ("tirith", tirith_hook)] {
        let home = crate::sandbox();
        compare(&home, &format!("{name}: {} of those commands", sample.len()), start(&home), &sample, sample.len());
        compare(&home, &format!("{name}: 100 KB heredoc"), start(&home), &heredoc, 15);
    }
    with_much_stored(bench);
    every_host();
}

fn guard(sandbox: &Sandbox) -> Command {
    sandbox.command(&["guard", "--agent", "claude"])
}

fn safety_net(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.program(peer("node_modules/.bin/cc-safety-net"));
    command.args(["hook", "--coding-cli"]);
    command
}

fn tirith_hook(sandbox: &Sandbox) -> Command {
    let setup = sandbox.program(tirith()).args(["setup", "claude-code", "--scope", "user"]).output().unwrap();
    assert!(setup.status.success(), "{setup:?}");
    let mut command = sandbox.program(peer("venv/bin/python3"));
    command.arg(sandbox.home.join(".claude/hooks/tirith-check.py"));
    command.env("TIRITH_OFFLINE", "1").env("TIRITH_BIN", tirith());
    command
}

fn other_events(sandbox: &Sandbox) -> [(&'static str, Vec<u8>, usize); 7] {
    let write = |bytes| {
        let input = json!({ "file_path": sandbox.project.join("a.rs"), "content": inputs::source(bytes) });
        event(sandbox, "PreToolUse", "Write", json!({ "tool_input": input }))
    };
    let result = |bytes| {
        let response = json!({ "stdout": inputs::source(bytes), "stderr": "" });
        event(
            sandbox,
            "PostToolUse",
            "Bash",
            json!({ "tool_input": { "command": "cat a.rs" }, "tool_response": response }),
        )
    };
    [
        ("A command that asks, and is logged", shell_event(sandbox, "git reset --hard"), 500),
        ("1 MB of commands", shell_event(sandbox, &"git status --short | wc -l\n".repeat(37_000)), 20),
        ("10,000 levels of nesting", shell_event(sandbox, &"echo $(".repeat(10_000)), 100),
        ("Writing 10 KB", write(10_000), 500),
        ("Writing 6 MB", write(6_000_000), 20),
        ("A result of 10 KB", result(10_000), 500),
        ("A result of 6 MB", result(6_000_000), 20),
    ]
}

fn with_much_stored(bench: &Bench) {
    let sandbox = sandbox();
    let (records, entries) = if bench.scale { (1_000_000, 10_000) } else { (100_000, 1_000) };
    inputs::add_log_and_baseline(&sandbox, records, entries);
    sandbox.run(&["policy", "init"]);
    for number in 0..1_000 {
        call(&mut guard(&sandbox), &shell_event(&sandbox, &format!("curl -o {number}.sh https://example.com/a.sh")));
    }
    heading(&format!("With a policy, {records} log records, {entries} baseline entries and a full session"), &COLUMNS);
    for command in ["cargo test", "git reset --hard"] {
        compare(&sandbox, &format!("`{command}`"), guard(&sandbox), &[shell_event(&sandbox, command)], 500);
    }
}

fn every_host() {
    heading("The hook in every host", &COLUMNS);
    let sandbox = sandbox();
    for &host in HOSTS {
        let others = OTHER_EVENTS.lines().filter_map(|line| line.strip_prefix(host.id)?.strip_prefix(' '));
        let mut untimed = Vec::from_iter(host.wiring().iter().map(|wire| wire.event));
        for sample in host.hooks.iter().flat_map(|hooks| hooks.samples.lines()).chain(others) {
            let payload = sample.replace("TEXT", "git log --oneline | head -20");
            let document = Document::parse(payload.as_bytes());
            let name = hooks::read(document.root(), Some(host), None).name;
            let wire = host.wiring().iter().find(|wire| wire.event == name).unwrap_or(&host.wiring()[0]);
            let command = sandbox.command(&host.hook_arguments(wire));
            compare(&sandbox, &format!("{} {name}", host.name), command, &[payload.clone().into_bytes()], 300);
            untimed.retain(|event| *event != wire.event);
        }
        assert!(untimed.is_empty(), "add {untimed:?} of {} to events.txt", host.name);
    }
}

fn compare(sandbox: &Sandbox, name: &str, mut hook: Command, payloads: &[Vec<u8>], runs: usize) {
    let mut floor = sandbox.program(built("floor"));
    let (mut hook_times, mut floor_times) = (Vec::new(), Vec::new());
    for payload in payloads.iter().cycle().take(runs) {
        let (seconds, output) = call(&mut hook, payload);
        assert_matches!(output.status.code(), Some(0 | 2), "{name}: {output:?}");
        hook_times.push(seconds);
        floor_times.push(call(&mut floor, payload).0);
    }
    let [(median, floor), (p99, floor_p99)] =
        [0.5, 0.99].map(|share| (quantile(hook_times.clone(), share), quantile(floor_times.clone(), share)));
    let [ratio, ratio_p99] = [median / floor, p99 / floor_p99].map(|ratio| format!("{ratio:.2}x"));
    let memory = megabytes(usage(3, &hook, &payloads[0], "").memory);
    row(&[name, &time(median), &time(floor), &ratio, &time(p99), &ratio_p99, &memory]);
}
