//! The stores that the real hosts wrote.

use std::collections::BTreeSet;
use std::path::PathBuf;

use chaperon_testkit::sandbox;

use crate::support::{backtest, check, text};

#[test]
fn as_captured_they_are_clean_and_wholly_understood() {
    let sandbox = sandbox!();
    sandbox.copy_captures();
    let before = sandbox.files();
    let checked = check(&sandbox, &[]);
    assert_eq!((checked.code, checked.rules()), (0, vec![]));
    assert_eq!([checked.coverage("gaps"), checked.coverage("partly_understood")].concat(), [""; 0]);
    let replayed = backtest(&sandbox, &[]);
    assert_eq!([&replayed["actions"], &replayed["ask"], &replayed["deny"]], [51, 0, 0]);
    assert!(sandbox.files() == before, "a scan changes nothing");
}

#[test]
fn every_canary_is_found_in_every_file_that_holds_it() {
    let sandbox = sandbox!();
    let canaries = sandbox.plant_captures();
    let home = sandbox.home.to_str().unwrap();
    for checked in [check(&sandbox, &[]), check(&sandbox, &[home])] {
        assert_eq!(checked.findings().iter().filter(|each| each["category"] == "secret").count(), canaries.len());
        for canary in &canaries {
            let paths = checked.places(&canary.secret, "path");
            let found = BTreeSet::from_iter(paths.iter().map(|path| PathBuf::from(text(path))));
            assert_eq!(Vec::from_iter(found), canary.files, "{}", canary.word);
        }
    }
}

#[test]
fn each_host_tells_how_a_canary_got_there() {
    let sandbox = sandbox!();
    let canaries = sandbox.plant_captures();
    let routes = [("prompt", "prompt"), ("shell", "command-output"), ("write", "file-write"), ("mcp", "tool-call")];
    for host in ["claude", "codex", "copilot", "gemini"] {
        let checked = check(&sandbox, &["--agent", host]);
        for (word, route) in routes {
            let canary = canaries.iter().find(|canary| canary.word.ends_with(word)).unwrap();
            let places = |field| checked.places(&canary.secret, field);
            assert!(places("route").contains(&route.into()), "{host} {word}: {:?}", places("route"));
            assert!(places("agent").iter().all(|agent| agent == host));
            assert!(places("project").contains(&"/home/dev/project".into()), "{host} {word}");
        }
    }
}

#[test]
fn a_transcript_is_recognised_under_any_name() {
    let sandbox = sandbox!();
    let files = sandbox.copy_captures();
    for (host, marker) in
        [("claude", "ae65.jsonl"), ("codex", "fe57.jsonl"), ("copilot", "events.jsonl"), ("gemini", "1625.jsonl")]
    {
        let original = files.iter().find(|file| file.to_string_lossy().ends_with(marker)).unwrap();
        std::fs::copy(original, sandbox.project.join("copy.log")).unwrap();
        let [stored, copied] =
            [original.to_str().unwrap(), "copy.log"].map(|path| backtest(&sandbox, &[path, "--agent", host]));
        assert!(stored["actions"] != 0 && stored["actions"] == copied["actions"], "{host}");
    }
}

#[test]
fn no_format_shows_a_canary() {
    let sandbox = sandbox!();
    let canaries = sandbox.plant_captures();
    let checks =
        ["text", "json", "sarif", "ndjson", "html", "markdown"].map(|format| vec!["check", "--format", format]);
    let backtests = ["text", "json"].map(|format| vec!["guard", "backtest", "--format", format]);
    for args in checks.into_iter().chain(backtests) {
        let outcome = sandbox.run(&[&args[..], &["--all"]].concat());
        assert!(outcome.code < 2 && !outcome.stdout.is_empty(), "{outcome:?}");
        assert!(canaries.iter().all(|canary| !outcome.stdout.contains(&canary.secret[4..20])), "{args:?}");
    }
}
