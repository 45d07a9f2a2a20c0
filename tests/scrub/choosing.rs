//! Consent, and the flags that narrow a scrub.

use chaperon_testkit::sandbox;

use crate::*;

#[test]
fn nothing_changes_without_consent() {
    let sandbox = sandbox!();
    sandbox.plant_captures();
    let before = stores(&sandbox);
    let (unasked, dry) = (sandbox.run(&["scrub"]), sandbox.run(&["scrub", "--dry-run"]));
    assert!(unasked.code == 2 && unasked.stderr.contains("--yes") && unasked.stdout.contains("To mask, in"));
    assert!(dry.code == 0 && dry.stdout.contains("GitHub token") && dry.stdout.contains("Nothing was changed."));
    assert!(stores(&sandbox) == before);
}

#[test]
fn a_fingerprint_picks_one_credential() {
    let sandbox = sandbox!();
    let path = transcript(&sandbox, SESSION, &token(1));
    let fingerprint = secret_findings(&sandbox)[0]["fingerprint"].as_str().unwrap().to_owned();
    transcript(&sandbox, SESSION, &format!("{} {}", token(1), token(2)));
    assert_eq!(scrub(&sandbox, &["--fingerprint", &fingerprint[..8].to_uppercase()]).code, 0);
    assert_eq!(text(&path), record(SESSION, "/app", &format!("{} {}", mask_of(&token(1)), token(2))));
    let again = scrub(&sandbox, &["--fingerprint", &fingerprint]);
    assert!(again.code == 2 && again.stderr.contains("no credential here has the fingerprint"));
}

#[test]
fn an_accepted_false_alarm_stays() {
    let sandbox = sandbox!();
    let path = transcript(&sandbox, SESSION, &token(1));
    let entry = json!({ "fingerprint": secret_findings(&sandbox)[0]["fingerprint"], "status": "accepted" });
    sandbox.write(".config/chaperon/baseline.json", json!({ "version": 1, "entries": [entry] }).to_string());
    assert_eq!(scrub(&sandbox, &[]).code, 0);
    assert!(text(&path).contains(&token(1)));
}

#[test]
fn filters_keep_other_sessions_unchanged() {
    for filter in [["--session", &SESSION[..8]], ["--project", "/app"]] {
        let sandbox = sandbox!();
        transcript(&sandbox, SESSION, &token(1));
        sandbox.write(format!(".claude/projects/-app/{SESSION}/tool-results/a.txt"), token(2));
        let other = sandbox.write(".codex/sessions/a.jsonl", record(OTHER_SESSION, "/other", &token(1)));
        assert_eq!(scrub(&sandbox, &filter).code, 0);
        assert_eq!((holders(&sandbox, &token(1)), holders(&sandbox, &token(2))), (vec![other], vec![]));
    }
}

#[test]
fn what_a_rewind_restores_is_changed_only_on_request() {
    let sandbox = sandbox!();
    transcript(&sandbox, SESSION, &token(1));
    let backup = sandbox.write(format!(".claude/file-history/{SESSION}/0a1b@v1"), format!("TOKEN={}\n", token(1)));
    let outcome = scrub(&sandbox, &[]);
    assert!(outcome.code == 0 && outcome.stdout.contains("--include-rewind"), "{outcome:?}");
    assert_eq!(holders(&sandbox, &token(1)), [backup]);
    scrub(&sandbox, &["--include-rewind"]);
    assert!(holders(&sandbox, &token(1)).is_empty());
}

#[test]
fn a_file_that_no_agent_wrote_must_be_named_itself() {
    let sandbox = sandbox!();
    let real = sandbox.write("project/.env", format!("GITHUB_TOKEN={}\n", token(1)));
    sandbox.write("project/exported.jsonl", record(SESSION, "/app", &token(1)));
    assert!(scrub(&sandbox, &["."]).stderr.contains("left out 1 file"));
    assert_eq!(holders(&sandbox, &token(1)), [real]);
    scrub(&sandbox, &[".env"]);
    assert!(holders(&sandbox, &token(1)).is_empty());
}

#[test]
fn a_rule_of_the_policy_is_scrubbed_too() {
    let sandbox = sandbox!();
    sandbox.write(".config/chaperon/policy.toml", "[[secrets]]\nid = \"door\"\npattern = 'door code (\\d{4})'\n");
    let path = transcript(&sandbox, SESSION, "the door code 4711, and port 4711");
    scrub(&sandbox, &[]);
    assert_eq!(text(&path), record(SESSION, "/app", "the door code REDA, and port 4711"));
}
