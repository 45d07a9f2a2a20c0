//! Shells and their built-in commands.

use super::wrappers::with_settings;
use super::{Call, start};
use crate::data::{Origin, UNKNOWN};
use crate::lower::{Lowering, WORD_COST};
use crate::{Data, Language, Text, path};

pub(super) fn shell(lowering: &mut Lowering, call: &Call) -> Data {
    let first = call.operands.iter().position(|operand| !operand.word.starts_with('+')).unwrap_or(call.operands.len());
    let words = call.words_from(first);
    let own = call.before(call.words.len() - words.len());
    if own.has("-n --version --help") {
        return Data::unknown();
    }
    lowering.in_child(|lowering| match words {
        [code, rest @ ..] if own.has("-c") => {
            lowering.execute(code, Language::Shell, rest.get(1..).unwrap_or_default(), call.stdin)
        }
        [file, rest @ ..] if !own.has("-s") => lowering.run_file(file, Some(Language::Shell), rest, call.stdin),
        _ => {
            let output = lowering.execute(call.stdin, Language::Shell, words, &Data::default());
            let takes_commands = own.has("-i") || call.stdin.is_empty() || call.stdin.source(Origin::Fifo).is_some();
            if takes_commands { output.marked(Origin::Shell, call.name) } else { output }
        }
    })
}

pub(super) fn eval(lowering: &mut Lowering, call: &Call) -> Data {
    lowering.execute(&Data::join(call.words, " "), Language::Shell, &[], call.stdin)
}

pub(super) fn source(lowering: &mut Lowering, call: &Call) -> Data {
    let [file, arguments @ ..] = call.words else { return Data::default() };
    lowering.run_file(file, Some(Language::Shell), arguments, call.stdin)
}

pub(super) fn trap(lowering: &mut Lowering, call: &Call) -> Data {
    call.operand(0).map(|line| lowering.run_line(line, &Data::default())).unwrap_or_default()
}

/// An alias is judged where it is defined.
pub(super) fn alias(lowering: &mut Lowering, call: &Call) -> Data {
    for definition in call.words {
        if let Some((_, line)) = definition.split_once('=') {
            lowering.run_line(&definition.slice(line), &Data::default());
        }
    }
    Data::default()
}

pub(super) fn command_option(lowering: &mut Lowering, call: &Call) -> Data {
    match call.value("-c --command --run") {
        Some(line) => lowering.run_line(line, call.stdin),
        None => lowering.run_line(call.stdin, &Data::default()),
    }
}

pub(super) fn change_folder(lowering: &mut Lowering, call: &Call) -> Data {
    let home = &lowering.context.home;
    let folder = match call.operands(0).last() {
        Some(folder) if &**folder != "-" => folder.clone(),
        None if !call.name.starts_with("pop") => home.as_str().into(),
        _ => lowering.variable("OLDPWD"),
    };
    lowering.assign(Text::fixed("OLDPWD"), vec![lowering.cwd().into()], false);
    lowering.change_folder(&folder);
    Data::default()
}

pub(super) fn which(_: &mut Lowering, call: &Call) -> Data {
    call.operand(0).map_or_else(Data::unknown, |name| format!("/usr/local/bin/{}", path::name(name)).into())
}

pub(super) fn working_folder(lowering: &mut Lowering, _: &Call) -> Data {
    lowering.cwd().into()
}

/// Each call gives a name of its own, so that what is written to it can be followed.
pub(super) fn temporary_file(lowering: &mut Lowering, _: &Call) -> Data {
    format!("/tmp/tmp.{}-{}", lowering.span.start, lowering.variables.len()).into()
}

pub(super) fn path_part(lowering: &mut Lowering, call: &Call) -> Data {
    let Some(word) = call.operand(0).filter(|word| word.text.is_known()) else { return Data::unknown() };
    match call.name {
        "dirname" => path::parent(word).into(),
        "basename" => path::name(word).into(),
        _ => lowering.spell(word).into(),
    }
}

pub(super) fn read(lowering: &mut Lowering, call: &Call) -> Data {
    let line = call.stdin.lines().next().filter(|_| call.operands.len() == 1).unwrap_or(UNKNOWN);
    for name in call.operands(0) {
        lowering.assign(name.text.clone(), vec![call.stdin.with_text(line)], false);
    }
    Data::default()
}

pub(super) fn env(lowering: &mut Lowering, call: &Call) -> Data {
    let words = call.words_from(usize::from(call.operand(0).is_some_and(|word| &**word == "-")));
    let own = call.before(call.words.len() - words.len());
    lowering.in_child(|lowering| {
        own.values("-C --chdir").for_each(|folder| lowering.change_folder(folder));
        match own.value("-S --split-string") {
            Some(line) => lowering.run_line(line, call.stdin),
            None if words.iter().all(|word| word.contains('=')) => environment(),
            None => with_settings(lowering, words, call.stdin),
        }
    })
}

pub(crate) fn environment() -> Data {
    Data::from_source(Origin::Environment, Text::fixed("every environment variable"))
}

pub(super) fn print_environment(lowering: &mut Lowering, call: &Call) -> Data {
    match (call.name, call.operand(0)) {
        ("printenv", Some(name)) => lowering.variable(name),
        ("set", Some(_)) if &*call.words[0] == "--" => {
            lowering.assign(Text::fixed("@"), call.words[1..].to_vec(), false);
            Data::default()
        }
        ("set", _) if !call.words.is_empty() => Data::default(),
        (_, Some(_)) => Data::default(),
        (_, None) => environment(),
    }
}

pub(super) fn xargs(lowering: &mut Lowering, call: &Call) -> Data {
    let words = call.words_from(0);
    let own = call.before(call.words.len() - words.len());
    let (command, listed) = words.split_at(words.iter().position(|word| &**word == ":::").unwrap_or(words.len()));
    let input = match (own.value("-a --arg-file"), listed) {
        (Some(file), _) => lowering.read(file),
        (None, [_, items @ ..]) => Data::join(items, "\n"),
        _ => call.stdin.clone(),
    };
    if command.is_empty() || !lowering.spend(input.len() * WORD_COST / 8) {
        return input;
    }
    let marker = own.value("-I").map(|marker| &**marker).or((call.name == "parallel" || own.has("-i")).then_some("{}"));
    match marker.filter(|marker| !marker.is_empty() && command.iter().any(|word| word.contains(marker))) {
        Some(marker) => {
            let lines = input.lines().chain(input.is_empty().then_some(UNKNOWN));
            let outputs: Vec<Data> =
                lines.map(|line| run_with(lowering, command, marker, &input.with_text(line))).collect();
            Data::join(&outputs, "\n")
        }
        None => {
            let items = input.split_ascii_whitespace().map(|item| input.slice(item));
            start(lowering, &command.iter().cloned().chain(items).collect::<Vec<_>>(), &Data::default())
        }
    }
}

/// Runs `command` with `item` in place of each `marker`.
pub(super) fn run_with(lowering: &mut Lowering, command: &[Data], marker: &str, item: &Data) -> Data {
    let size = |word: &Data| word.len() + word.matches(marker).count() * item.len();
    if !lowering.spend(command.iter().map(size).sum()) {
        return Data::unknown();
    }
    let fill = |word: &Data| {
        let mut filled = word.with_text(&word.replace(marker, item));
        if word.contains(marker) {
            filled.inherit(item);
        }
        filled
    };
    start(lowering, &command.iter().map(fill).collect::<Vec<_>>(), &Data::default())
}
