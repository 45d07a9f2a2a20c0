//! Reads SQLite databases that a host may have open, leaving no trace and skipping its sign-in data.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use chaperon_hosts::sessions::{Table, parse_time};
use chaperon_store::{Error, Result, files};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, OpenFlags, params_from_iter};

use super::block::{Span, starts_as_json};
use super::{BLOCK_SIZE, Block, Row};

/// A table with one of these in its name is not read, unless its host lists rows of it.
const SIGN_IN_WORDS: &str = "account auth cookie credential enrollment itemtable secret share token";

/// Rows of one table that hold session content.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The table's name.
    pub name: Arc<str>,
    /// Which rows, and what is known of them. Its `name` may be empty.
    pub table: Table,
    /// The table's columns.
    pub columns: Vec<String>,
    /// SQL for the columns that identify a row: `rowid`, or the primary key of a table without one.
    pub key: Vec<String>,
}

/// `path` with `suffix`, as SQLite names a database's other files.
pub fn companion(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// An identifier, quoted for SQL.
pub fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// For `map_err` on an operation on the database at `path`.
pub fn failed(path: &Path) -> impl Fn(rusqlite::Error) -> Error {
    move |cause| Error::invalid(path, format!("the database cannot be read: {cause}; close the agent and try again"))
}

/// Opens a database to read, with the rows that are only in its write-ahead log. No file is created or changed.
pub fn open(path: &Path) -> Result<Connection> {
    let target = path.canonicalize().map_err(Error::io(path))?;
    let mut header = [0; 19];
    if let Some((mut file, _)) = files::open(path)? {
        file.read_exact(&mut header).map_err(Error::io(path))?;
    }
    let (has_log, has_index) = (companion(&target, "-wal").is_file(), companion(&target, "-shm").is_file());
    // A plain read-only connection would create whichever of the two is missing, and leave it behind.
    let options = match (has_log, has_index) {
        (true, true) => "readonly_shm=1",
        (true, false) if cfg!(windows) => "vfs=win32-none",
        (true, false) => "vfs=unix-none",
        (false, _) if header[18] == 2 => "immutable=1",
        (false, _) => "",
    };
    let name = percent_encode(target.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connect = || {
        let connection = Connection::open_with_flags(format!("file:{name}?{options}"), flags)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        connection.busy_timeout(Duration::from_secs(2))?;
        if has_log && !has_index {
            // In this mode the log's index is built in memory.
            connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
        }
        Ok(connection)
    };
    connect().map_err(failed(path))
}

/// The rows that hold session content: those in `known`, then every other table that is not about signing in.
///
/// A full-text index counts through its `_content` table.
pub fn select(connection: &Connection, known: &[Table]) -> rusqlite::Result<Vec<Selection>> {
    let sql = "SELECT name, wr FROM pragma_table_list WHERE schema = 'main' AND name NOT GLOB 'sqlite_*' \
        AND (type = 'table' OR (type = 'shadow' AND name GLOB '*_content')) ORDER BY name";
    let mut statement = connection.prepare(sql)?;
    let tables = statement.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get::<_, bool>(1)?)))?;
    let mut selections = Vec::new();
    for table in tables {
        let (name, without_rowid) = table?;
        let names = |sql| {
            connection.prepare(sql)?.query_map([&name], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()
        };
        let columns = names("SELECT name FROM pragma_table_info(?1)")?;
        let key = if without_rowid {
            Vec::from_iter(
                names("SELECT name FROM pragma_table_info(?1) WHERE pk ORDER BY pk")?.iter().map(|key| quote(key)),
            )
        } else {
            vec!["_rowid_".to_owned()]
        };
        let mut listed = Vec::from_iter(known.iter().copied().enumerate().filter(|(_, table)| table.name == name));
        let lower = name.to_ascii_lowercase();
        if listed.is_empty() && !SIGN_IN_WORDS.split(' ').any(|word| lower.contains(word)) {
            let session = ["session_id", "thread_id"].into_iter().find(|id| columns.iter().any(|name| name == id));
            listed.push((known.len(), Table { session: session.unwrap_or("NULL"), ..Table::named("") }));
        }
        for (rank, table) in listed {
            let (name, columns, key) = (name.as_str().into(), columns.clone(), key.clone());
            selections.push((rank, Selection { name, table, columns, key }));
        }
    }
    selections.sort_by_key(|(rank, _)| *rank);
    Ok(selections.into_iter().map(|(_, selection)| selection).collect())
}

