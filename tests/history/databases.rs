//! SQLite stores, which a host may have open.

use chaperon_testkit::{Sandbox, sandbox};
use rusqlite::Connection;
use serde_json::json;

use crate::support::{check, token};

const CURSOR: &str = ".config/Cursor/User/globalStorage/state.vscdb";
const CODEX: &str = ".codex/state_5.sqlite";

pub fn create(sandbox: &Sandbox, path: &str, sql: &str) -> Connection {
    let database = Connection::open(sandbox.write(path, "")).unwrap();
    database.execute_batch(&format!("PRAGMA synchronous = OFF; {sql}")).unwrap();
    database
}

fn with_log(sandbox: &Sandbox, token: &str) -> Connection {
    let sql =
        format!("PRAGMA journal_mode = WAL; CREATE TABLE notes (text); INSERT INTO notes VALUES ('a'), ('{token}')");
    create(sandbox, CODEX, &sql)
}

#[test]
fn rows_in_the_log_of_an_open_database_are_read() {
    let (sandbox, token) = (sandbox!(), token(1));
    let _open = with_log(&sandbox, &token);
    let checked = check(&sandbox, &[]);
    assert_eq!(
        [checked.places(&token, "key"), checked.places(&token, "line")],
        [[json!("notes row 2")], [json!(null)]]
    );
}

#[test]
fn no_file_is_changed_or_left_whatever_the_host_left() {
    let (original, token) = (sandbox!(), token(1));
    let open = with_log(&original, &token);
    let running = original.files();
    let without_index = running.iter().filter(|(path, _)| !path.to_string_lossy().ends_with("-shm")).cloned().collect();
    drop(open);
    for files in [running, without_index, original.files()] {
        let sandbox = sandbox!();
        for (path, bytes) in files {
            sandbox.write(path.strip_prefix(&original.home).unwrap(), bytes);
        }
        let before = sandbox.files();
        assert!(check(&sandbox, &[]).of(&token).is_some());
        assert!(sandbox.files() == before);
    }
}

#[test]
fn sign_in_rows_are_not_read() {
    let (sandbox, [sign_in, chat]) = (sandbox!(), [1, 2].map(token));
    let sql = format!(
        "CREATE TABLE ItemTable (key, value); CREATE TABLE account (access_token);
        INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', '{sign_in}'), ('aiService.prompts', '{chat}');
        INSERT INTO account VALUES ('{sign_in}')"
    );
    create(&sandbox, CURSOR, &sql);
    let checked = check(&sandbox, &[]);
    assert!(checked.of(&chat).is_some() && checked.of(&sign_in).is_none());
}

#[test]
fn a_database_is_understood_wherever_it_was_moved() {
    let sandbox = sandbox!();
    let bubble = json!({"type": 1, "text": token(1)});
    let sql =
        format!("CREATE TABLE cursorDiskKV (key, value); INSERT INTO cursorDiskKV VALUES ('bubbleId:s:b', '{bubble}')");
    create(&sandbox, "disk/state.vscdb", &sql);
    assert_eq!(check(&sandbox, &["../disk"]).places(&token(1), "route"), ["prompt"]);
    #[cfg(unix)]
    {
        let link = sandbox.write(CURSOR, "");
        std::fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink(sandbox.home.join("disk/state.vscdb"), link).unwrap();
        assert_eq!(check(&sandbox, &[]).places(&token(1), "route"), ["prompt"]);
    }
}

#[test]
fn every_row_of_a_long_table_is_read_once() {
    for table in ["(a, b, text)", "(a, b, text, PRIMARY KEY (b, a)) WITHOUT ROWID"] {
        let (sandbox, token) = (sandbox!(), token(1));
        let sql = format!(
            "CREATE TABLE [odd \"name] {table};
            WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 10000)
            INSERT INTO [odd \"name] SELECT n, n % 7, iif(n % 10 = 0, '{token}', 'text') FROM numbers"
        );
        create(&sandbox, CODEX, &sql);
        assert_eq!(check(&sandbox, &[]).of(&token).unwrap()["occurrences"], 1000);
    }
}

#[test]
fn a_table_whose_columns_changed_is_still_scanned() {
    let (sandbox, token) = (sandbox!(), token(1));
    create(&sandbox, CODEX, &format!("CREATE TABLE threads (renamed); INSERT INTO threads VALUES ('{token}')"));
    let checked = check(&sandbox, &[]);
    assert!(checked.of(&token).is_some() && checked.coverage("partly_understood")[0].contains("threads"));
}

#[test]
fn a_damaged_database_is_a_gap() {
    let sandbox = sandbox!();
    for contents in [&b"not a database"[..], &[b"SQLite format 3\0".as_slice(), &[9; 5000]].concat()] {
        sandbox.write(CODEX, contents);
        let checked = check(&sandbox, &[]);
        assert_eq!((checked.code, checked.coverage("gaps").len()), (2, 1));
    }
}
