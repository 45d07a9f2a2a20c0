//! What the command's own tests cannot bring about: the passing of time, and a panic.

use std::time::{Duration, Instant};

use chaperon_actions::Context;
use chaperon_gateway::{Line, Relay, Setup};
use chaperon_policy::Policy;
use chaperon_secrets::Scanner;
use chaperon_store::Dirs;
use chaperon_store::log::Log;
use serde_json::{Value, json};

struct Connection<'a> {
    relay: Relay<'a>,
    now: Instant,
}

fn connect(scanner: &Scanner, test: impl FnOnce(&mut Connection<'_>)) {
    let (home, policy, now) = (tempfile::tempdir().unwrap(), Policy::default(), Instant::now());
    let home = home.path();
    let setup = Setup {
        server: "demo".into(),
        command: "demo".into(),
        policy: &policy,
        scanner,
        context: Context::offline(home, home, home),
        directory: home.to_owned(),
        dirs: Dirs::under(home),
        log: Log::at(home.join("log")),
        seed: [1; 32],
    };
    let mut connection = Connection { relay: Relay::new(setup, now), now };
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": { "elicitation": {} } });
    connection.client(json!({ "id": 0, "method": "initialize", "params": hello }));
    connection.server(json!({ "id": 0, "result": hello }));
    connection.client(json!({ "id": 0, "method": "tools/list" }));
    connection.server(json!({ "id": 0, "result": { "tools": [{ "name": "get_row" }, { "name": "drop_row" }] } }));
    test(&mut connection);
}

/// What the client and the server are sent in one step.
type Sent = [Vec<Value>; 2];

impl Connection<'_> {
    fn client(&mut self, mut message: Value) -> Sent {
        message["jsonrpc"] = "2.0".into();
        self.relay.client_says(Line::Whole(message.to_string().as_bytes()), self.now);
        self.sent()
    }

    fn server(&mut self, mut message: Value) -> Sent {
        message["jsonrpc"] = "2.0".into();
        self.relay.server_says(Line::Whole(message.to_string().as_bytes()), self.now);
        self.sent()
    }

    fn call(&mut self, id: u32, params: Value) -> Sent {
        self.client(json!({ "id": id, "method": "tools/call", "params": params }))
    }

    fn wait(&mut self, minutes: u64) -> Sent {
        self.now += Duration::from_mins(minutes);
        self.relay.tick(self.now);
        self.sent()
    }

    fn sent(&mut self) -> Sent {
        let outbox = std::mem::take(&mut self.relay.outbox);
        [outbox.client, outbox.server]
            .map(|lines| serde_json::Deserializer::from_slice(&lines).into_iter().map(Result::unwrap).collect())
    }
}

fn yes() -> Value {
    json!({ "action": "accept", "content": { "approve": true } })
}

#[test]
fn a_legacy_question_expires() {
    connect(&Scanner::built_in(), |connection| {
        let [question, _] = connection.call(1, json!({ "name": "drop_row" }));
        assert_eq!(connection.wait(9), Sent::default());
        let [told, _] = connection.wait(1);
        assert!(
            told[0]["params"]["requestId"] == question[0]["id"] && told[1]["result"]["isError"] == true,
            "{told:?}"
        );
        assert_eq!(connection.client(json!({ "id": question[0]["id"], "result": yes() })), Sent::default());
    });
}

#[test]
fn a_modern_question_expires() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} },
    });
    for (minutes, forwarded) in [(9, 1), (10, 0)] {
        connect(&Scanner::built_in(), |connection| {
            let mut params = json!({ "name": "drop_row", "_meta": meta });
            let [question, _] = connection.call(1, params.clone());
            connection.wait(minutes);
            params["requestState"] = question[0]["result"]["requestState"].clone();
            params["inputResponses"] = json!({ "chaperon_confirm": yes() });
            assert_eq!(connection.call(2, params)[1].len(), forwarded);
        });
    }
}

#[test]
fn past_the_limit_of_open_questions_a_call_waits_for_approve() {
    connect(&Scanner::built_in(), |connection| {
        for id in 0..64 {
            assert_eq!(connection.call(id, json!({ "name": "drop_row" }))[0][0]["method"], "elicitation/create");
        }
        assert!(connection.call(64, json!({ "name": "drop_row" }))[0][0].to_string().contains("chaperon approve"));
    });
}

#[test]
fn a_call_does_not_wait_for_ever_for_the_list_of_tools() {
    connect(&Scanner::built_in(), |connection| {
        connection.server(json!({ "method": "notifications/tools/list_changed" }));
        assert_eq!(connection.call(1, json!({ "name": "get_row" }))[1][0]["method"], "tools/list");
        let [at_client, at_server] = connection.wait(1);
        assert!(at_client[0]["error"]["code"] == -32603 && at_server.is_empty());
    });
}

#[test]
fn after_a_panic_nothing_is_passed_on_and_the_connection_lives() {
    let token = chaperon_secrets::samples::generate("github-token", &mut fastrand::Rng::with_seed(1));
    connect(&Scanner::new([], || -> [u8; 32] { panic!("masking needs the key") }), |connection| {
        connection.call(1, json!({ "name": "get_row" }));
        let [at_client, _] = connection.server(json!({ "id": 1, "result": { "row": token } }));
        assert!(at_client.len() == 1 && at_client[0]["error"]["code"] == -32603, "{at_client:?}");
        assert_eq!(connection.client(json!({ "id": 2, "method": "ping" }))[1].len(), 1);
    });
}
