//! Writes sessions in the formats of three hosts.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
}

/// One session being written.
pub struct Transcript {
    agent: Agent,
    id: String,
    project: String,
    start: Timestamp,
    records: Vec<Value>,
}

impl Transcript {
    pub fn new(agent: Agent, project: String, start: Timestamp, rng: &mut fastrand::Rng) -> Self {
        let mut hex = |digits| (0..digits).map(|_| rng.digit(16)).collect::<String>();
        let id = format!("{}-{}-4{}-a{}-{}", hex(8), hex(4), hex(3), hex(3), hex(12));
        let header = match agent {
            Agent::Claude => None,
            Agent::Codex => Some(json!({"type": "session_meta", "payload": {"id": id, "cwd": project}})),
            Agent::Gemini => Some(json!({"sessionId": id, "startTime": start})),
        };
        Self { agent, id, project, start, records: header.into_iter().collect() }
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.record(match self.agent {
            Agent::Claude => json!({"type": "user", "message": {"role": "user", "content": text}}),
            Agent::Codex => item(json!({"type": "message", "role": "user", "content": [{"text": text}]})),
            Agent::Gemini => json!({"type": "user", "content": [{"text": text}]}),
        })
    }

    pub fn shell(&mut self, command: &str, output: &str) -> &mut Self {
        match self.agent {
            Agent::Claude => self.call("Bash", json!({"command": command}), output),
            Agent::Codex => self.call("exec_command", json!({"cmd": command}), output),
            Agent::Gemini => self.call("run_shell_command", json!({"command": command}), output),
        }
    }

    pub fn read(&mut self, file: &str, contents: &str) -> &mut Self {
        let input = json!({"file_path": format!("{}/{file}", self.project)});
        match self.agent {
            Agent::Claude => self.call("Read", input, contents),
            Agent::Codex => self.shell(&format!("cat {file}"), contents),
            Agent::Gemini => self.call("read_file", input, contents),
        }
    }

    pub fn call(&mut self, tool: &str, input: Value, output: &str) -> &mut Self {
        let id = format!("call_{}", self.records.len());
        match self.agent {
            Agent::Claude => {
                let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
                let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
                self.record(json!({"type": "assistant", "message": {"role": "assistant", "content": [call]}}))
                    .record(json!({"type": "user", "message": {"role": "user", "content": [result]}}))
            }
            Agent::Codex => {
                let call =
                    json!({"type": "function_call", "call_id": id, "name": tool, "arguments": input.to_string()});
                self.record(item(call))
                    .record(item(json!({"type": "function_call_output", "call_id": id, "output": output})))
            }
            Agent::Gemini => {
                let result = json!({"functionResponse": {"id": id, "response": {"output": output}}});
                let call = json!({"id": id, "name": tool, "args": input, "result": [result]});
                self.record(json!({"type": "gemini", "toolCalls": [call]}))
            }
        }
    }

    /// The files that hold the session, by their path below the home.
    pub fn files(&self) -> Vec<(PathBuf, String)> {
        let Self { id, project, start, .. } = self;
        let text = self.records.iter().map(|record| format!("{record}\n")).collect();
        let name = crate::words::folder_name(project);
        let files = match self.agent {
            Agent::Claude => vec![(format!(".claude/projects/{name}/{id}.jsonl"), text)],
            Agent::Codex => {
                let stem = start.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S");
                vec![(format!(".codex/sessions/{stem}-{id}.jsonl"), text)]
            }
            Agent::Gemini => vec![
                (format!(".gemini/tmp/{name}/chats/session-{id}.jsonl"), text),
                (format!(".gemini/tmp/{name}/.project_root"), project.clone()),
            ],
        };
        files.into_iter().map(|(path, text)| (path.into(), text)).collect()
    }

    fn record(&mut self, mut record: Value) -> &mut Self {
        record["timestamp"] = json!(self.start + SignedDuration::from_secs(20 * self.records.len() as i64));
        if matches!(self.agent, Agent::Claude) {
            record["sessionId"] = json!(self.id);
            record["cwd"] = json!(self.project);
        }
        self.records.push(record);
        self
    }
}

fn item(payload: Value) -> Value {
    json!({"type": "response_item", "payload": payload})
}
