//! The commands that read no history.

use chaperon_testkit::Sandbox;

use crate::measure::{COLUMNS, Job, in_turns};
use crate::{Bench, heading, inputs, sandbox};

const HELD_EVENT: &str =
    r#"{"hook_event_name":"PreToolUse","turn_id":"t","tool_name":"Bash","tool_input":{"command":"git reset --hard"}}"#;

pub fn run(bench: &Bench) {
    heading("Other commands", &COLUMNS);
    let sandbox = sandbox();
    sandbox.copy_captures();
    let held = sandbox.pipe(&["guard", "--agent", "codex"], HELD_EVENT).stdout;
    let (_, id) = held.split_once("chaperon approve ").expect("Codex cannot ask");
    let approve = format!("approve {} --yes", &id[..id.find('`').unwrap()]);
    let jobs = [
        ("approve", "git reset"),
        (&approve, "Approved"),
        ("pins", ""),
        ("baseline audit", ""),
        ("completions bash", "chaperon"),
        ("manpages man", ""),
        ("assess --demo", "chaperon"),
        ("explain git push", "Verdict"),
        ("rules", "github-token"),
        ("policy init", "Wrote"),
        ("policy check", "ok"),
        ("setup --yes", "Claude Code"),
        ("doctor", "Claude Code"),
        ("guard --self-test", ""),
        ("protect", ""),
        ("unprotect", ""),
        ("setup --remove --yes", ""),
    ];
    time_each(&sandbox, &jobs, 1);

    for (records, entries) in [(100_000, 1_000)].into_iter().chain(bench.scale.then_some((1_000_000, 10_000))) {
        heading(&format!("{records} log records and {entries} baseline entries"), &COLUMNS);
        let sandbox = crate::sandbox();
        inputs::add_log_and_baseline(&sandbox, records, entries);
        let jobs = [
            ("log", "git reset"),
            ("guard report --format json", &*records.to_string()),
            ("baseline list", "a test key"),
            ("guard accept 0123456789abcdef --reason test", ""),
        ];
        time_each(&sandbox, &jobs, 3);
    }
}

/// Prints a row for each command line, whose output must hold the text beside it.
pub fn time_each(sandbox: &Sandbox, lines: &[(&str, &str)], runs: usize) {
    in_turns(runs, &Vec::from_iter(lines.iter().map(|(line, expected)| job(sandbox, line, expected))));
}

pub fn job<'a>(sandbox: &Sandbox, line: &str, expected: &'a str) -> Job<'a> {
    let name = format!("`{}`", line.trim_end_matches(" --format json"));
    (name, sandbox.command(&Vec::from_iter(line.split(' '))), expected)
}
