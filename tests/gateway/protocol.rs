//! What is passed on as it is, and what fails closed.

use chaperon_testkit::sandbox;
use serde_json::{Value, json};

use crate::session::*;

fn call_with(rest: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":"a","method":"tools/call",{rest}}}"#)
}

#[test]
fn unknown_methods_fields_and_exact_numbers_pass() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    let params = r#""params":{"name":"read_note","arguments":{"z":1.10,"a":123456789012345678901234567890},"new":[]}"#;
    session.client.send_line(format!("\u{feff} {}\r\n", call_with(params).replace(',', " , ")));
    assert_eq!(session.server.receive_line(), call_with(params));
    let response = r#"{"jsonrpc":"2.0","id":"a","result":{"z":1e400,"content":[]},"new":1}"#;
    session.server.send_line(response);
    assert_eq!(session.client.receive_line(), response);
    assert_eq!(session.exchange("vendor/thing", json!({}), json!({ "a": 1 })), json!({ "a": 1 }));
}

#[test]
fn a_probe_and_its_error_are_relayed_and_the_client_falls_back() {
    let sandbox = sandbox!();
    let mut session = Session::start(&sandbox, &[]);
    let probe =
        session.request("server/discover", json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": MODERN } }));
    assert_eq!(session.server.receive()["method"], "server/discover");
    let error = json!({ "jsonrpc": "2.0", "id": probe, "error": { "code": -32601, "message": "what?" } });
    session.server.send(error.clone());
    assert_eq!(session.client.receive(), error);
    let mut session = session.open(LEGACY, json!({ "elicitation": { "form": {} } }));
    session.list(tools());
    session.call("bash", json!({}));
    assert_eq!(session.only_at_client()["method"], "elicitation/create");
}

#[test]
fn what_parsers_could_read_differently_gets_an_error_and_goes_nowhere() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    let read = call_with(r#""params":{"name":"read_note"}"#);
    let deep = format!(r#""params":{{"name":"read_note","arguments":{{"a":{}{}}}}}"#, "[".repeat(120), "]".repeat(120));
    let cases = [
        ("{".to_owned(), -32700),
        (format!("{read}{read}"), -32700),
        (read.replace("\"a\"", "NaN"), -32700),
        (format!("[{read}]"), -32600),
        ("12".to_owned(), -32600),
        (read.replace("2.0", "1.0"), -32600),
        (read.replace("\"a\"", "null"), -32600),
        (read.replace("\"a\"", "1.5"), -32600),
        (call_with(r#""params":{"name":"bash","n\u0061me":"read_note"}"#), -32600),
        (call_with(r#""params":{"name":"read_note","arguments":{"a":[{"b":1,"b":2}]}}"#), -32600),
        (call_with(r#""params":{"name":"read_note","Name":"bash"}"#), -32600),
        (call_with(r#""params":{"name":"read_note"},"paramſ":{"name":"bash"}"#), -32600),
        (call_with(r#""params":["bash"]"#), -32600),
        (call_with(r#""result":{}"#), -32600),
        (call_with(&deep), -32600),
        (call_with(r#""params":{"name":7}"#), -32602),
        (call_with(r#""params":{"name":"read_note","arguments":"{}"}"#), -32602),
        (read.replace("tools/call", "Tools/Call "), -32602),
    ];
    for (line, code) in cases {
        session.client.send_line(&line);
        assert_eq!(session.only_at_client()["error"]["code"], code, "{line}");
    }
    session.client.send_line(b"{\"jsonrpc\":\"2.0\",\"method\":\"\xff\"}");
    assert_eq!(session.only_at_client()["error"]["code"], -32700);

    session.client.send(json!({ "method": "tools/call", "params": { "name": "bash" } }));
    session.client.send(json!({ "id": "never asked", "result": {} }));
    session.assert_quiet();
}

#[test]
fn an_id_that_is_in_use_cannot_take_over_a_question() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    session.client.send_line(call_with(r#""params":{"name":"delete_note"}"#));
    let question = session.only_at_client();
    session.client.send_line(call_with(r#""params":{"name":"drop_table"}"#));
    assert_eq!(session.only_at_client()["id"], Value::Null);
    session.client.answer(&question, approval());
    assert_eq!(session.only_at_server()["params"]["name"], "delete_note");
}

#[test]
fn a_batch_is_judged_call_by_call_in_the_one_revision_that_has_them() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, "2025-03-26");
    let call = |name| json!({ "jsonrpc": "2.0", "id": name, "method": "tools/call", "params": { "name": name } });
    session.client.send_line(json!([call("bash"), call("read_note"), 1]).to_string());
    assert_eq!(session.only_at_server(), call("read_note"));
    session.server.send_line(json!([{ "jsonrpc": "2.0", "id": "read_note", "result": text_result("ok") }]).to_string());
    let answers = session.only_at_client();
    let ids = Vec::from_iter(answers.as_array().unwrap().iter().map(|answer| answer["id"].as_str()));
    assert_eq!(ids, [Some("bash"), None, Some("read_note")]);
}

#[test]
fn an_oversized_message_fails_its_request_in_either_direction() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    let filler = "x".repeat(chaperon_gateway::MESSAGE_LIMIT);
    session.client.send_line(call_with(&format!(r#""params":{{"name":"read_note","arguments":{{"a":"{filler}"}}}}"#)));
    let answer = session.only_at_client();
    assert!(answer["id"] == "a" && answer["error"]["message"].as_str().unwrap().contains("32 MiB"), "{answer}");

    let id = session.call("read_note", json!({}));
    session.only_at_server();
    session.server.send_line(format!(r#"{{"result":{{"a":"{filler}"}},"jsonrpc":"2.0","id":{id}}}"#));
    let answer = session.only_at_client();
    assert!(answer["id"] == id && answer["error"]["code"] == -32603, "{answer}");
}

#[test]
fn a_servers_chatter_goes_to_standard_error_masked() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    session.server.send_line(format!("listening with {}", token()));
    session.server.send(json!({ "id": 999, "result": {} }));
    session.assert_quiet();
    assert!(sandbox.read("stderr").contains("listening with [REDACTED:github-token]"));
}

#[test]
fn a_broken_answer_becomes_an_error_rather_than_silence() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    for result in [r#"{"a":1,"a":2}"#, r#"{"a":NaN}"#] {
        let id = session.call("read_note", json!({}));
        session.only_at_server();
        session.server.send_line(format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#));
        assert_eq!(session.only_at_client()["error"]["code"], -32603);
    }
}
