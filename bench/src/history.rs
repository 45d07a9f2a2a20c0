//! Every command and MCP tool that reads past sessions.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use chaperon_testkit::{Sandbox, repository};
use walkdir::WalkDir;

use crate::measure::{COLUMNS, in_turns, megabytes, usage};
use crate::{Bench, commands, heading, inputs, peer, sandbox};

const STORES: [&str; 2] = [".claude", ".codex"];
const RARE_WORD: &str = "xylophone";

/// Each command, and something that its output must hold.
const JOBS: [(&str, &str); 6] = [
    ("check --format json", "\"coverage\""),
    ("assess --format json", "\"coverage\""),
    ("guard backtest --format json", "\"actions\""),
    ("sessions --format json", "\"sessions\""),
    ("stats --format json", "\"sessions\""),
    ("search xylophone --format json", "\"schema\""),
];

pub fn run(bench: &Bench) {
    for megabytes in [5, 500].into_iter().chain(bench.scale.then_some(5_000)) {
        heading(&format!("{megabytes} MB of history"), &COLUMNS);
        generated(&inputs::history(megabytes, bench.seed), if megabytes > 500 { 1 } else { 7 });
    }
    for count in [5_000].into_iter().chain(bench.scale.then_some(50_000)) {
        heading(&format!("{count} short sessions"), &COLUMNS);
        let sandbox = sandbox();
        inputs::add_short_sessions(&sandbox, count);
        commands::time_each(&sandbox, &JOBS, 3);
    }
}

fn generated(history: &Path, runs: usize) {
    let sandbox = sandbox();
    let stores = STORES.map(|store| history.join(store));
    for (store, name) in stores.iter().zip(STORES) {
        symlink(store, sandbox.home.join(name)).unwrap();
    }
    let mut ripgrep = sandbox.program("rg");
    ripgrep.args(["--ignore-case", "--no-ignore", "--count", RARE_WORD]).args(&stores);
    // Brings the files into the page cache.
    usage(1, &ripgrep, b"", "");
    let mut pinned = sandbox.program("taskset");
    pinned.args(["--cpu-list", "0"]).arg(&sandbox.binary).args(["check", "--format", "json"]);
    let mut jobs = vec![
        ("`rg -i xylophone`".into(), ripgrep, ""),
        ("kingfisher".into(), kingfisher(&sandbox, &stores), "\"rule\""),
        ("`check` on one core".into(), pinned, "github-token"),
    ];
    jobs.extend(JOBS.map(|(line, expected)| commands::job(&sandbox, line, expected)));
    in_turns(runs, &jobs);
    let latest = sandbox.run(&["sessions", "--format", "json"]).json();
    let id = latest["sessions"][0]["id"].as_str().expect("a session is listed");
    usage(runs, &sandbox.command(&["show", id]), b"", "").print("`show ID`");
    crate::gateway::time_own_tools(&sandbox, id, runs);
    scrub(&stores);
}

/// It changes its input, so it runs once, on a copy.
fn scrub(stores: &[PathBuf]) {
    let sandbox: Sandbox = sandbox();
    assert!(Command::new("cp").arg("-a").args(stores).arg(&sandbox.home).status().unwrap().success());
    usage(1, &sandbox.command(&["scrub", "--yes"]), b"", "rotat").print("`scrub --yes`");
}

/// `check` on the same text in the formats of other hosts.
pub fn other_stores(bench: &Bench) {
    heading("The Claude Code sessions of 500 MB of history, in other stores", &COLUMNS);
    for kind in ["cursor", "opencode", "vscode", "gemini", "copilot", "text"] {
        let sandbox = sandbox();
        let mut convert = Command::new(repository("tests/tools/convert-history"));
        assert!(convert.arg(inputs::history(500, bench.seed)).arg(kind).arg(&sandbox.home).status().unwrap().success());
        let size = megabytes(sandbox.run(&["check", "--format", "json"]).json()["coverage"]["bytes"].as_f64().unwrap());
        let jobs = [
            (format!("`check`, {kind}, {size}"), sandbox.command(&["check", "--format", "json"]), "github-token"),
            (format!("kingfisher, {kind}"), kingfisher(&sandbox, std::slice::from_ref(&sandbox.home)), ""),
        ];
        in_turns(3, &jobs);
    }
}

/// A scan by the native binary inside the wheel.
fn kingfisher(sandbox: &Sandbox, folders: &[PathBuf]) -> Command {
    let mut entries = WalkDir::new(peer("venv/lib")).into_iter().map(|entry| entry.unwrap().into_path());
    let binary = entries.find(|path| path.ends_with("kingfisher/bin/kingfisher")).expect("bench/run installs it");
    let mut scan = sandbox.program(binary);
    scan.args(["--no-update-check", "scan", "--no-validate", "--format", "jsonl"]).args(folders);
    scan
}
