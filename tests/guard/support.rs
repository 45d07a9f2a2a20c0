//! Events to send, and ways to read the replies.

use std::sync::atomic::{AtomicU64, Ordering};

use chaperon_secrets::samples;
use chaperon_testkit::{Outcome, Sandbox};
use serde_json::{Value, json};

/// Commands with each verdict. They are only ever text.
pub const ALLOWED: &str = "git status";
pub const ASKED: &str = "git reset --hard";
pub const DENIED: &str = "rm -rf ~";

pub const POLICY: &str = ".config/chaperon/policy.toml";
pub const BASELINE: &str = ".config/chaperon/baseline.json";
pub const LOG: &str = ".local/state/chaperon/log.jsonl";

/// A GitHub token that was never issued.
pub fn token(seed: u64) -> String {
    samples::generate("github-token", &mut fastrand::Rng::with_seed(seed))
}

/// `base` with the members of `more`.
pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// An event of Claude Code's, with an id that no other has.
fn event(name: &str, fields: Value) -> Value {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let id = format!("call-{}", CALLS.fetch_add(1, Ordering::Relaxed));
    with(json!({ "hook_event_name": name, "session_id": "s1", "prompt_id": id, "tool_use_id": id }), fields)
}

pub fn prompt(text: &str) -> Value {
    event("UserPromptSubmit", json!({ "prompt": text }))
}

pub fn call(tool: &str, input: Value) -> Value {
    event("PreToolUse", json!({ "tool_name": tool, "tool_input": input }))
}

pub fn shell(command: &str) -> Value {
    call("Bash", json!({ "command": command }))
}

pub fn result(stdout: &str) -> Value {
    event("PostToolUse", json!({ "tool_name": "Bash", "tool_response": { "stdout": stdout, "stderr": "" } }))
}

pub fn batch(command: &str, output: &str) -> Value {
    event("PostToolBatch", json!({ "tool_calls": [{ "tool_input": { "command": command }, "tool_response": output }] }))
}

/// The same event from Codex, which cannot ask.
pub fn from_codex(mut event: Value) -> Value {
    let id = event.as_object_mut().unwrap().remove("prompt_id");
    with(event, json!({ "turn_id": id }))
}

pub trait Guarded {
    /// Calls the hook with `flags`.
    fn hook_with(&self, flags: &[&str], event: &Value) -> Outcome;

    fn hook(&self, event: &Value) -> Outcome {
        self.hook_with(&[], event)
    }

    /// The records of the log, oldest first.
    fn records(&self) -> Vec<Value>;

    /// One field of every record.
    fn logged(&self, field: &str) -> Vec<String> {
        self.records().iter().map(|record| record[field].as_str().unwrap_or_default().to_owned()).collect()
    }

    /// Fails if `secret` is in a file of Chaperon's.
    fn assert_not_stored(&self, secret: &str);
}

impl Guarded for Sandbox {
    fn hook_with(&self, flags: &[&str], event: &Value) -> Outcome {
        self.pipe(&[&["guard"], flags].concat(), event.to_string())
    }

    fn records(&self) -> Vec<Value> {
        let log = std::fs::read_to_string(self.home.join(LOG)).unwrap_or_default();
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn assert_not_stored(&self, secret: &str) {
        for (path, bytes) in self.files().into_iter().filter(|(path, _)| path.iter().any(|name| name == "chaperon")) {
            assert!(!String::from_utf8_lossy(&bytes).contains(secret), "{}", path.display());
        }
    }
}

/// A reply in the protocol of Claude Code and Codex.
pub trait ClaudeReply {
    fn verdict(&self) -> &'static str;

    /// The result that the model gets in place of a command's output.
    fn replaced(&self) -> String;

    /// The id that follows `chaperon approve`.
    fn approval_id(&self) -> String;
}

impl ClaudeReply for Outcome {
    fn verdict(&self) -> &'static str {
        assert_eq!(self.code, 0, "{self:?}");
        let reply = if self.stdout.is_empty() { Value::Null } else { self.json() };
        match reply["hookSpecificOutput"]["permissionDecision"].as_str().or(reply["decision"].as_str()) {
            None => "allow",
            Some("ask") => "ask",
            Some("deny" | "block") => "deny",
            Some(other) => panic!("`{other}` would grant something"),
        }
    }

    fn replaced(&self) -> String {
        self.json()["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap().to_owned()
    }

    fn approval_id(&self) -> String {
        approval_id(&self.stdout)
    }
}

pub fn approval_id(text: &str) -> String {
    let (_, rest) = text.split_once("chaperon approve ").unwrap_or_else(|| panic!("no approval id in {text}"));
    rest.chars().take_while(char::is_ascii_hexdigit).collect()
}

/// A reply as JSON, with `WHY` for each of our messages. One without output is its exit code.
pub fn shape(reply: &Outcome) -> Value {
    fn without_messages(value: Value) -> Value {
        match value {
            Value::String(text) if text.contains("Chaperon") => "WHY".into(),
            Value::Object(members) => members.into_iter().map(|(key, value)| (key, without_messages(value))).collect(),
            other => other,
        }
    }
    if reply.stdout.is_empty() {
        assert_eq!(reply.code == 2, reply.stderr.contains("Chaperon"), "{reply:?}");
        return reply.code.into();
    }
    assert_eq!((reply.code, &*reply.stderr), (0, ""));
    without_messages(reply.json())
}

/// The shape of a decision about a tool call in Claude Code's protocol.
pub fn permission(decision: &str) -> Value {
    let output =
        json!({ "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "WHY" });
    json!({ "hookSpecificOutput": output })
}
