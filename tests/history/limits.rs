//! Huge, odd and hostile files.

use std::io::Write;

use chaperon_testkit::sandbox;
use serde_json::json;

use crate::support::{Session, check, lines, token};

#[test]
fn a_line_of_megabytes_is_read_whole() {
    let (sandbox, token) = (sandbox!(), token(1));
    let output = format!("{}{token}", "a line of output\n".repeat(200_000));
    Session::new("s").tool("Bash", json!({"command": "make"}), &output).shell("rm -rf /").save(&sandbox);
    let checked = check(&sandbox, &[]);
    assert_eq!(checked.places(&token, "route"), ["command-output"]);
    assert_eq!((checked.findings().len(), checked.coverage("partly_understood")), (2, vec![]));
}

#[test]
fn a_session_that_is_one_long_value_is_understood_in_pieces() {
    let (sandbox, token) = (sandbox!(), token(1));
    let mut messages = vec![json!({"type": "gemini", "content": " ".repeat(100_000)}); 45];
    let call = json!({"name": "run_shell_command", "args": {"command": "rm -rf /"}});
    messages.extend([json!({"type": "user", "content": token}), json!({"type": "gemini", "toolCalls": [call]})]);
    let chat = format!("{{\"sessionId\": \"s\",\n\"messages\": {:#}}}", json!(messages));
    sandbox.write(".gemini/tmp/p/chats/session.json", &chat);
    let checked = check(&sandbox, &[]);
    let line = chat.lines().position(|line| line.contains(&token)).unwrap() + 1;
    let places = ["line", "route", "session"].map(|field| checked.places(&token, field));
    assert_eq!(json!(places), json!([[line], ["prompt"], ["s"]]));
    assert_eq!((checked.findings().len(), checked.coverage("partly_understood")), (2, vec![]));
}

#[test]
fn deep_nesting_hides_nothing() {
    let (sandbox, token) = (sandbox!(), token(1));
    let record = lines(&Session::new("s").tool("mcp__a__b", json!({"a": "DEEP"}), "ok").records);
    let deep = format!("{}\"{token}\"{}", "[".repeat(100_000), "]".repeat(100_000));
    sandbox.write(Session::new("s").path(), record.replace("\"DEEP\"", &deep));
    let checked = check(&sandbox, &[]);
    assert_eq!((checked.places(&token, "line"), checked.coverage("gaps")), (vec![json!(1)], vec![]));
}

#[test]
fn secrets_are_found_once_wherever_a_text_is_cut_into_blocks() {
    let (sandbox, mut random) = (sandbox!(), fastrand::Rng::with_seed(7));
    let key = chaperon_secrets::samples::generate("private-key", &mut random);
    let text = String::from_iter((0..700).map(|_| format!("{}\n{key}\n", " ".repeat(random.usize(..900)))));
    sandbox.write(".claude/paste-cache/a.txt", text);
    let checked = check(&sandbox, &[]);
    assert_eq!((checked.findings().len(), &checked.findings()[0]["occurrences"]), (1, &json!(700)));
}

#[test]
fn a_cut_off_compressed_file_gives_what_it_has_and_a_gap() {
    let (sandbox, token) = (sandbox!(), token(1));
    let frame = |text: &str| zstd::encode_all(lines(&[json!({"text": text})]).as_bytes(), 0).unwrap();
    let bytes = [frame("first"), frame(&token), frame("last")].concat();
    sandbox.write(".codex/sessions/r.jsonl.zst", &bytes[..bytes.len() - 4]);
    let checked = check(&sandbox, &[]);
    assert_eq!(checked.places(&token, "key"), ["line 2 when decompressed"]);
    assert!(checked.coverage("gaps")[0].starts_with("r.jsonl.zst: cannot be decompressed"));
}

#[test]
fn a_file_that_expands_hugely_is_a_gap() {
    let sandbox = sandbox!();
    let frame = zstd::encode_all(&*[vec![b' '; 1 << 20], vec![b'\n']].concat(), 1).unwrap();
    sandbox.write(".codex/sessions/bomb.jsonl.zst", frame.repeat(10_000));
    let checked = check(&sandbox, &[]);
    assert_eq!(checked.code, 2);
    assert!(checked.coverage("gaps")[0].starts_with("bomb.jsonl.zst: expands more than"));
}

#[test]
fn thousands_of_sessions_are_all_read() {
    let (sandbox, token) = (sandbox!(), token(1));
    for number in 0..2000 {
        Session::new(&format!("s{number}")).prompt(&token).save(&sandbox);
    }
    let checked = check(&sandbox, &[]);
    let counts = [&checked.json["sessions"], &checked.json["coverage"]["files"], &checked.findings()[0]["occurrences"]];
    assert_eq!(counts, [2000; 3]);
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let sandbox = sandbox!();
    Session::new("s").prompt(&token(1)).save(&sandbox);
    let (reader, mut writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(writer.write(b"x").is_err());
    let output = sandbox.command(&["check"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), vec![]));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn what_is_no_regular_file_is_a_gap_and_never_blocks() {
        let sandbox = sandbox!();
        let folder = Session::new("s").prompt("hello").save(&sandbox).with_file_name("");
        assert!(sandbox.program("mkfifo").arg(folder.join("fifo.jsonl")).status().unwrap().success());
        symlink("/dev/zero", folder.join("device.jsonl")).unwrap();
        symlink("loop.jsonl", folder.join("loop.jsonl")).unwrap();
        for checked in [check(&sandbox, &[]), check(&sandbox, &[folder.to_str().unwrap()])] {
            let gaps = checked.coverage("gaps");
            let names = Vec::from_iter(gaps.iter().map(|gap| gap.split(':').next().unwrap()));
            assert_eq!((checked.code, names), (2, vec!["device.jsonl", "fifo.jsonl", "loop.jsonl"]), "{gaps:?}");
        }
    }

    #[test]
    fn links_are_followed_and_each_file_is_read_once() {
        let (sandbox, token) = (sandbox!(), token(1));
        let folder = Session::new("s").prompt("hello").save(&sandbox).with_file_name("");
        sandbox.write("other disk/t.jsonl", lines(&Session::new("t").prompt(&token).records));
        symlink(sandbox.home.join("other disk"), folder.join("../moved")).unwrap();
        symlink("..", folder.join("up")).unwrap();
        let checked = check(&sandbox, &[]);
        assert_eq!((&checked.of(&token).unwrap()["occurrences"], checked.coverage("gaps")), (&json!(1), vec![]));
    }
}
