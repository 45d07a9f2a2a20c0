//! SQLite: rows, full-text indexes, logs and free pages.

use chaperon_testkit::sandbox;
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::*;

/// A database as a host leaves it, with all its rows still in the log if it has one.
pub fn database(sandbox: &Sandbox, name: &str, journal: &str, sql: &str) -> PathBuf {
    let path = sandbox.write(name, "");
    let connection = Connection::open(&path).unwrap();
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    connection.execute_batch(&format!("PRAGMA journal_mode = {journal}; PRAGMA secure_delete = OFF; {sql}")).unwrap();
    path
}

pub fn query(path: &Path, sql: &str) -> String {
    Connection::open(path).unwrap().query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn rows_indexes_logs_and_free_pages_are_all_cleared() {
    let (secret, mask) = (token(1), mask_of(&token(1)));
    for journal in ["wal", "delete"] {
        let sandbox = sandbox!();
        let sql = format!(
            "CREATE TABLE notes(body TEXT, data BLOB, edits INTEGER DEFAULT 0);
            CREATE TRIGGER count AFTER UPDATE ON notes BEGIN UPDATE notes SET edits = edits + 1; END;
            CREATE TABLE titles(title TEXT PRIMARY KEY, n) WITHOUT ROWID;
            CREATE VIRTUAL TABLE own USING fts5(body);
            CREATE VIRTUAL TABLE linked USING fts5(body, content='notes');
            INSERT INTO notes(body, data) VALUES ('old {secret}', NULL), ('use {secret}', CAST('{secret}' AS BLOB));
            INSERT INTO titles VALUES ('use {secret}', 1);
            INSERT INTO own VALUES ('use {secret}');
            DELETE FROM notes WHERE rowid = 1;
            INSERT INTO linked(linked) VALUES ('rebuild');"
        );
        let path = database(&sandbox, ".codex/notes.sqlite", journal, &sql);
        assert_eq!(statuses(&scrub(&sandbox, &["--format", "json"])), ["scrubbed"]);
        assert_eq!(holders(&sandbox, &secret), NO_FILES);
        assert_eq!(
            query(&path, "SELECT body || typeof(data) || data || edits FROM notes"),
            format!("use {mask}blob{mask}0")
        );
        for sql in ["SELECT body FROM own('use')", "SELECT body FROM linked('use')", "SELECT title FROM titles"] {
            assert_eq!(query(&path, sql), format!("use {mask}"));
        }
        assert_eq!([query(&path, "PRAGMA integrity_check"), query(&path, "PRAGMA journal_mode")], ["ok", journal]);
    }
}

#[test]
fn a_deleted_row_does_not_keep_a_copy() {
    let (sandbox, secret) = (sandbox!(), token(1));
    transcript(&sandbox, SESSION, &secret);
    let sql =
        format!("CREATE TABLE notes(body); INSERT INTO notes VALUES ('use {secret} now'); DELETE FROM notes WHERE 1");
    database(&sandbox, ".codex/notes.sqlite", "wal", &sql);
    assert_eq!(holders(&sandbox, &secret).len(), 2);
    assert!(scrub(&sandbox, &[]).stdout.contains("free pages"));
    assert!(holders(&sandbox, &secret).is_empty());
}

#[test]
fn sign_in_rows_and_rewind_rows_stay() {
    let (sandbox, secret) = (sandbox!(), token(1));
    let sql = format!(
        "CREATE TABLE ItemTable(key TEXT UNIQUE, value); CREATE TABLE cursorDiskKV(key TEXT UNIQUE, value);
        INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', '{secret}');
        INSERT INTO cursorDiskKV VALUES ('bubbleId:a:b', '{{\"text\":\"{secret}\"}}'), ('checkpointId:a:b', '{secret}');"
    );
    let path = database(&sandbox, ".config/Cursor/User/globalStorage/state.vscdb", "wal", &sql);
    let keys = format!(
        "SELECT group_concat(key) FROM (SELECT * FROM ItemTable UNION ALL SELECT * FROM cursorDiskKV) WHERE instr(value, '{secret}')"
    );
    assert_eq!(statuses(&scrub(&sandbox, &["--format", "json"])), ["scrubbed", "rewind"]);
    assert_eq!(query(&path, &keys), "cursorAuth/accessToken,checkpointId:a:b");
    scrub(&sandbox, &["--include-rewind"]);
    assert_eq!(query(&path, &keys), "cursorAuth/accessToken");
}

#[test]
fn two_masks_that_would_collide_cost_no_row() {
    let sandbox = sandbox!();
    let sql = format!(
        "CREATE TABLE notes(body UNIQUE ON CONFLICT REPLACE); INSERT INTO notes VALUES ('{}'), ('{}')",
        token(1),
        token(2)
    );
    let path = database(&sandbox, ".codex/notes.sqlite", "delete", &sql);
    assert_eq!(statuses(&scrub(&sandbox, &["--format", "json"])), ["failed"]);
    assert_eq!(
        query(&path, "SELECT group_concat(body) FROM (SELECT body FROM notes ORDER BY rowid)"),
        token(1) + "," + &token(2)
    );
}
