//! Transcripts to scan, and ways to look at the result.

use std::path::PathBuf;

use chaperon_testkit::Sandbox;
use serde_json::{Value, json};

/// A GitHub token that was never issued.
pub fn token(seed: u64) -> String {
    chaperon_secrets::samples::generate("github-token", &mut fastrand::Rng::with_seed(seed))
}

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// A session in Claude Code's format. Each record is a minute later than the one before.
#[derive(Clone)]
pub struct Session {
    id: String,
    cwd: String,
    day: &'static str,
    pub records: Vec<Value>,
}

impl Session {
    pub fn new(id: &str) -> Self {
        Self { id: id.into(), cwd: "/home/dev/shop".into(), day: "2026-12-01", records: Vec::new() }
    }

    pub fn at(self, cwd: &str) -> Self {
        Self { cwd: cwd.into(), ..self }
    }

    pub fn on(self, day: &'static str) -> Self {
        Self { day, ..self }
    }

    /// A session that starts with a copy of this one's records.
    pub fn fork(&self, id: &str) -> Self {
        let mut fork = Self { id: id.into(), ..self.clone() };
        fork.records.iter_mut().for_each(|record| record["sessionId"] = id.into());
        fork
    }

    fn record(mut self, role: &str, content: Value) -> Self {
        let time = format!("{}T09:{:02}:00Z", self.day, self.records.len() % 60);
        let message = json!({"role": role, "content": content});
        let record =
            json!({"type": role, "sessionId": self.id, "cwd": self.cwd, "timestamp": time, "message": message});
        self.records.push(record);
        self
    }

    pub fn prompt(self, text: &str) -> Self {
        self.record("user", text.into())
    }

    pub fn reply(self, text: &str) -> Self {
        self.record("assistant", json!([{"type": "text", "text": text}]))
    }

    pub fn tool(self, name: &str, input: Value, result: &str) -> Self {
        let id = format!("toolu_{}_{:012}", self.id, self.records.len());
        self.record("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]))
            .record("user", json!([{"type": "tool_result", "tool_use_id": id, "content": result}]))
    }

    pub fn shell(self, command: &str) -> Self {
        self.tool("Bash", json!({"command": command}), "done")
    }

    pub fn path(&self) -> String {
        format!(".claude/projects/p/{}.jsonl", self.id)
    }

    pub fn save(&self, sandbox: &Sandbox) -> PathBuf {
        sandbox.write(self.path(), lines(&self.records))
    }
}

/// The result of `check --format json`.
#[derive(Debug)]
pub struct Checked {
    pub code: i32,
    pub json: Value,
}

pub fn check(sandbox: &Sandbox, args: &[&str]) -> Checked {
    let outcome = sandbox.run(&[&["check", "--format", "json"], args].concat());
    assert_eq!(outcome.stderr, "");
    Checked { code: outcome.code, json: outcome.json() }
}

pub fn backtest(sandbox: &Sandbox, args: &[&str]) -> Value {
    let outcome = sandbox.run(&[&["guard", "backtest", "--format", "json"], args].concat());
    assert_eq!((outcome.code, &*outcome.stderr), (0, ""));
    outcome.json()
}

impl Checked {
    pub fn findings(&self) -> &[Value] {
        self.json["findings"].as_array().unwrap()
    }

    /// The finding for a token, known by the last characters, which its preview shows.
    pub fn of(&self, token: &str) -> Option<&Value> {
        self.findings().iter().find(|each| each["category"] == "secret" && text(&each["preview"]).ends_with(end(token)))
    }

    /// One field of each place where a token was found.
    pub fn places(&self, token: &str, field: &str) -> Vec<Value> {
        let finding = self.of(token).unwrap_or_else(|| panic!("no finding ends in {}: {:#}", end(token), self.json));
        finding["locations"].as_array().unwrap().iter().map(|place| place[field].clone()).collect()
    }

    /// `severity rule` for each finding.
    pub fn rules(&self) -> Vec<String> {
        self.findings().iter().map(|each| format!("{} {}", text(&each["severity"]), text(&each["rule"]))).collect()
    }

    /// `file name: reason` for each entry of a list in `coverage`.
    pub fn coverage(&self, list: &str) -> Vec<String> {
        let entries = self.json["coverage"][list].as_array().into_iter().flatten();
        entries
            .map(|gap| format!("{}: {}", text(&gap["path"]).rsplit('/').next().unwrap(), text(&gap["reason"])))
            .collect()
    }
}

fn end(token: &str) -> &str {
    &token[token.len() - 4..]
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}
