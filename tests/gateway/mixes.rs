//! Random mixes of allowed, denied, confirmed and cancelled calls, answered in random order, through real pipes.

use chaperon_testkit::sandbox;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::session::*;

/// What the test knows of one request.
#[derive(Debug, Default)]
struct Request {
    id: Value,
    params: Value,
    /// Whether the policy or the user lets it run.
    may_run: bool,
    is_cancelled: bool,
    runs: usize,
    answers: usize,
}

/// A question that the client was asked, about the request with this index.
struct Question {
    message: Value,
    request: usize,
    is_open: bool,
}

struct Mix {
    session: Session,
    rng: Rng,
    requests: Vec<Request>,
    questions: Vec<Question>,
}

impl Mix {
    fn send(&mut self, params: Value, may_run: bool) {
        let id = self.session.request("tools/call", params.clone());
        self.requests.push(Request { id, params, may_run, ..Request::default() });
    }

    fn call(&mut self) {
        let name = self.rng.choice(["read_note", "delete_note", "delete_note", "drop_table", "get_unknown"]).unwrap();
        self.send(json!({ "name": name, "arguments": { "number": self.requests.len() } }), name == "read_note");
    }

    /// One of the latest few, which may well be over already.
    fn recent(&mut self, count: usize) -> usize {
        self.rng.usize(count.saturating_sub(6)..count)
    }

    fn cancel(&mut self) {
        let index = self.recent(self.requests.len());
        self.requests[index].is_cancelled = true;
        self.session.cancel(&self.requests[index].id);
    }

    fn answer_question(&mut self) {
        let index = self.recent(self.questions.len());
        let (question, says_yes) = (&mut self.questions[index], self.rng.bool());
        let approves = std::mem::take(&mut question.is_open) && says_yes;
        let answer = if says_yes { approval() } else { json!({ "action": "decline" }) };
        let request = &mut self.requests[question.request];
        if question.message["method"].is_string() {
            request.may_run |= approves && !request.is_cancelled;
            return self.session.client.answer(&question.message, answer);
        }
        let mut params = request.params.clone();
        params["requestState"] = question.message["result"]["requestState"].clone();
        params["inputResponses"] = json!({ "chaperon_confirm": answer });
        self.send(params, approves);
    }

    /// The server answers whatever it likes: twice, or a call that it never got, or one of our questions.
    fn answer_as_server(&mut self) {
        let index = self.recent(self.requests.len());
        self.session.server.answer(&json!({ "id": self.requests[index].id }), text_result("ran"));
        if let Some(question) = self.questions.last().filter(|_| self.rng.bool()) {
            self.session.server.answer(&question.message, approval());
        }
    }

    fn observe(&mut self, at_client: Vec<Value>, at_server: Vec<Value>) {
        for message in at_server.iter().filter(|message| message["method"] != "notifications/cancelled") {
            let request = self.requests.iter_mut().find(|request| request.id == message["id"]).unwrap();
            assert_eq!(message["params"]["arguments"], request.params["arguments"]);
            request.runs += 1;
        }
        for message in at_client.into_iter().filter(|message| message["method"] != "notifications/cancelled") {
            let request = match message["params"]["message"].as_str() {
                Some(question) => {
                    question.split_once("\"number\": ").unwrap().1.lines().next().unwrap().parse().unwrap()
                }
                None => self.requests.iter().position(|request| request.id == message["id"]).unwrap(),
            };
            self.requests[request].answers += usize::from(message["method"].is_null());
            assert!(message["result"] != text_result("ran") || self.requests[request].may_run, "{message}");
            if message["method"].is_string() || message["result"]["resultType"] == "input_required" {
                self.questions.push(Question { message, request, is_open: true });
            }
        }
    }
}

#[test]
fn nothing_unapproved_runs_and_nothing_is_answered_twice() {
    for seed in 0..12 {
        let sandbox = sandbox!();
        sandbox.write(POLICY, "[[rules]]\nmatch = 'drop_*'\naction = 'deny'");
        let session = Session::ready(&sandbox, if seed % 2 == 0 { LEGACY } else { MODERN });
        let mut mix = Mix { session, rng: Rng::with_seed(seed), requests: Vec::new(), questions: Vec::new() };
        mix.call();
        for _ in 0..40 {
            for _ in 0..mix.rng.usize(1..8) {
                match mix.rng.u8(..8) {
                    0 => mix.cancel(),
                    1..3 => mix.answer_as_server(),
                    3..6 if !mix.questions.is_empty() => mix.answer_question(),
                    _ => mix.call(),
                }
            }
            let (at_client, at_server) = mix.session.settle();
            mix.observe(at_client, at_server);
        }
        mix.session.server.close();
        mix.observe(mix.session.client.rest(), mix.session.server.rest());

        for request in &mix.requests {
            assert_eq!(request.runs, usize::from(request.may_run), "seed {seed}: {request:?}");
            assert!(request.answers == 1 || (request.answers == 0 && request.is_cancelled), "seed {seed}: {request:?}");
        }
        let confirmed = |request: &Request| request.runs == 1 && request.params["name"] == "delete_note";
        assert!(mix.requests.iter().any(confirmed), "seed {seed} confirms nothing");
    }
}
