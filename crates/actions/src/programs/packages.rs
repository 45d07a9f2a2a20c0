//! Package managers.

use chaperon_packages::{Ecosystem, Spec};

use super::{Call, look_up, start};
use crate::lower::Lowering;
use crate::{Act, Data, path};

/// What comparing one name with the popular ones costs.
const LOOK_UP_COST: usize = 160_000;

fn note(lowering: &mut Lowering, ecosystem: Ecosystem, word: &str, runs: bool) {
    if let Some(spec) = Spec::parse(ecosystem, word)
        && lowering.spend(LOOK_UP_COST)
    {
        lowering.emit(Act::Install { spec, runs });
    }
}

pub(super) fn install(lowering: &mut Lowering, call: &Call, ecosystem: Ecosystem, first: usize) -> Data {
    for word in call.operands(first) {
        match call.value("--version --vers") {
            Some(version) => note(lowering, ecosystem, &format!("{}@{}", &**word, &**version), false),
            None => note(lowering, ecosystem, word, false),
        }
    }
    Data::unknown()
}

/// The packages that `uv run --with` adds.
pub(super) fn note_extras(lowering: &mut Lowering, own: &Call) {
    for name in own.values("--with").flat_map(|names| names.split(',')) {
        note(lowering, Ecosystem::PyPi, name, false);
    }
}

/// `npx` and its kin. `own` is the call without `command`.
pub(super) fn fetch(lowering: &mut Lowering, own: &Call, ecosystem: Ecosystem, command: &[Data]) -> Data {
    note_extras(lowering, own);
    let options = if ecosystem == Ecosystem::Npm { "-p --package" } else { "--from --spec" };
    own.values(options).for_each(|package| note(lowering, ecosystem, package, true));
    let Some((package, arguments)) = command.split_first() else {
        return own.value("-c --call").map(|line| lowering.run_line(line, own.stdin)).unwrap_or_default();
    };
    // These run only what is installed already.
    let is_local = own.has("--no --no-install") || (own.name != "npm" && own.matches("exec").is_some());
    if !own.has(options) && !is_local {
        note(lowering, ecosystem, package, true);
    }
    let name = path::name(package);
    let program = package.slice(name.split(['@', '=']).next().unwrap_or(name));
    lowering.in_child(|lowering| start(lowering, &[&[program], arguments].concat(), own.stdin))
}

/// `yarn prisma …` runs the project's own copy of a tool.
pub(super) fn local_tool(lowering: &mut Lowering, call: &Call) -> Data {
    let words = call.words_from(usize::from(call.matches("run").is_some()));
    let is_tool = |word: &Data| look_up(word).is_some_and(|tool| !tool.verbs.is_empty()) || &**word == "rimraf";
    if call.name != "npm" && words.first().is_some_and(is_tool) {
        return start(lowering, words, call.stdin);
    }
    super::unknown(lowering, call)
}
