//! Sessions that are being written.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use chaperon_testkit::sandbox;

use crate::*;

#[test]
fn a_session_with_a_file_open_for_writing_is_skipped_whole() {
    let sandbox = sandbox!();
    let [running, closed] = [SESSION, OTHER_SESSION].map(|session| transcript(&sandbox, session, &token(1)));
    let result = sandbox.write(format!(".claude/projects/-app/{SESSION}/tool-results/a.txt"), token(1));
    let open = (File::options().append(true).open(&running).unwrap(), File::open(closed).unwrap());
    let outcome = scrub(&sandbox, &[]);
    assert!(outcome.code == 1 && outcome.stdout.contains("a running agent is writing"), "{outcome:?}");
    assert_eq!(holders(&sandbox, &token(1)), [result, running]);
    drop(open);
}

#[test]
fn a_session_that_its_process_announces_is_skipped_with_the_shell_snapshots() {
    let sandbox = sandbox!();
    transcript(&sandbox, SESSION, &token(1));
    sandbox.write(".claude/shell-snapshots/snapshot.sh", format!("export GH_TOKEN={}\n", token(1)));
    for (process, status) in [(std::process::id(), "in-use"), (i32::MAX.cast_unsigned(), "scrubbed")] {
        sandbox.write(".claude/sessions/1.json", json!({ "pid": process, "sessionId": SESSION }).to_string());
        assert_eq!(statuses(&scrub(&sandbox, &["--format", "json"])), [status; 2]);
    }
}

#[test]
fn a_host_that_opens_its_file_for_each_record_loses_none() {
    let sandbox = sandbox!();
    let (path, stop) = (transcript(&sandbox, SESSION, &token(1)), AtomicBool::new(false));
    let append = || {
        File::options().append(true).open(&path).unwrap().write_all(b"{}\n").unwrap();
        std::thread::sleep(Duration::from_millis(5));
    };
    let (outcome, appended) = std::thread::scope(|scope| {
        let host = scope.spawn(|| std::iter::from_fn(|| (!stop.load(Ordering::Relaxed)).then(append)).count());
        let outcome = sandbox.run(&["scrub", "--yes", "--format", "json"]);
        stop.store(true, Ordering::Relaxed);
        (outcome, host.join().unwrap())
    });
    assert_eq!((statuses(&outcome), text(&path).lines().count()), (vec!["in-use".into()], 1 + appended));
}

#[test]
fn an_open_database_is_skipped() {
    let sandbox = sandbox!();
    let sql = format!("CREATE TABLE notes(body); INSERT INTO notes VALUES ('{}')", token(1));
    let host = rusqlite::Connection::open(databases::database(&sandbox, ".codex/notes.sqlite", "wal", &sql)).unwrap();
    host.execute_batch("INSERT INTO notes VALUES ('more')").unwrap();
    assert_eq!(statuses(&sandbox.run(&["scrub", "--yes", "--format", "json"])), ["in-use"]);
}
