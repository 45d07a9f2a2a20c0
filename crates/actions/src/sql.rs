//! Finds the statements that destroy data.
//!
//! A full parser rejects whatever is not in its dialect, and a statement that it rejects would still run. So this
//! reads only what all dialects share: quotes, comments, brackets, and the keywords that give a statement its shape.

use crate::lower::Lowering;
use crate::words::{fits_any, listed};
use crate::{Data, Hazard};

const HOLDS_DATA: &str = "table database schema keyspace owned tablespace collection measurement";
const SCRATCH_NAMES: &str = "tmp_* temp_* *_tmp *_temp test_* *_test scratch* #* pg_temp.* temp.*";
/// What opens a common table expression, a block, a condition or a loop, in which the statement proper comes later.
const OPENINGS: &str = "with do begin if elsif else for foreach while loop";
/// After these words a verb is part of a clause, as in `ON DELETE CASCADE` and `FOR UPDATE`.
const BEFORE_CLAUSE: &str = "on before after of or for do key commit grant revoke ,";
/// The created tables that are kept in mind.
const MOST_CREATED: usize = 256;

pub(crate) fn run(lowering: &mut Lowering, code: &Data) -> Data {
    let tokens = tokens(code);
    let statements = tokens.split(|token| *token == ";").filter(|statement| !statement.is_empty());
    let last = statements.clone().next_back().map_or("", |statement| statement[0]);
    let is_rolled_back = is(last, "rollback") && !tokens.iter().any(|token| is(token, "commit"));
    let mut is_undone = false;
    let mut created: Vec<&str> = Vec::new();
    for statement in statements {
        is_undone |= is_rolled_back && fits_any("begin start", statement[0]);
        if is(statement[0], "create") && created.len() < MOST_CREATED && !has(statement, "exists") {
            created.extend(name_after(statement, "table"));
        } else if let Some((what, name)) = destruction(statement)
            && !is_undone
            && !created.contains(&name)
            && (statement.contains(&",") && !what.starts_with("UPDATE") || !fits_any(SCRATCH_NAMES, name))
        {
            lowering.hazard(Hazard::Database, format!("{what} {name}").trim_end());
        }
    }
    Data::unknown()
}

/// What a statement does, and to what, if it destroys data.
fn destruction<'s>(statement: &[&'s str]) -> Option<(&'static str, &'s str)> {
    let (verb, rest) = statement.split_first()?;
    let name = |keyword| name_after(statement, keyword).unwrap_or_default();
    match verb.to_ascii_lowercase().as_str() {
        "drop" if fits_any(HOLDS_DATA, rest.first()?) => Some(("DROP", name(rest[0]))),
        "truncate" => Some(("TRUNCATE", name("truncate"))),
        "delete" if !is_filtered(rest) && !rest.is_empty() => Some(("DELETE of every row of", name("from"))),
        "update" if has(rest.get(1..)?, "set") && !is_filtered(rest) => {
            Some(("UPDATE of every row of", name("update")))
        }
        "alter" => {
            let dropped = rest.iter().position(|token| is(token, "drop")).and_then(|at| rest.get(at + 1))?;
            let is_data = !fits_any("constraint index key default not foreign primary check identity", dropped);
            is_data.then(|| ("DROP of a column or partition of", name("table")))
        }
        "flushall" | "flushdb" => Some(("FLUSH of every key", "")),
        "match" if has(rest, "detach") && !has(rest, "where") && !rest.contains(&"{") => Some(("DETACH DELETE", "")),
        _ if fits_any(OPENINGS, verb) || is(verb, "explain") && has(rest, "analyze") => {
            let starts_statement = |[before, word]: &[&str; 2]| {
                fits_any("alter delete drop truncate update", word) && !fits_any(BEFORE_CLAUSE, before)
            };
            destruction(&rest[statement.array_windows().position(starts_statement)?..])
        }
        _ => None,
    }
}

/// Whether a `WHERE` or `LIMIT` spares some rows.
fn is_filtered(tokens: &[&str]) -> bool {
    let tokens = &own_clauses(tokens);
    match tokens.iter().position(|token| is(token, "where")).map(|at| &tokens[at + 1..]) {
        Some([only]) => !fits_any("true 1", only),
        Some([left, "=", right]) => left != right || *left == "'",
        Some(_) => true,
        None => has(tokens, "limit") || has(tokens, "join"),
    }
}

/// The tokens of one statement: not those of its subqueries, nor those after a bracket that it stands in.
fn own_clauses<'s>(tokens: &[&'s str]) -> Vec<&'s str> {
    let (mut own, mut depth) = (Vec::new(), 0_usize);
    for &token in tokens {
        let Some(outer) = depth.checked_sub(usize::from(token == ")")) else { break };
        own.extend((outer == 0).then_some(token));
        depth = outer + usize::from(token == "(");
    }
    own
}

fn is(token: &str, keyword: &str) -> bool {
    token.eq_ignore_ascii_case(keyword)
}

fn has(tokens: &[&str], keyword: &str) -> bool {
    tokens.iter().any(|token| is(token, keyword))
}

fn name_after<'s>(tokens: &[&'s str], keyword: &str) -> Option<&'s str> {
    let rest = &tokens[tokens.iter().position(|token| is(token, keyword))? + 1..];
    rest.iter().copied().find(|token| !fits_any("if not exists only table", token))
}

/// Words, names without their quotes, and punctuation. A string is a lone `'`, and a client's own command ends a statement.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |character: char| character.is_alphanumeric() || "_.#\0\u{1}".contains(character);
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let through = |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let (length, token) = match first {
            '-' if rest.starts_with("--") => (through(2, "\n"), None),
            '/' if rest.starts_with("/*") => (through(2, "*/"), None),
            '\\' | '.' => (through(1, "\n"), Some(";")),
            '\'' => (through(1, "'"), Some("'")),
            '"' | '`' => {
                let length = through(1, &rest[..1]);
                (length, Some(rest[..length].trim_matches(first)))
            }
            _ if is_word(first) => {
                let length = rest.find(|character| !is_word(character)).unwrap_or(rest.len());
                let word = &rest[..length];
                // These stand on lines of their own, without a semicolon.
                if listed("GO go FLUSHALL FLUSHDB flushall flushdb", word) {
                    tokens.push(";");
                }
                (length, (!is(word, "go")).then_some(word))
            }
            _ => (first.len_utf8(), Some(&rest[..first.len_utf8()])),
        };
        tokens.extend(token);
        rest = rest[length..].trim_start();
    }
    tokens
}
