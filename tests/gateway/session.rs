//! A running gateway whose client and server are both played by the test.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use chaperon_testkit::Sandbox;
use serde_json::{Value, json};

/// Only a hung test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// The server: it joins its streams to two named pipes, and exits when the test closes the second.
const BRIDGE: &str = "exec 3<&0; cat <&3 >../server-in & cat ../server-out; exit 7";

pub const POLICY: &str = ".config/chaperon/policy.toml";
pub const LOG: &str = ".local/state/chaperon/log.jsonl";
pub const MODERN: &str = "2026-07-28";
pub const LEGACY: &str = "2025-11-25";

/// One side of the gateway.
pub struct End {
    output: Option<Box<dyn Write>>,
    input: Receiver<String>,
}

impl End {
    pub fn new<R: Read>(output: impl Write + 'static, open_input: impl FnOnce() -> R + Send + 'static) -> Self {
        let (lines, input) = mpsc::channel();
        std::thread::spawn(move || BufReader::new(open_input()).lines().try_for_each(|line| lines.send(line.unwrap())));
        Self { output: Some(Box::new(output)), input }
    }

    pub fn send_line(&mut self, line: impl AsRef<[u8]>) {
        self.output.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_line(message.to_string());
    }

    pub fn answer(&mut self, request: &Value, result: Value) {
        self.send(json!({ "id": request["id"], "result": result }));
    }

    pub fn receive_line(&self) -> String {
        self.input.recv_timeout(PATIENCE).unwrap()
    }

    pub fn receive(&self) -> Value {
        serde_json::from_str(&self.receive_line()).unwrap()
    }

    pub fn close(&mut self) {
        self.output = None;
    }

    /// Everything up to the end of the input.
    pub fn rest(&self) -> Vec<Value> {
        let lines = std::iter::from_fn(|| self.input.recv_timeout(PATIENCE).ok());
        lines.map(|line| serde_json::from_str(&line).unwrap()).collect()
    }
}

pub struct Session {
    pub client: End,
    pub server: End,
    pub gateway: Child,
    /// The `_meta` of a modern client's requests.
    meta: Option<Value>,
    requests: u64,
}

