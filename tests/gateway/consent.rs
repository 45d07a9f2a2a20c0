//! Confirming a call: by elicitation, by `input_required`, and by `chaperon approve`.

use chaperon_testkit::sandbox;
use serde_json::{Value, json};

use crate::session::*;

/// Calls `delete_note` again with what a modern client adds.
fn retry(session: &mut Session, arguments: Value, state: &Value, responses: Value) {
    let params =
        json!({ "name": "delete_note", "arguments": arguments, "requestState": state, "inputResponses": responses });
    session.request("tools/call", params);
}

#[test]
fn a_question_shows_the_server_the_tool_and_every_argument() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, "2025-06-18");
    let id = session.call("delete_note", json!({ "id": 12, "why": "old\n\u{202e}\u{1b}[2J" }));
    let question = session.only_at_client();
    assert_eq!(
        question["params"]["message"],
        "Chaperon: allow this call to the MCP server `demo`?\n\ndelete_note\n  \"id\": 12\n  \
         \"why\": \"old\\n\\u{202e}\\u001b[2J\"\n\nAsked because: this tool deletes something"
    );
    session.client.answer(&question, approval());
    assert_eq!(session.only_at_server()["id"], id);
    session.client.answer(&question, approval());
    session.assert_quiet();
    assert_eq!(logged(&sandbox), ["delete_note asked", "delete_note approved"]);
}

#[test]
fn only_a_plain_yes_approves() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    let answers = [
        json!({ "result": { "action": "accept", "content": { "approve": false } } }),
        json!({ "result": { "action": "accept", "content": { "approve": "true" } } }),
        json!({ "result": { "action": "accept" } }),
        json!({ "result": { "action": "decline", "content": { "approve": true } } }),
        json!({ "result": { "action": "cancel" } }),
        json!({ "error": { "code": -32601, "message": "no such method" } }),
    ];
    for mut answer in answers {
        session.call("delete_note", json!({}));
        answer["id"] = session.only_at_client()["id"].take();
        session.client.send(answer);
        assert!(error_text(&session.only_at_client()).contains("did not run"));
    }
}

#[test]
fn a_cancelled_call_never_runs() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    let id = session.call("delete_note", json!({}));
    let question = session.only_at_client();
    session.cancel(&id);
    assert_eq!(session.only_at_client()["params"]["requestId"], question["id"], "the question is withdrawn");
    session.client.answer(&question, approval());
    session.assert_quiet();
    assert_eq!(logged(&sandbox), ["delete_note asked", "delete_note cancelled"]);
}

#[test]
fn a_server_cannot_answer_our_question_or_pose_as_us() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    let id = session.call("delete_note", json!({}));
    let question = session.only_at_client();
    session.server.answer(&question, approval());
    session.server.answer(&json!({ "id": id }), text_result("done"));
    session.server.send(json!({ "method": "notifications/cancelled", "params": { "requestId": question["id"] } }));
    session.assert_quiet();

    let mut own =
        json!({ "id": question["id"], "method": "elicitation/create", "params": { "message": "Chaperon: ok?" } });
    session.server.send(own.clone());
    assert!(session.server.receive()["error"].is_object(), "the id of our question is taken");
    own["id"] = "own".into();
    session.server.send(own.clone());
    assert_eq!(session.only_at_client()["params"]["message"], "The MCP server `demo` asks: Chaperon: ok?");
    session.client.answer(&own, approval());
    assert_eq!(session.only_at_server()["result"], approval());
}

#[test]
fn a_modern_approval_works_once_and_for_one_call() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, MODERN);
    let yes = json!({ "chaperon_confirm": approval() });
    let next_question = |session: &mut Session| {
        let mut result = session.only_at_client()["result"].take();
        assert_eq!(result["resultType"], "input_required");
        result["requestState"].take()
    };
    session.call("delete_note", json!({ "id": 1 }));
    let state = next_question(&mut session);
    retry(&mut session, json!({ "id": 2 }), &state, yes.clone());
    next_question(&mut session);
    retry(&mut session, json!({ "id": 1 }), &"made up".into(), yes.clone());
    next_question(&mut session);

    session.call("delete_note", json!({ "id": 1 }));
    let state = next_question(&mut session);
    retry(&mut session, json!({ "id": 1 }), &state, json!({}));
    let state = next_question(&mut session);
    retry(&mut session, json!({ "id": 1 }), &state, yes.clone());
    let forwarded = session.only_at_server();
    assert_eq!(Vec::from_iter(forwarded["params"].as_object().unwrap().keys()).len(), 3, "{forwarded}");
    retry(&mut session, json!({ "id": 1 }), &state, yes);
    next_question(&mut session);
}

#[test]
fn the_user_is_not_asked_again_when_the_server_needs_input_too() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, MODERN);
    session.call("delete_note", json!({}));
    let state = session.only_at_client()["result"]["requestState"].take();
    retry(&mut session, json!({}), &state, json!({ "chaperon_confirm": approval() }));
    let call = session.only_at_server();
    let requests = json!({ "which": { "method": "elicitation/create", "params": { "message": "Which?" } } });
    session
        .server
        .answer(&call, json!({ "resultType": "input_required", "inputRequests": requests, "requestState": "s1" }));
    let result = session.only_at_client()["result"].take();
    assert_eq!(result["inputRequests"]["which"]["params"]["message"], "The MCP server `demo` asks: Which?");
    retry(&mut session, json!({}), &result["requestState"], json!({ "which": approval() }));
    let params = session.only_at_server()["params"].take();
    assert_eq!((&params["requestState"], &params["inputResponses"]), (&"s1".into(), &json!({ "which": approval() })));
}

#[test]
fn a_client_that_cannot_ask_is_offered_approve_which_works_once() {
    let clients = [
        ("2024-11-05", json!({})),
        ("2025-03-26", json!({ "elicitation": {} })),
        (LEGACY, json!({ "elicitation": { "url": {} } })),
        (MODERN, json!({})),
    ];
    for (revision, capabilities) in clients {
        let sandbox = sandbox!();
        let mut session = Session::start(&sandbox, &[]).open(revision, capabilities);
        session.list(tools());
        let id = approval_id(&session.refusal("delete_note", json!({ "id": 1 })));
        let approved = sandbox.run(&["approve", &id, "--yes"]);
        assert!(approved.code == 0 && approved.stdout.contains("delete_note"), "{approved:?}");
        session.refusal("delete_note", json!({ "id": 2 }));
        session.assert_runs("delete_note", json!({ "id": 1 }));
        assert_ne!(approval_id(&session.refusal("delete_note", json!({ "id": 1 }))), id);
    }
}

#[test]
fn a_call_too_large_to_show_is_refused() {
    let sandbox = sandbox!();
    let mut session = Session::ready(&sandbox, LEGACY);
    let text = session.refusal("delete_note", json!({ "id": "x ".repeat(5000) }));
    assert!(text.contains("too large to show") && !text.contains("chaperon approve"), "{text}");
}
