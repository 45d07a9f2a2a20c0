//! What a finding says, and the flags that choose and judge findings.

use chaperon_testkit::sandbox;
use serde_json::json;

use crate::support::{Session, check, lines, text, token};

#[test]
fn an_empty_home_is_clean() {
    let sandbox = sandbox!();
    let checked = check(&sandbox, &[]);
    assert_eq!((checked.code, &checked.json["schema"], &checked.json["findings"]), (0, &json!(1), &json!([])));
    assert_eq!(sandbox.files(), []);
}

#[test]
fn a_secret_is_one_finding_that_says_how_where_and_when() {
    let (sandbox, token) = (sandbox!(), token(1));
    Session::new("later").at("/home/dev/blog").on("2026-12-09").reply(&format!("Use {token}")).save(&sandbox);
    let first = Session::new("earlier")
        .prompt(&format!("try {token}"))
        .tool("Read", json!({"file_path": "notes.txt"}), &format!("1\u{2192}one\n2\u{2192}{token}"))
        .tool("Bash", json!({"command": "./show"}), &format!("value:\n{token}\n"))
        .tool("Write", json!({"file_path": "a.json", "content": json!({"key": token}).to_string()}), "ok")
        .save(&sandbox);
    let checked = check(&sandbox, &[]);
    assert_eq!((checked.code, checked.findings().len(), &checked.json["sessions"]), (1, 1, &json!(2)));
    assert_eq!(checked.findings()[0]["occurrences"], 5);
    assert_eq!(checked.places(&token, "route"), ["prompt", "file-read", "command-output", "file-write", "reply"]);
    assert_eq!(checked.places(&token, "line"), [1, 3, 5, 6, 1]);
    let places = &checked.findings()[0]["locations"];
    let expected = json!({"path": first, "line": 1, "agent": "claude", "session": "earlier",
        "project": "/home/dev/shop", "route": "prompt", "time": "2026-12-01T09:00:00Z"});
    assert_eq!(places[0], expected);
    assert_eq!([&places[4]["project"], &places[4]["time"]], ["/home/dev/blog", "2026-12-09T09:00:00Z"]);
}

#[test]
fn every_string_of_an_unknown_record_is_scanned() {
    let (sandbox, [value, key]) = (sandbox!(), [1, 2].map(token));
    let records = [json!({"type": "from-the-future", "a": [[{"b": value}]]}), json!({key.clone(): 1})];
    sandbox.write(Session::new("s").path(), lines(&records));
    let checked = check(&sandbox, &[]);
    assert_eq!([checked.places(&value, "line"), checked.places(&key, "line")], [[1], [2]]);
}

#[test]
fn a_corrupt_or_cut_off_record_loses_nothing() {
    let (sandbox, tokens) = (sandbox!(), [1, 2, 3, 4].map(token));
    let record = |token: &str| lines(&Session::new("s").prompt(&format!("a\n{token} b")).records);
    let cut = |token: &str| record(token).split(" b").next().unwrap().to_owned();
    let parts = [cut(&tokens[0]) + "\n", format!("\0\0 {}\n", tokens[1]), record(&tokens[2]), cut(&tokens[3])];
    sandbox.write(Session::new("s").path(), [b"\xff\xc0\n", parts.concat().as_bytes()].concat());
    let checked = check(&sandbox, &[]);
    assert_eq!(tokens.map(|token| checked.places(&token, "line")), [[2], [3], [4], [5]]);
    assert_eq!(
        checked.coverage("partly_understood"),
        ["s.jsonl: the record on line 1 is damaged, and was scanned as text"]
    );
}

