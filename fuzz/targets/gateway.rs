//! Whatever client and server say, the relay writes only JSON, and a denied tool is never called.
//!
//! A line that starts with `<` comes from the server, and any other from the client.

#![no_main]

use std::time::Instant;

use chaperon_gateway::{Line, Relay, Setup};
use chaperon_policy::{Policy, PolicyFile};
use chaperon_secrets::Scanner;
use chaperon_store::log::Log;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|lines: &[u8]| {
    let (_home, dirs) = chaperon_fuzz::home();
    let user = PolicyFile::parse("[[rules]]\nmatch = 'denied'\naction = 'deny'".into()).unwrap();
    let (policy, scanner, now) = (Policy { user, ..Policy::default() }, Scanner::built_in(), Instant::now());
    let setup = Setup {
        server: "fuzzed".into(),
        command: "fuzzed".into(),
        policy: &policy,
        scanner: &scanner,
        context: chaperon_fuzz::context(),
        directory: dirs.home.clone(),
        log: Log::locate(&dirs, None),
        dirs,
        seed: [0; 32],
    };
    let mut relay = Relay::new(setup, now);
    for line in lines.split(|&byte| byte == b'\n') {
        match line.strip_prefix(b"<") {
            Some(line) => relay.server_says(Line::Whole(line), now),
            None => relay.client_says(Line::Whole(line), now),
        }
    }
    relay.server_gone(1);
    chaperon_fuzz::assert_json_lines(&relay.outbox.client);
    chaperon_fuzz::assert_json_lines(&relay.outbox.server);
    for sent in serde_json::Deserializer::from_slice(&relay.outbox.server).into_iter::<Value>().flatten() {
        for message in sent.as_array().map_or(std::slice::from_ref(&sent), Vec::as_slice) {
            assert!(message["method"] != "tools/call" || message["params"]["name"] != "denied", "{message}");
        }
    }
});
