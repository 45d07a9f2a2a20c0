//! Any text, in any dialect, gets a verdict whose spans lie in it, and so does the action that follows.

#![no_main]

use chaperon_actions::{Engine, Language, Memory};
use chaperon_model::{Action, Dialect};
use chaperon_policy::Policy;
use chaperon_secrets::Scanner;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (policy, scanner, context) = (Policy::default(), Scanner::built_in(), chaperon_fuzz::context());
    let engine = Engine::new(&policy, &scanner);
    let mut memory = Memory::default();
    let mut judgements = Vec::new();
    for dialect in [Dialect::Posix, Dialect::PowerShell, Dialect::Cmd] {
        let action = Action::Shell { command: text.to_string(), dialect, directory: None };
        judgements.push(engine.judge(&action, &context, &mut memory));
    }
    for language in [Language::Python, Language::JavaScript] {
        judgements.push(engine.judge_source(&text, language, &context));
    }
    for ruling in judgements.iter().flat_map(|judgement| &judgement.rulings) {
        assert!(text.get(ruling.span.clone()).is_some(), "{ruling:?}");
    }
});
