//! Masks a SQLite database through SQL, since patching its bytes would break the checksums of its log.
//!
//! One transaction changes the rows and the full-text indexes. The old bytes then still lie in free pages and in the
//! log until the file is compacted, so a marker beside it says that this is due, and outlasts a kill.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chaperon_hosts::sessions::Table;
use chaperon_secrets::KnownSecrets;
use chaperon_store::files::{self, TEMPORARY_PREFIX};
use chaperon_store::{Error, Result};
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};

use super::edits::{BreaksRecord, Masked};
use super::{Status, real_path};
use crate::database::{Selection, companion, quote, select};
use crate::{Format, Listing, StoreFile};

pub(super) const MARKER_SUFFIX: &str = ".compact";

type Mask<'a> = &'a dyn Fn(&[u8]) -> std::result::Result<Option<Masked>, BreaksRecord>;

pub(super) fn scrub(file: &StoreFile, includes_rewind: bool, mask: Mask<'_>) -> Result<Status> {
    let path = &real_path(&file.path);
    let tables = if let Format::Database(tables) = file.format { tables() } else { Vec::new() };
    let is_resumed = marker(path).exists();
    if !is_resumed {
        // The marker also keeps the modification time.
        let modified = path.metadata().and_then(|old| old.modified()).map_err(Error::io(path))?;
        files::replace_with(&marker(path), |marker| marker.set_modified(modified))?;
    }
    match connect(path).and_then(|connection| mask_rows(connection, &tables, includes_rewind, mask)) {
        Ok(()) => compact(path).map(|()| Status::Scrubbed),
        Err(cause) => {
            if !is_resumed {
                fs::remove_file(marker(path)).map_err(Error::io(path))?;
            }
            let is_busy = cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
            if is_busy { Ok(Status::InUse) } else { Err(failed(path, "cannot be changed", &cause)) }
        }
    }
}

/// Compacts the listed databases whose scrub was interrupted. Returns those for which that fails, and why.
pub fn finish_interrupted(listing: &Listing) -> Vec<(PathBuf, String)> {
    let databases = listing.files.iter().filter(|file| matches!(file.format, Format::Database(_) | Format::Unknown));
    let due = databases.map(|file| real_path(&file.path)).filter(|path| marker(path).exists());
    due.filter_map(|path| compact(&path).err().map(|error| (path, error.cause()))).collect()
}

fn marker(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(format!("{TEMPORARY_PREFIX}-{name}{MARKER_SUFFIX}"))
}

fn failed(path: &Path, what: &str, cause: &rusqlite::Error) -> Error {
    let is_full = matches!(cause.sqlite_error_code(), Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure));
    let next_step = if is_full { "free some space" } else { "close the agent" };
    Error::invalid(path, format!("the database {what} ({cause}); {next_step} and scrub again"))
}

/// A connection that has the database to itself, and changes nothing but what it is told to.
fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(Duration::from_millis(200))?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection
        .execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA foreign_keys = OFF; PRAGMA secure_delete = ON")?;
    Ok(connection)
}

fn mask_rows(mut connection: Connection, tables: &[Table], rewind: bool, mask: Mask<'_>) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(rusqlite::TransactionBehavior::Exclusive)?;
    for selection in select(&transaction, tables)?.iter().filter(|each| rewind || !each.table.restored) {
        mask_selection(&transaction, selection, mask)?;
    }
    rebuild_indexes(&transaction, "%")?;
    transaction.commit()
}

fn mask_selection(connection: &Connection, selection: &Selection, mask: Mask<'_>) -> rusqlite::Result<()> {
    let (name, key) = (quote(&selection.name), &selection.key);
    let columns = Vec::from_iter(selection.columns.iter().map(|column| quote(column)));
    let (key_list, column_list, condition) = (key.join(", "), columns.join(", "), selection.table.rows);
    let mut query = connection.prepare(&format!("SELECT {key_list}, {column_list} FROM {name} WHERE {condition}"))?;
    let mut rows = query.query([])?;
    // SQLite lets a query's current row be changed. One that moves may come up again, with nothing left to mask.
    while let Some(row) = rows.next()? {
        let (mut assignments, mut cells) = (Vec::new(), Vec::new());
        for (index, column) in columns.iter().enumerate() {
            let cell = row.get_ref(key.len() + index)?;
            let (ValueRef::Text(old) | ValueRef::Blob(old)) = cell else { continue };
            let refusal = |_| rusqlite::Error::ToSqlConversionFailure(BreaksRecord::REASON.into());
            if let Some(masked) = mask(old).map_err(refusal)? {
                assignments.push(format!("{column} = ?"));
                cells.push((matches!(cell, ValueRef::Text(_)), masked.bytes));
            }
        }
        if cells.is_empty() {
            continue;
        }
        let id = (0..key.len()).map(|index| row.get_ref(index)).collect::<rusqlite::Result<Vec<_>>>()?;
        let cells = cells.iter().map(|(is_text, new)| if *is_text { ValueRef::Text(new) } else { ValueRef::Blob(new) });
        let (assignments, slots) = (assignments.join(", "), vec!["?"; key.len()].join(", "));
        // A column's own conflict clause might delete the other row.
        let update = format!("UPDATE OR ABORT {name} SET {assignments} WHERE ({key_list}) = ({slots})");
        connection.execute(&update, params_from_iter(cells.chain(id)))?;
    }
    Ok(())
}

/// Rebuilds the full-text indexes whose arguments are like `pattern`.
fn rebuild_indexes(connection: &Connection, pattern: &str) -> rusqlite::Result<()> {
    let sql = "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING%fts_%(' || ?1";
    let names =
        connection.prepare(sql)?.query_map([pattern], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()?;
    let rebuild = |name: String| connection.execute_batch(&format!("INSERT INTO {name}({name}) VALUES ('rebuild')"));
    names.iter().map(|name| quote(name)).try_for_each(rebuild)
}

fn compact(path: &Path) -> Result<()> {
    let vacuum = |connection: Connection| {
        connection.execute_batch("VACUUM")?;
        // That may have renumbered the rows which an index of another table refers to.
        rebuild_indexes(&connection, "%content%=%")?;
        connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        connection.close().map_err(|(_, cause)| cause)
    };
    connect(path)
        .and_then(vacuum)
        .map_err(|cause| failed(path, "still holds the old text in its free pages", &cause))?;
    let restore_time = || {
        File::options().write(true).open(path)?.set_modified(marker(path).metadata()?.modified()?)?;
        fs::remove_file(marker(path))
    };
    restore_time().map_err(Error::io(path))
}

/// Whether the bytes of a database or its log hold a known value, as a deleted row leaves behind.
pub(super) fn holds_any(path: &Path, known: &KnownSecrets) -> bool {
    /// A multiple of every page size, so that no page is cut in two.
    const CHUNK: u64 = 1 << 20;
    let mut chunk = Vec::new();
    let path = real_path(path);
    [companion(&path, "-wal"), path].iter().filter_map(|path| files::open(path).ok()?).any(|(file, size)| {
        (0..size.div_ceil(CHUNK)).any(|_| {
            chunk.clear();
            (&file).take(CHUNK).read_to_end(&mut chunk).is_ok() && !known.find(&chunk).is_empty()
        })
    })
}
