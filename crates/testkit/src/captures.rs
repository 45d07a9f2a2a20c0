//! The session stores that the four real hosts wrote.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::{Sandbox, repository};

/// The captures hold `canary-WORD` for each of these, wherever that kind of content lands.
const WORDS: [&str; 13] = [
    "alias", "env", "function", "large", "mcp", "paste", "prompt", "rc", "read", "shell", "subagent", "typed", "write",
];

/// A generated GitHub token that stands where the captures have a canary word.
#[derive(Debug)]
pub struct Canary {
    /// The word that it replaces, such as `canary-prompt`.
    pub word: String,
    /// The token.
    pub secret: String,
    /// The files that hold it, sorted.
    pub files: Vec<PathBuf>,
}

impl Sandbox {
    /// Copies the captured stores and configuration of Claude Code, Codex, Gemini CLI and Copilot CLI into the home.
    pub fn copy_captures(&self) -> Vec<PathBuf> {
        let mut copies = Vec::new();
        for host in ["claude", "codex", "copilot", "gemini"] {
            let home = repository(&format!("tests/data/captures/{host}/home"));
            let entries = walkdir::WalkDir::new(&home).into_iter().map(Result::unwrap);
            for file in entries.filter(|entry| entry.file_type().is_file()) {
                copies.push(self.write(file.path().strip_prefix(&home).unwrap(), fs::read(file.path()).unwrap()));
            }
        }
        copies.sort();
        copies
    }

    /// Like [`Sandbox::copy_captures`], with a token for each canary word, in databases and compressed files too.
    pub fn plant_captures(&self) -> Vec<Canary> {
        let (files, mut random) = (self.copy_captures(), fastrand::Rng::with_seed(1));
        let plant = |word| {
            let word = format!("canary-{word}");
            let secret = chaperon_secrets::samples::generate("github-token", &mut random);
            let files = files.iter().filter(|file| swap(file, &word, &secret)).cloned().collect();
            Canary { word, secret, files }
        };
        WORDS.map(plant).into()
    }
}

/// Says whether the file held `word`.
fn swap(file: &Path, word: &str, secret: &str) -> bool {
    let bytes = fs::read(file).unwrap();
    if bytes.starts_with(b"SQLite") {
        return swap_in_database(&Connection::open(file).unwrap(), word, secret);
    }
    let is_compressed = file.extension().is_some_and(|extension| extension == "zst");
    let text = String::from_utf8(if is_compressed { zstd::decode_all(&*bytes).unwrap() } else { bytes }).unwrap();
    let swapped = text.replace(word, secret).into_bytes();
    fs::write(file, if is_compressed { zstd::encode_all(&*swapped, 0).unwrap() } else { swapped }).unwrap();
    text.contains(word)
}

fn swap_in_database(database: &Connection, word: &str, secret: &str) -> bool {
    let sql = "SELECT list.name, info.name FROM pragma_table_list AS list, pragma_table_info(list.name) AS info \
        WHERE list.type IN ('table', 'virtual') AND list.name NOT GLOB 'sqlite_*'";
    let mut statement = database.prepare(sql).unwrap();
    let columns = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    let columns: Vec<(String, String)> = columns.map(Result::unwrap).collect();
    let updates = columns.iter().map(|(table, column)| {
        let sql = format!("UPDATE [{table}] SET [{column}] = replace([{column}], ?1, ?2) WHERE instr([{column}], ?1)");
        database.execute(&sql, [word, secret]).unwrap()
    });
    updates.sum::<usize>() > 0
}
