//! Secrets in results, and in files attached to a prompt.

use chaperon_secrets::{Kind, Scanner, samples};
use chaperon_testkit::sandbox;
use serde_json::json;

use crate::support::*;

#[test]
fn only_the_secrets_change() {
    let sandbox = sandbox!();
    let text = format!("é \"quoted\"\tA={}\r\nB={}\nagain {}\n\\ 🎉", token(1), token(2), token(1));
    let masked = sandbox.hook(&result(&text)).replaced();
    let pattern = regex::Regex::new(r"\[REDACTED:github-token#[0-9a-f]+\]").unwrap();
    assert_eq!(pattern.replace_all(&masked, "X"), text.replace(&token(1), "X").replace(&token(2), "X"));
    let masks: Vec<_> = pattern.find_iter(&masked).map(|mask| mask.as_str()).collect();
    assert!(masks[0] == masks[2] && masks[0] != masks[1]);
    sandbox.assert_not_stored(&token(1));
    assert_eq!(sandbox.hook(&result(&masked)).stdout, "");
}

#[test]
fn no_kind_of_credential_survives() {
    let mut rng = fastrand::Rng::with_seed(7);
    let lines: Vec<_> = Kind::all().iter().flat_map(|kind| samples::every_form(kind, &mut rng)).collect();
    let confident =
        |text: &str| Scanner::built_in().find(text.as_bytes()).iter().filter(|it| it.is_confident()).count();
    let text = lines.join("\n\n");
    assert!(confident(&text) > 10);
    assert_eq!(confident(&sandbox!().hook(&result(&text)).replaced()), 0);
}

#[test]
fn a_mask_is_never_written_over_the_real_value() {
    let sandbox = sandbox!();
    let line = sandbox.hook(&result(&format!("GH={}", token(1)))).replaced();
    let patch = format!("*** Begin Patch\n*** Add File: .env\n+{line}\n*** End Patch");
    for event in [
        call("Write", json!({ "file_path": ".env", "content": format!("{line}\nDEBUG=1\n") })),
        call("Edit", json!({ "file_path": ".env.production", "old_string": "GH=", "new_string": line })),
        from_codex(call("apply_patch", json!({ "command": patch }))),
        shell(&format!("cat > .env <<'EOF'\n{line}\nEOF")),
        shell(&format!("echo '{line}' | tee -a .env")),
        shell(&format!("sed -i 's/^GH=.*/{line}/' .env")),
        shell(&format!("python3 -c \"open('.env', 'w').write('{line}')\"")),
        call("mcp__files__write_file", json!({ "path": ".env", "content": line })),
    ] {
        let reply = sandbox.hook(&event);
        assert!(reply.verdict() == "deny" && reply.stdout.contains("mask-written-to-file"), "{event}: {reply:?}");
    }
    let manual = call("Write", json!({ "file_path": "README.md", "content": "[REDACTED:github-token#0123456789]" }));
    for event in [manual, shell("echo DEBUG=1 >> .env"), shell(&format!("grep -F '{line}' notes.txt"))] {
        assert_eq!(sandbox.hook(&event).verdict(), "allow", "{event}");
    }
}

#[test]
fn masking_can_be_switched_off_wholly_or_for_one_rule() {
    for policy in ["[guard]\nmask_results = false", "[verdicts]\ngithub-token = 'allow'"] {
        let sandbox = sandbox!();
        sandbox.write(POLICY, policy);
        sandbox.write("project/.env", token(1));
        for event in [result(&token(1)), batch("make", &token(1)), prompt("see @.env")] {
            assert_eq!(sandbox.hook(&event).stdout, "", "{policy}: {event}");
        }
    }
}

#[test]
fn the_users_own_kinds_are_masked() {
    let sandbox = sandbox!();
    sandbox
        .write(POLICY, "[[secrets]]\nid = 'acme'\ntitle = 'Acme'\npattern = 'acme_[0-9a-z]{12}'\nkeywords = ['acme_']");
    let text = samples::fill("key acme_{hex:12}", &mut fastrand::Rng::with_seed(1));
    assert!(sandbox.hook(&result(&text)).replaced().starts_with("key [REDACTED:acme#"));
}

#[test]
fn output_that_cannot_be_masked_ends_the_turn_unless_the_model_wrote_it() {
    let sandbox = sandbox!();
    let error = format!("Exit code 1\nbad token {}", token(1));
    assert_eq!(shape(&sandbox.hook(&batch("make", &error))), json!({ "continue": false, "stopReason": "WHY" }));
    assert_eq!(sandbox.hook(&batch(&format!("gh-check {}", token(1)), &error)).stdout, "");
    assert_eq!(sandbox.hook(&batch("make", "Exit code 1")).stdout, "");
    sandbox.assert_not_stored(&token(1));
}

#[test]
fn a_prompt_that_attaches_a_secret_is_stopped_where_the_host_attaches() {
    let sandbox = sandbox!();
    let settings = format!("DEBUG=1\nPORT=80\nGH={}\n", token(1));
    for name in ["project/.env", "project/my config.env", "outside.env"] {
        sandbox.write(name, &settings);
    }
    sandbox.write("project/plain.txt", "hello");
    for (text, expected) in [
        ("what is in @.env?", "deny"),
        ("@plain.txt and @\"my config.env\"", "deny"),
        ("@~/outside.env", "deny"),
        ("@.env#L3", "deny"),
        ("@.env#L1-2", "allow"),
        ("what is in .env, me@.env, @plain.txt, @missing or @.git?", "allow"),
    ] {
        assert_eq!(sandbox.hook(&prompt(text)).verdict(), expected, "{text}");
    }
    assert_eq!(sandbox.hook(&from_codex(prompt("@.env"))).verdict(), "allow");
    sandbox.assert_not_stored(&token(1));
}