/// Reads a block with each query, so that a long scan never keeps the host from folding its log back in.
pub(super) struct Tables {
    connection: Connection,
    /// Still to be read, last first.
    pending: Vec<Selection>,
    /// The key of the last row read from the current table, and how many there were.
    after: Vec<Value>,
    count: i64,
    changed_table: Option<Arc<str>>,
    /// Held back until the other tables are read.
    error: Option<rusqlite::Error>,
}

impl Tables {
    pub(super) fn open(path: &Path, known: &[Table]) -> Result<Self> {
        let connection = open(path)?;
        let mut pending = select(&connection, known).map_err(failed(path))?;
        pending.reverse();
        let mut changed_table = None;
        for selection in &mut pending {
            if connection.prepare(&query(selection, false)).is_err() {
                let Table { rows, route, restored, .. } = selection.table;
                selection.table = Table { rows, route, restored, ..Table::named("") };
                changed_table = Some(selection.name.clone());
            }
        }
        Ok(Self { connection, pending, after: Vec::new(), count: 0, changed_table, error: None })
    }

    pub(super) fn not_understood(&self) -> Option<String> {
        self.changed_table.as_ref().map(|name| format!("the table {name} has unknown columns, and was scanned as text"))
    }

    pub(super) fn next(&mut self, block: &mut Block) -> rusqlite::Result<bool> {
        while block.rows.is_empty() {
            let Some(selection) = self.pending.pop() else { return self.error.take().map_or(Ok(false), Err) };
            match self.read_rows(&selection, block) {
                Ok(Some(key)) => {
                    self.after = key;
                    self.pending.push(selection);
                }
                finished => {
                    self.error = self.error.take().or(finished.err());
                    (self.after, self.count) = (Vec::new(), 0);
                }
            }
        }
        Ok(true)
    }

    /// Gives the last row's key if there may be more.
    fn read_rows(&mut self, selection: &Selection, block: &mut Block) -> rusqlite::Result<Option<Vec<Value>>> {
        let Selection { name, table, columns, key } = selection;
        let mut statement = self.connection.prepare(&query(selection, !self.after.is_empty()))?;
        let mut rows = statement.query(params_from_iter(&self.after))?;
        while let Some(row) = rows.next()? {
            let text = |index| match row.get_ref(key.len() + index) {
                Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => String::from_utf8_lossy(bytes).into_owned(),
                Ok(ValueRef::Integer(number)) => number.to_string(),
                Ok(ValueRef::Real(number)) => number.to_string(),
                _ => String::new(),
            };
            self.count += 1;
            let id = row.get(0).unwrap_or(self.count);
            let (session, project, time, tag) = (text(0), text(1), parse_time(&text(2)), text(3));
            let position = block.rows.len() as u64;
            let Table { route, restored, .. } = *table;
            block.rows.push(Row { table: name.clone(), id, session, project, time, route, restored, tag });
            for (index, column) in columns.iter().enumerate() {
                if let ValueRef::Text(bytes) | ValueRef::Blob(bytes) = row.get_ref(key.len() + 4 + index)? {
                    let shape = table.record.filter(|(name, _)| name == column).map(|(_, shape)| shape);
                    let span = Span::whole(block.append(bytes), starts_as_json(bytes), shape, position);
                    block.spans.push(span);
                }
            }
            if block.bytes().len() >= BLOCK_SIZE || block.rows.len() >= 4096 {
                return (0..key.len()).map(|index| row.get(index)).collect::<rusqlite::Result<_>>().map(Some);
            }
        }
        Ok(None)
    }
}

fn query(selection: &Selection, resumes: bool) -> String {
    let Table { rows, session, project, time, tag, .. } = selection.table;
    let (name, key) = (quote(&selection.name), selection.key.join(", "));
    let columns = Vec::from_iter(selection.columns.iter().map(|column| quote(column))).join(", ");
    let after = if resumes { format!("({key}) > ({})", vec!["?"; selection.key.len()].join(", ")) } else { "1".into() };
    // An index would have to be sorted by the key again for each block.
    let source = format!("{name} NOT INDEXED WHERE ({rows}) AND {after}");
    format!("SELECT {key}, {session}, {project}, {time}, {tag}, {columns} FROM {source} ORDER BY {key}")
}