#[test]
fn a_transcript_reads_the_same_however_it_was_saved() {
    let (sandbox, token) = (sandbox!(), token(1));
    let session = Session::new("s").at("/home/dev/caf\u{e9} 2").prompt("hello").prompt(&token).shell("rm -rf ~");
    let plain = lines(&session.records);
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{plain}").encode_utf16().flat_map(bytes).collect();
    session.save(&sandbox);
    let expected = check(&sandbox, &[]);
    assert_eq!(expected.findings().len(), 2);
    let variants: [Vec<u8>; 5] = [
        format!("\u{feff}{plain}").into(),
        plain.replace('\n', "\r\n").into(),
        plain.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for variant in variants {
        sandbox.write(session.path(), variant);
        let checked = check(&sandbox, &[]);
        assert_eq!((checked.findings(), checked.coverage("partly_understood")), (expected.findings(), vec![]));
    }
}

#[test]
fn filters_choose_sessions() {
    let (sandbox, tokens) = (sandbox!(), [1, 2].map(token));
    Session::new("aa11").prompt(&tokens[0]).save(&sandbox);
    Session::new("bb22").at("/home/dev/blog/src").on("2026-12-09").prompt(&tokens[1]).save(&sandbox);
    let found = |args: &[&str]| {
        let checked = check(&sandbox, args);
        tokens.each_ref().map(|token| checked.of(token).is_some())
    };
    assert_eq!(found(&["--agent", "codex"]), [false, false]);
    assert_eq!(found(&["--agent", "codex,claude"]), [true, true]);
    assert_eq!(found(&["--session", "aa"]), [true, false]);
    assert_eq!(found(&["--project", "blog"]), [false, true]);
    assert_eq!(found(&["--project", "/home/dev/shop/"]), [true, false]);
    assert_eq!(found(&["--since", "2026-12-05"]), [false, true]);
}

#[test]
fn a_side_file_belongs_to_the_project_of_its_session() {
    let (sandbox, token) = (sandbox!(), token(1));
    Session::new("s1").prompt("hello").save(&sandbox);
    sandbox.write(".claude/projects/p/s1/tool-results/out.txt", format!("one\ntwo\n{token}\n"));
    let checked = check(&sandbox, &["--project", "shop"]);
    assert_eq!([checked.places(&token, "line"), checked.places(&token, "route")], [[json!(3)], [json!("tool-result")]]);
}

#[test]
fn the_exit_code_follows_fail_on_and_the_baseline() {
    let sandbox = sandbox!();
    Session::new("s").shell("git reset --hard").save(&sandbox);
    assert_eq!(["low", "medium"].map(|level| check(&sandbox, &["--fail-on", level]).code), [1, 0]);
    Session::new("s").prompt(&token(1)).save(&sandbox);
    assert_eq!(["medium", "never"].map(|level| check(&sandbox, &["--fail-on", level]).code), [1, 0]);
    let found = check(&sandbox, &[]);
    let fingerprint = text(&found.findings()[0]["fingerprint"]);
    assert_eq!(sandbox.run(&["guard", "accept", fingerprint, "--reason", "a test key"]).code, 0);
    let checked = check(&sandbox, &[]);
    assert_eq!((checked.code, checked.rules()), (0, vec![]));
}

#[test]
fn given_paths_are_all_that_is_read() {
    let (sandbox, tokens) = (sandbox!(), [1, 2, 3].map(token));
    Session::new("s").prompt(&tokens[0]).save(&sandbox);
    sandbox.write("project/ci logs/run.txt", lines(&Session::new("t").prompt(&tokens[1]).shell("rm -rf /").records));
    sandbox.write("project/ci logs/deep/notes.md", format!("# Notes\n{}", tokens[2]));
    let checked = check(&sandbox, &["ci logs"]);
    assert_eq!(checked.of(&tokens[0]), None);
    assert_eq!(
        [checked.places(&tokens[1], "agent"), checked.places(&tokens[2], "agent")],
        [[json!("claude")], [json!(null)]]
    );
    assert!(checked.rules().contains(&"critical delete-root-or-home".into()));

    let missing = sandbox.run(&["check", "nowhere"]);
    assert!(missing.code == 2 && missing.stderr.contains("nowhere"), "{missing:?}");
}

#[test]
fn a_secret_in_very_many_places_keeps_its_count_and_its_first_and_last() {
    let (sandbox, token) = (sandbox!(), token(1));
    let session = (0..900).fold(Session::new("s"), |session, _| session.prompt(&format!("{token} {:600}", "")));
    session.on("2026-12-09").prompt(&token).save(&sandbox);
    let checked = check(&sandbox, &[]);
    let lines = checked.places(&token, "line");
    assert_eq!([&checked.findings()[0]["occurrences"], &lines[0], lines.last().unwrap()], [901, 1, 901]);
    assert!(lines.len() < 30);
    assert_eq!(check(&sandbox, &[]).findings(), checked.findings(), "whichever thread is first");
}
