//! `chaperon scrub`, through the binary.
#![cfg(unix)]

mod choosing;
mod databases;
mod files;
mod hosts;
mod interruptions;
mod running;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use chaperon_secrets::samples;
use chaperon_testkit::{Outcome, Sandbox};
use fastrand::Rng;
use serde_json::{Value, json};

const SESSION: &str = "3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b";
const OTHER_SESSION: &str = "7a1c9e4d-2b3f-4c5a-8d6e-1f0a9b8c7d6e";
const NO_FILES: [PathBuf; 0] = [];

fn token(seed: u64) -> String {
    samples::generate("github-token", &mut Rng::with_seed(seed))
}

fn password(seed: u64) -> String {
    samples::fill("{alnum:21}7", &mut Rng::with_seed(seed))
}

fn mask_of(secret: &str) -> String {
    format!("{:x<1$}", "REDACTED", secret.len())
}

/// A prompt, as Claude Code records it.
fn record(session: &str, project: &str, text: &str) -> String {
    let message = json!({ "role": "user", "content": text });
    let time = "2026-12-01T10:00:00Z";
    json!({ "type": "user", "sessionId": session, "cwd": project, "timestamp": time, "message": message }).to_string()
        + "\n"
}

fn transcript(sandbox: &Sandbox, session: &str, text: &str) -> PathBuf {
    sandbox.write(format!(".claude/projects/-app/{session}.jsonl"), record(session, "/app", text))
}

fn long_ago() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(1_790_000_000, 123_456_000)
}

/// Dates every file back, which spares a scrub the wait for files that were just written.
fn age(sandbox: &Sandbox) {
    sandbox.files().iter().for_each(|(path, _)| File::open(path).unwrap().set_modified(long_ago()).unwrap());
}

fn scrub(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    age(sandbox);
    sandbox.run(&[&["scrub", "--yes"], args].concat())
}

/// The status of each file in the output of `--format json`.
fn statuses(outcome: &Outcome) -> Vec<String> {
    outcome.json()["files"].as_array().unwrap().iter().map(|file| file["status"].as_str().unwrap().into()).collect()
}

fn secret_findings(sandbox: &Sandbox) -> Vec<Value> {
    let report = sandbox.run(&["check", "--format", "json"]).json();
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["category"] == "secret").cloned().collect()
}

/// The files whose bytes hold `secret`, in any case, as a full-text index would. Compressed files are opened.
fn holders(sandbox: &Sandbox, secret: &str) -> Vec<PathBuf> {
    let holds = |bytes: &Vec<u8>| {
        let text = zstd::decode_all(&bytes[..]).unwrap_or_else(|_| bytes.clone());
        String::from_utf8_lossy(&text).to_lowercase().contains(&secret[secret.len() - 16..].to_lowercase())
    };
    sandbox.files().into_iter().filter(|(_, bytes)| holds(bytes)).map(|(path, _)| path).collect()
}

/// The files of the hosts, without Chaperon's own.
fn stores(sandbox: &Sandbox) -> Vec<(PathBuf, Vec<u8>)> {
    sandbox.files().into_iter().filter(|(path, _)| !path.starts_with(sandbox.home.join(".local"))).collect()
}

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}
