//! Generated inputs.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use chaperon_testkit::{Sandbox, repository};
use serde_json::{Value, json};
use walkdir::WalkDir;

/// The project's own files with this extension, as a stand-in for other people's.
pub fn own_files(folder: &str, extension: &str) -> Vec<String> {
    let entries = WalkDir::new(repository(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().extension().is_some_and(|found| found == extension));
    files.map(|file| fs::read_to_string(file.path()).unwrap()).collect()
}

/// About `bytes` of source code, in whole lines.
pub fn source(bytes: usize) -> String {
    let all = own_files("crates/report", "rs").concat();
    let mut text = String::new();
    for line in all.split_inclusive('\n').cycle() {
        if text.len() >= bytes {
            break;
        }
        text.push_str(line);
    }
    text
}

pub fn commands(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    let records = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records
        .filter_map(|record| Some(record["command"].as_str().or(record["input"]["command"].as_str())?.into()))
        .collect()
}

/// A home with so many megabytes of Claude Code and Codex sessions. It is kept for the next run.
pub fn history(megabytes: u32, seed: u32) -> PathBuf {
    let home = repository(&format!("target/bench/history-{megabytes}-{seed}"));
    if !home.join("truth.json").exists() {
        fs::remove_dir_all(&home).ok();
        let mut make = Command::new(repository("tests/tools/make-history"));
        let made = make.arg(format!("--mb={megabytes}")).arg(format!("--seed={seed}")).arg(&home).output().unwrap();
        assert!(made.status.success(), "{made:?}");
    }
    home
}

pub fn add_short_sessions(sandbox: &Sandbox, count: usize) {
    for number in 0..count {
        let (id, project) = (format!("{number:08x}-0000-4000-8000-000000000000"), number % 200);
        let record = json!({
            "type": "user", "sessionId": id, "cwd": format!("/code/p{project}"), "timestamp": "2027-01-02T12:00:00Z",
            "message": { "role": "user", "content": format!("Please look at failure {number} in the parser.") },
        });
        sandbox.write(format!(".claude/projects/-code-p{project}/{id}.jsonl"), format!("{record}\n").repeat(8));
    }
}

/// A log of `records` copies of a real record, and a baseline of `entries` false alarms.
pub fn add_log_and_baseline(sandbox: &Sandbox, records: usize, entries: usize) {
    sandbox.pipe(&["guard", "--agent", "claude"], shell_event(sandbox, "git reset --hard"));
    let log = sandbox.files().into_iter().find(|(path, _)| path.extension().is_some_and(|found| found == "jsonl"));
    let (path, record) = log.expect("the guard has logged");
    // Rotated as the guard would have, which keeps the newest file small.
    fs::write(path.with_added_extension("1"), record.repeat(records - 1)).unwrap();

    let mut baseline = String::new();
    for number in 0..entries as u64 {
        let fingerprint = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        write!(baseline, r#",{{"fingerprint":"{fingerprint:016x}","status":"accepted","reason":"a test key"}}"#)
            .unwrap();
    }
    sandbox.write(".config/chaperon/baseline.json", format!(r#"{{"version":1,"entries":[{}]}}"#, &baseline[1..]));
}

pub fn shell_event(sandbox: &Sandbox, command: &str) -> Vec<u8> {
    event(sandbox, "PreToolUse", "Bash", json!({ "tool_input": { "command": command } }))
}

/// An event of Claude Code's, with the members of `rest`.
pub fn event(sandbox: &Sandbox, name: &str, tool: &str, mut rest: Value) -> Vec<u8> {
    rest["hook_event_name"] = name.into();
    rest["tool_name"] = tool.into();
    rest["session_id"] = "6d1f0c3e-58a4-4b7e-9d52-0a6c1e7b3f90".into();
    rest["transcript_path"] = json!(sandbox.home.join(".claude/projects/p/session.jsonl"));
    rest["cwd"] = json!(sandbox.project);
    rest["permission_mode"] = "default".into();
    rest.to_string().into_bytes()
}
