//! How the server starts and ends.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use chaperon_testkit::{repository, sandbox};
use serde_json::json;

use crate::session::*;

#[test]
fn when_the_server_dies_open_calls_get_errors_and_its_code_is_ours() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    let ids = ["read_note", "delete_note"].map(|name| session.call(name, json!({})));
    session.settle();
    session.server.close();
    let failed = session.client.rest().into_iter().filter(|answer| answer["error"]["code"] == -32603);
    assert_eq!(Vec::from_iter(failed.map(|answer| answer["id"].clone())), ids);
    assert_eq!(session.gateway.wait().unwrap().code(), Some(7));
}

#[test]
fn exit_codes_are_a_shells() {
    let sandbox = sandbox!();
    let missing = sandbox.run(&["run", "--", "no-such-server"]);
    assert!(missing.code == 127 && missing.stderr.contains("no-such-server"), "{missing:?}");
    assert_eq!(sandbox.run(&["run", "--", "sh", "-c", "kill -9 $$"]).code, 137);
    assert_eq!(sandbox.run(&["run", "--", "sh", "-c", "echo note >&2"]).stderr, "note\n");
}

#[test]
fn requests_are_still_answered_after_the_end_of_input() {
    let sandbox = sandbox!();
    let params = json!({ "name": "echo", "arguments": { "text": "hello" } });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let outcome =
        sandbox.pipe(&["run", "--", repository("tests/tools/echo-server").to_str().unwrap()], call.to_string());
    assert_eq!((outcome.code, &outcome.json()["result"]["content"][0]["text"]), (0, &"hello".into()));
}

/// Each descendant holds standard error open, so that closes only once all of them are gone.
#[test]
fn no_descendant_is_left_behind() {
    for ending in ["end of input", "signal"] {
        let sandbox = sandbox!();
        let stubborn = "trap '' TERM; (sleep 200; echo survived >&2) & echo ready >&2; wait";
        let mut command = sandbox.command(&["run", "--", "sh", "-c", stubborn]);
        let mut gateway = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut said) = (BufReader::new(gateway.stderr.take().unwrap()), String::new());
        stderr.read_line(&mut said).unwrap();
        match ending {
            "signal" => assert!(
                sandbox.program("sh").arg("-c").arg(format!("kill {}", gateway.id())).status().unwrap().success()
            ),
            _ => gateway.stdin = None,
        }
        stderr.read_to_string(&mut said).unwrap();
        assert_eq!((&*said, gateway.wait().unwrap().code()), ("ready\n", Some(137)), "{ending}");
    }
}

#[test]
fn a_full_pipe_in_one_direction_does_not_stop_the_other() {
    let sandbox = sandbox!();
    let call = |id: usize| {
        let params = json!({ "name": "echo", "arguments": { "text": "many words ".repeat(20_000) } });
        format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params }))
    };
    let calls: String = (0..8).map(call).collect();
    let outcome = sandbox.pipe(&["run", "--", repository("tests/tools/echo-server").to_str().unwrap()], calls);
    assert_eq!(outcome.stdout.lines().filter(|line| line.contains("many words")).count(), 8);
}
