//! What programs do with their arguments. `programs.txt` is the table; the modules here follow the data of the
//! programs for which patterns are not enough.

mod archives;
mod call;
pub(crate) mod database;
pub(crate) mod files;
mod git;
mod interpreters;
pub(crate) mod network;
mod packages;
mod search;
mod shells;
mod system;
mod table;
mod text;
mod transfer;
mod windows;
mod wrappers;

use chaperon_model::{Dialect, Verdict};

use self::call::Call;
pub(crate) use self::shells::environment;
use self::table::{Program, Verb};
use crate::data::{Origin, Use};
use crate::lower::Lowering;
use crate::words::{fits, fits_any, listed};
use crate::{Act, Data, Hazard, path};

/// What parsing one argument costs, at each level of wrappers.
const ARGUMENT_COST: usize = 60;
const RESOURCES: &str = "cluster database db volume bucket instance stack namespace droplet server vm";
/// No program has a longer name.
const LONGEST_NAME: usize = 255;

/// Notes the effects of one command, and returns what it prints.
pub(crate) fn run(lowering: &mut Lowering, words: &[Data], stdin: &Data) -> Data {
    let [first, arguments @ ..] = words else { return Data::default() };
    if !lowering.spend(ARGUMENT_COST * words.len()) || !lowering.descend() {
        return Data::unknown();
    }
    let name = program_name(first, lowering.shell.dialect);
    let was_exempt = lowering.is_exempt;
    if lowering.lists_programs {
        lowering.emit(Act::Run { program: name.as_str().into(), arguments: arguments.to_vec() });
    }
    apply_command_rules(lowering, &name, arguments);
    if first.starts_with(crate::data::UNKNOWN) && !first.contains('/') {
        lowering.note_execution(first);
    }
    let program = look_up(&name);
    let is_file = first.contains(['/', '\\', '.']) && (program.is_none() || lowering.remembers(first));
    let output = if is_file {
        stranger(lowering, &name, arguments, stdin);
        lowering.run_file(first, None, arguments, stdin)
    } else if let Some(program) = program {
        known(lowering, &Call::new(&name, program, arguments, stdin))
    } else if let Some(file) = lowering.installed(&name) {
        lowering.run_file(&file, None, arguments, stdin)
    } else {
        stranger(lowering, &name, arguments, stdin);
        stdin.obscured()
    };
    lowering.is_exempt = was_exempt;
    lowering.ascend();
    output
}

/// Whether `text` starts with a program of the table, and gives it arguments.
pub(crate) fn is_command_line(text: &str) -> bool {
    text.split_once(' ').is_some_and(|(name, _)| table::find(name).is_some())
}

fn program_name(word: &str, dialect: Dialect) -> String {
    let name = path::name(word);
    let mut name = name[..name.floor_char_boundary(LONGEST_NAME)].to_ascii_lowercase();
    if name.ends_with(".exe") || name.ends_with(".cmd") {
        name.truncate(name.len() - 4);
        return name;
    }
    match dialect {
        Dialect::Posix => name,
        _ => windows::resolve_alias(name, dialect),
    }
}

/// Finds `python3.12` as `python`, and `mkfs.ext4` as `mkfs`.
fn look_up(name: &str) -> Option<Program> {
    table::find(name)
        .or_else(|| table::find(name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.' || it == '-')))
        .or_else(|| table::find(name.split_once(['.', '_']).filter(|(start, _)| start.ends_with("fs"))?.0))
}

fn apply_command_rules(lowering: &mut Lowering, name: &str, arguments: &[Data]) {
    for (index, rule) in lowering.policy.commands().enumerate() {
        let is_given = |glob: &String| arguments.iter().any(|argument| fits(glob, argument));
        if fits(&rule.program, name) && rule.args.iter().all(is_given) {
            if rule.verdict == Verdict::Allow {
                lowering.is_exempt = true;
            } else {
                lowering.emit(Act::Listed(index));
            }
        }
    }
}

fn known(lowering: &mut Lowering, call: &Call) -> Data {
    if !lowering.spend(ARGUMENT_COST * call.flags.len() * (4 * call.program.verbs.len() + 1)) {
        return Data::unknown();
    }
    // The options of a command that it runs are not its own.
    if let Some(output) = wrappers::unwrap(lowering, call) {
        return output;
    }
    let asks_for_help = || call.has("--help --version") || call.operand(0).is_some_and(|verb| &**verb == "help");
    if call.is_harmless() || (!call.program.verbs.is_empty() && asks_for_help()) {
        return Data::unknown();
    }
    for &(verb, patterns) in call.program.verbs {
        let Some(rest) = call.matches(patterns.text()) else { continue };
        match verb {
            Verb::Risks(Hazard::Database) if database::is_test_run(lowering) => {}
            Verb::Risks(kind) => lowering.hazard(kind, call.summary()),
            Verb::Token => return Data::from_source(Origin::Token, call.summary()),
            Verb::Installs(ecosystem) => return packages::install(lowering, call, ecosystem, rest),
            Verb::Copies => return transfer::copy(lowering, call, rest),
            Verb::Uploads => transfer::upload(lowering, call, call.operands(rest)),
            Verb::UploadsOption => transfer::upload(lowering, call, call.values("--body -f --file -s --source")),
            Verb::Runs | Verb::RunsLine | Verb::Enters | Verb::Starts | Verb::Fetches(_) => {}
        }
    }
    (call.program.does)(lowering, call)
}

/// Runs a command one level down.
pub(crate) fn start(lowering: &mut Lowering, words: &[Data], stdin: &Data) -> Data {
    lowering.level += 1;
    let output = run(lowering, words, stdin);
    lowering.level -= 1;
    output
}

/// What can be told of a program that is not in the table: an address among its arguments is where it sends things,
/// and command-line tools agree on how to say "destroy".
fn stranger(lowering: &mut Lowering, name: &str, arguments: &[Data], stdin: &Data) {
    let verbs = &arguments[..arguments.len().min(3)];
    let is_dry = || arguments.iter().any(|word| fits_any("--dry* --help -h", word));
    let names_resource = || verbs.iter().any(|word| listed(RESOURCES, word.trim_end_matches('s')));
    if verbs.iter().any(|word| matches!(&**word, "destroy" | "delete" | "drop")) && names_resource() && !is_dry() {
        lowering.hazard(Hazard::Infrastructure, format!("{name} {}", &*Data::join(verbs, " ")));
    }
    let is_address = |word: &&Data| word.starts_with("http") && word.contains("://") && !word.contains(' ');
    let Some(address) = arguments.iter().find(is_address) else { return lowering.hand(name, arguments) };
    let mut sent = Data::derived(arguments.iter().filter(|word| !is_address(word))).used_as(Use::Login);
    sent.absorb(&stdin.obscured());
    // A key that follows an option is more likely used than sent.
    for pair in arguments.windows(2).filter(|pair| !pair[0].starts_with('-')).take(16) {
        sent.absorb(&lowering.read(&pair[1]).obscured());
    }
    network::request(lowering, address, sent);
}

/// A program that may do anything with what it is given.
fn unknown(lowering: &mut Lowering, call: &Call) -> Data {
    lowering.hand(call.name, call.words);
    call.stdin.obscured()
}

/// A program that prints nothing.
fn empty(_: &mut Lowering, _: &Call) -> Data {
    Data::default()
}

/// A program that passes on nothing of what it is given.
fn silent(_: &mut Lowering, _: &Call) -> Data {
    Data::unknown()
}
