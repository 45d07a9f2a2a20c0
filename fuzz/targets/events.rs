//! Any payload, from any host, is read, judged and answered with JSON or nothing.

#![no_main]

use chaperon_actions::{Engine, Memory};
use chaperon_hosts::HOSTS;
use chaperon_hosts::hooks::{self, Answer, Decision, Subject};
use chaperon_json::Document;
use chaperon_policy::Policy;
use chaperon_secrets::Scanner;

libfuzzer_sys::fuzz_target!(|payload: &[u8]| {
    let (policy, scanner) = (Policy::default(), Scanner::built_in());
    let document = Document::parse(payload);
    if serde_json::from_slice::<serde_json::Value>(payload).is_ok() {
        assert!(document.is_complete());
    }
    let host = HOSTS[payload.len() % HOSTS.len()];
    for name in host.wiring().iter().map(|wire| Some(wire.event)).chain([None]) {
        let event = hooks::read(document.root(), Some(host), name);
        let reason = match &event.subject {
            Subject::Action(action) => {
                Engine::new(&policy, &scanner).judge(action, &chaperon_fuzz::context(), &mut Memory::default()).reason()
            }
            _ => "unknown".into(),
        };
        let reply = event.reply(Answer { decision: Decision::Deny(&reason), notice: Some(&reason) });
        chaperon_fuzz::assert_json_lines(reply.stdout.as_bytes());
    }
});