impl Session {
    /// Starts `chaperon run` with `options`. Its warnings go to `~/stderr`.
    pub fn start(sandbox: &Sandbox, options: &[&str]) -> Self {
        let pipes = ["server-in", "server-out"].map(|name| sandbox.home.join(name));
        pipes.iter().for_each(|pipe| drop(fs::remove_file(pipe)));
        assert!(sandbox.program("mkfifo").args(&pipes).status().unwrap().success());
        let mut command = sandbox.command(&[&["run"], options, &["--", "sh", "-c", BRIDGE]].concat());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(sandbox.home.join("stderr")).unwrap());
        let mut gateway = command.spawn().unwrap();
        let (stdout, [server_in, server_out]) = (gateway.stdout.take().unwrap(), pipes);
        let client = End::new(gateway.stdin.take().unwrap(), || stdout);
        // Opened for reading too, so that this does not wait for a gateway that may have failed.
        let server_out = File::options().read(true).write(true).open(server_out).unwrap();
        let server = End::new(server_out, || File::open(server_in).unwrap());
        Self { client, server, gateway, meta: None, requests: 0 }
    }

    /// A session with the server `demo`, whose client shows forms and has listed [`tools`].
    pub fn ready(sandbox: &Sandbox, revision: &str) -> Self {
        let mut session = Self::start(sandbox, &["--name", "demo"]).open(revision, json!({ "elicitation": {} }));
        session.list(tools());
        session
    }

    pub fn open(mut self, revision: &str, capabilities: Value) -> Self {
        if revision == MODERN {
            self.meta = Some(modern_meta(capabilities));
        } else {
            let hello = json!({ "protocolVersion": revision, "capabilities": capabilities });
            self.exchange("initialize", hello.clone(), hello);
        }
        self
    }

    /// Sends a request, and gives its id.
    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        self.requests += 1;
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.client.send(json!({ "id": self.requests, "method": method, "params": params }));
        self.requests.into()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn cancel(&mut self, id: &Value) {
        self.client.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    }

    /// A request that must reach the server, and what the client then gets of `result`.
    pub fn exchange(&mut self, method: &str, params: Value, result: Value) -> Value {
        let id = self.request(method, params);
        let request = self.server.receive();
        assert_eq!((&request["id"], &request["method"]), (&id, &method.into()));
        self.server.answer(&request, result);
        self.client.receive()["result"].take()
    }

    /// The names that the client sees of `tools`.
    pub fn list(&mut self, tools: Value) -> Vec<String> {
        let result = self.exchange("tools/list", json!({}), json!({ "tools": tools }));
        result["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    /// What has arrived at the client and at the server. A ping goes round, behind whatever was sent before.
    pub fn settle(&mut self) -> (Vec<Value>, Vec<Value>) {
        let ping = self.request("ping", json!({}));
        let until_ping =
            |end: &End| std::iter::repeat_with(|| end.receive()).take_while(|got| got["id"] != ping).collect();
        let at_server = until_ping(&self.server);
        self.server.answer(&json!({ "id": ping }), json!({}));
        (until_ping(&self.client), at_server)
    }

    /// The one message that the client has got, while the server has got none.
    #[track_caller]
    pub fn only_at_client(&mut self) -> Value {
        let (mut at_client, at_server) = self.settle();
        assert!(at_client.len() == 1 && at_server.is_empty(), "client: {at_client:?}, server: {at_server:?}");
        at_client.remove(0)
    }

    /// The one message that the server has got, while the client has got none.
    #[track_caller]
    pub fn only_at_server(&mut self) -> Value {
        let (at_client, mut at_server) = self.settle();
        assert!(at_client.is_empty() && at_server.len() == 1, "client: {at_client:?}, server: {at_server:?}");
        at_server.remove(0)
    }

    #[track_caller]
    pub fn assert_quiet(&mut self) {
        assert_eq!(self.settle(), (Vec::new(), Vec::new()));
    }

    /// The text of the tool error that a call gets in place of running.
    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments);
        error_text(&self.only_at_client())
    }

    #[track_caller]
    pub fn assert_runs(&mut self, tool: &str, arguments: Value) {
        self.call(tool, arguments.clone());
        assert_eq!(self.only_at_server()["params"]["arguments"], arguments);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.client.close();
        self.server.close();
        self.gateway.wait().unwrap();
    }
}

pub fn modern_meta(capabilities: Value) -> Value {
    json!({ "io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": capabilities })
}

pub fn tool(name: &str, description: &str) -> Value {
    json!({ "name": name, "description": description, "inputSchema": { "type": "object" } })
}

pub fn tools() -> Value {
    ["read_note", "write_file", "delete_note", "drop_table", "bash"].map(|name| tool(name, "Does what it says.")).into()
}

pub fn text_result(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

pub fn approval() -> Value {
    json!({ "action": "accept", "content": { "approve": true } })
}

#[track_caller]
pub fn error_text(response: &Value) -> String {
    assert_eq!(response["result"]["isError"], true, "{response}");
    response["result"]["content"][0]["text"].as_str().unwrap().into()
}

/// The id in a text that offers `chaperon approve`.
#[track_caller]
pub fn approval_id(text: &str) -> String {
    text.split_once("`chaperon approve ").expect(text).1.split('`').next().unwrap().into()
}

/// The tool and outcome of each record in the log.
pub fn logged(sandbox: &Sandbox) -> Vec<String> {
    let summary = |line: &str| {
        let record: Value = serde_json::from_str(line).unwrap();
        format!("{} {}", record["tool"].as_str().unwrap_or("-"), record["outcome"].as_str().unwrap())
    };
    sandbox.read(LOG).lines().map(summary).collect()
}

pub fn token() -> String {
    chaperon_secrets::samples::generate("github-token", &mut fastrand::Rng::with_seed(7))
}

#[track_caller]
pub fn assert_nowhere_on_disk(sandbox: &Sandbox, secret: &str) {
    for (path, contents) in sandbox.files() {
        assert!(!String::from_utf8_lossy(&contents).contains(secret), "a secret is in {}", path.display());
    }
}
