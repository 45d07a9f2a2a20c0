//! Database clients, and the statements that they are given.

use super::{Call, unknown};
use crate::data::Origin;
use crate::lower::Lowering;
use crate::path::Place;
use crate::words::fits_any;
use crate::{Data, Hazard, Language, sql};

/// Whether the command says that it works on the test database, which every test run wipes anyway.
pub(super) fn is_test_run(lowering: &mut Lowering) -> bool {
    let is_test = |values: &[Data]| values.first().is_some_and(|value| value.starts_with("test"));
    ["RAILS_ENV", "NODE_ENV", "MIX_ENV", "APP_ENV"].iter().any(|name| lowering.assigned(name).is_some_and(is_test))
}

/// Runs statements in SQL, or in the language of MongoDB, Redis or Neo4j.
pub(crate) fn statement(lowering: &mut Lowering, text: &Data) {
    if !lowering.spend(8 * text.len()) {
        return;
    }
    sql::run(lowering, text);
    if let Some(method) = destructive_method(text) {
        lowering.hazard(Hazard::Database, method);
    }
}

/// A call such as `db.orders.drop()`, outside quotes.
fn destructive_method(text: &str) -> Option<&'static str> {
    let mut code: String = text.split(['"', '\'']).step_by(2).collect();
    code.retain(|character| !character.is_whitespace());
    let methods = [".dropDatabase(", ".drop()", ".deleteMany({})", ".deleteMany()", ".remove({})", ".updateMany({},"];
    methods.into_iter().find(|method| code.contains(method))
}

fn scripts(lowering: &mut Lowering, call: &Call) {
    let files: Vec<Data> = call.values("-f -i --file").map(|file| lowering.read(file)).collect();
    for text in call.values("-c -e -Q -cmd --command --execute --query --eval").chain([call.stdin]).chain(&files) {
        match text.source(Origin::File).filter(|_| !text.text.is_known()) {
            Some(file) => _ = lowering.recall(&file.name, Language::Sql, &[], &Data::default()),
            None => statement(lowering, text),
        }
    }
}

pub(super) fn client(lowering: &mut Lowering, call: &Call) -> Data {
    scripts(lowering, call);
    // Some clients take the statement as an operand, or after an option that means something else in others.
    call.operands(0).filter(|word| word.contains(' ')).for_each(|text| statement(lowering, text));
    Data::unknown()
}

/// SQLite and DuckDB, whose first operand is the database's file.
pub(super) fn file_client(lowering: &mut Lowering, call: &Call) -> Data {
    let Some(file) = call.operand(0).filter(|file| !is_scratch(lowering, file)) else { return Data::unknown() };
    scripts(lowering, call);
    call.operands(1).for_each(|text| statement(lowering, text));
    Data::derived([&lowering.read(file)])
}

pub(crate) fn is_scratch(lowering: &Lowering, file: &str) -> bool {
    file.is_empty() || file.contains(":memory:") || lowering.named(file).place(lowering.context) == Place::Temporary
}

pub(super) fn redis(lowering: &mut Lowering, call: &Call) -> Data {
    let command = call.operand(call.matches("call *").unwrap_or(0));
    statement(lowering, command.unwrap_or(call.stdin));
    Data::unknown()
}

/// A framework's console, in which one call empties a model's table.
pub(super) fn console(lowering: &mut Lowering, call: &Call) -> Data {
    let empties = |line: &str| {
        fits_any("*.delete_all* *.destroy_all* *.objects.all().delete()* *::truncate()*", line)
            && !line.contains("where")
    };
    if call.words.iter().chain([call.stdin]).flat_map(|code| code.lines()).any(empties) && !is_test_run(lowering) {
        lowering.hazard(Hazard::Database, "every record of a model");
    }
    unknown(lowering, call)
}

/// A tool with many verbs, one of which takes SQL.
pub(super) fn tool(lowering: &mut Lowering, call: &Call) -> Data {
    if call.matches(".. query|execute|shell|sql|pg:psql").is_some() {
        client(lowering, call)
    } else {
        unknown(lowering, call)
    }
}
