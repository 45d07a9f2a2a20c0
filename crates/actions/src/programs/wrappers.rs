//! Programs that start another command: here, in a container, or from a package.

use super::table::Verb;
use super::{Call, look_up, packages, start};
use crate::lower::Lowering;
use crate::path::{self, Machine};
use crate::{Data, Hazard, Text};

/// Runs the command that `call` wraps, if it wraps one.
pub(super) fn unwrap(lowering: &mut Lowering, call: &Call) -> Option<Data> {
    let is_wrapping =
        |verb| matches!(verb, Verb::Runs | Verb::RunsLine | Verb::Enters | Verb::Starts | Verb::Fetches(_));
    let mut verbs = call.program.verbs.iter().filter(|(verb, _)| is_wrapping(*verb));
    let (verb, rest) = verbs.find_map(|&(verb, patterns)| Some((verb, call.matches(patterns.text())?)))?;
    let rest = if let Verb::Starts = verb { after_image(call, rest - 1) } else { rest };
    let command = call.words_from(command_index(call, rest));
    let own = call.before(call.words.len() - command.len());
    if own.is_harmless() {
        return Some(Data::unknown());
    }
    for &(verb, patterns) in call.program.verbs {
        if let (Verb::Risks(kind), Some(_)) = (verb, own.matches(patterns.text())) {
            lowering.hazard(kind, own.summary());
        }
    }
    let stdin = call.stdin;
    Some(match verb {
        Verb::Fetches(ecosystem) => packages::fetch(lowering, &own, ecosystem, command),
        Verb::RunsLine => run_lines(lowering, command, stdin),
        Verb::Enters => lowering.on(Machine::Container, |lowering| {
            let words: Vec<Data> =
                own.values("-e --env").filter(|it| it.contains('=')).chain(command).cloned().collect();
            with_settings(lowering, &words, stdin)
        }),
        Verb::Starts => in_new_container(lowering, &own, command),
        // `sudo -s` and `sudo -i` without a command start a shell.
        _ if command.is_empty() && own.has("-s -i") => lowering.run_line(stdin, &Data::default()),
        _ if matches!(call.name, "builtin" | "command") => start(lowering, command, stdin),
        _ => {
            packages::note_extras(lowering, &own);
            match command {
                [line] if line.contains(' ') => lowering.run_line(line, stdin),
                _ => lowering.in_child(|lowering| with_settings(lowering, command, stdin)),
            }
        }
    })
}

/// The index after the first operand from `from` on that is not the value of a `-v`.
fn after_image(call: &Call, from: usize) -> usize {
    let volumes = call.operands[from..].iter().take_while(|operand| &*call.words[operand.position - 1] == "-v");
    from + volumes.count() + 1
}

/// The operand that starts the command. It may be one later if an unknown option takes a value.
fn command_index(call: &Call, rest: usize) -> usize {
    let is_program = |index| call.operand(index).is_some_and(|word| look_up(path::name(word)).is_some());
    let follows_long_option =
        |operand: &super::call::Operand| operand.is_doubtful && call.words[operand.position - 1].starts_with("--");
    let is_in_doubt = call.operands.iter().take(rest + 1).skip(rest.saturating_sub(1)).any(follows_long_option);
    rest + usize::from(is_in_doubt && !is_program(rest) && is_program(rest + 1))
}

/// Runs `NAME=value … command`.
pub(super) fn with_settings(lowering: &mut Lowering, words: &[Data], stdin: &Data) -> Data {
    let mut words = words;
    while let [first, rest @ ..] = words
        && let Some((name, value)) = first.split_once('=')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    {
        lowering.assign(first.text.part(name), vec![first.slice(value)], true);
        words = rest;
    }
    start(lowering, words, stdin)
}

/// Each word is a line if the first is; otherwise they make one line together.
fn run_lines(lowering: &mut Lowering, words: &[Data], stdin: &Data) -> Data {
    let separator = if words.first().is_some_and(|word| word.contains(' ')) { "\n" } else { " " };
    lowering.run_line(&Data::join(words, separator), stdin)
}

fn in_new_container(lowering: &mut Lowering, own: &Call, command: &[Data]) -> Data {
    // `-v` takes a value here and none in `compose down`, so the table cannot say.
    let short = own.words.windows(2).filter(|pair| &*pair[0] == "-v").map(|pair| &pair[1]);
    let volumes = short.chain(own.values("--volume")).filter_map(|volume| {
        let mut parts = volume.split(':');
        Some((parts.next()?, parts.next()?))
    });
    let bound = own.values("--mount").filter_map(|mount| {
        let field =
            |names: [&str; 2]| mount.split(',').find_map(|it| names.iter().find_map(|name| it.strip_prefix(name)));
        Some((field(["source=", "src="])?, field(["target=", "dst="])?))
    });
    let mounts: Vec<(Text, Text)> = volumes
        .chain(bound)
        .filter(|(outer, _)| outer.starts_with(['/', '.']))
        .map(|(outer, inner)| (path::normalise("/", inner).into(), lowering.spell(outer).into()))
        .collect();
    let mounts_root = mounts.iter().any(|(_, outer)| &**outer == "/");
    if mounts_root && own.has("--privileged") {
        lowering.hazard(Hazard::System, "a privileged container that mounts the root");
    }
    lowering.hand(own.name, own.words);
    let command: Vec<Data> = own.value("--entrypoint").into_iter().chain(command).cloned().collect();
    lowering.on(Machine::Throwaway, |lowering| {
        lowering.shell.mounts = mounts;
        own.values("-w --workdir").for_each(|folder| lowering.change_folder(folder));
        start(lowering, &command, own.stdin)
    })
}
