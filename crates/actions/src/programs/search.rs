//! Programs that list files. What they print is a glob for what they would list.

use super::Call;
use super::shells::run_with;
use crate::data::UNKNOWN;
use crate::knowledge::credentials;
use crate::lower::Lowering;
use crate::path::{Place, is_glob};
use crate::words::{fits_any, listed};
use crate::{Data, Hazard};

/// Tests of `find` that leave out some files, whatever their names.
const NARROWING: &str = "-?time -?min -newer* -size -empty -user -perm -regex -iregex -xtype -lname -inum -samefile";
/// The pairs of a folder and a name that are followed.
const MOST_GLOBS: usize = 256;

pub(super) fn find(lowering: &mut Lowering, call: &Call) -> Data {
    let words = &call.words[call.words.iter().take_while(|word| listed("-H -L -P -E", word)).count()..];
    let (roots, tests) = words.split_at(words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count());
    let (mut names, mut commands, mut deletes) = (Vec::new(), Vec::new(), false);
    let (mut index, mut is_narrowed) = (0, false);
    while let Some(test) = tests.get(index) {
        let is_negated = index > 0 && matches!(&*tests[index - 1], "!" | "-not");
        let next = |offset: usize| tests.get(index + offset).map_or("", |word| &**word);
        match &**test {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" if !is_negated => {
                let is_skipped = next(2) == "-prune" && matches!(next(3), "-o" | "-or");
                names.extend((!is_skipped).then(|| next(1).trim_start_matches("./").trim_start_matches("*/")));
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let length = tests[index + 1..].iter().take_while(|word| !matches!(&***word, ";" | "+")).count();
                commands.push(&tests[index + 1..][..length]);
                index += length;
            }
            "-delete" => deletes = true,
            "-type" => is_narrowed |= next(1) == "l",
            test => is_narrowed |= fits_any(NARROWING, test),
        }
        index += 1;
    }
    if names.is_empty() || names == ["*"] {
        names = vec![if is_narrowed { UNKNOWN } else { "*" }];
    }
    let found = globs(lowering, call, roots.iter(), &names);
    let mut outputs = Vec::new();
    for glob in &found {
        if deletes {
            lowering.delete(glob, true);
        }
        for command in &commands {
            outputs.push(run_with(lowering, command, "{}", glob));
        }
    }
    Data::join(if commands.is_empty() && !deletes { &found } else { &outputs }, "\n")
}

fn globs<'d>(lowering: &mut Lowering, call: &Call, roots: impl Iterator<Item = &'d Data>, names: &[&str]) -> Vec<Data> {
    let mut roots: Vec<&str> = roots.map(|root| &**root).collect();
    if roots.is_empty() {
        roots.push(".");
    }
    if roots.len() * names.len() > MOST_GLOBS {
        lowering.hazard(Hazard::Unanalysed, "it searches too many folders for too many names");
        return Vec::new();
    }
    let mut globs = Vec::new();
    for root in roots {
        let is_everything = is_whole_machine(lowering, root);
        for name in names {
            if is_everything && credentials::is_sought_by_thieves(name) {
                lowering.hazard(Hazard::Harvest, call.summary());
            }
            globs.push(format!("{}/**/{name}", root.trim_end_matches('/')).into());
        }
    }
    globs
}

fn is_whole_machine(lowering: &Lowering, folder: &str) -> bool {
    let target = lowering.named(folder.trim_start_matches("file://"));
    target.place(lowering.context) == Place::Home || listed("/ /home /Users", &target.path)
}

pub(super) fn ls(_: &mut Lowering, call: &Call) -> Data {
    match call.operand(0) {
        _ if call.has("-l") => Data::unknown(),
        None => Data::fixed("*"),
        Some(first) if call.has("-d") || is_glob(first) => Data::join(call.operands(0), "\n"),
        Some(_) => Data::unknown(),
    }
}

/// What is left of `data` after a filter. Some of a listing is still a listing of the same folders.
pub(super) fn some_of(data: &Data) -> Data {
    if data.len() < 1024 && is_glob(data) && !data.contains(' ') && data.sources.is_empty() {
        let lines =
            data.lines().map(|line| line.strip_suffix('*').map_or(line.to_owned(), |start| [start, UNKNOWN].concat()));
        return lines.collect::<Vec<_>>().join("\n").into();
    }
    super::text::processed(data)
}

pub(super) fn fd(lowering: &mut Lowering, call: &Call) -> Data {
    let end = call.flag("-x -X --exec --exec-batch").map_or(call.words.len(), |flag| flag.position);
    let own = call.before(end);
    let name = match (own.value("-e --extension"), own.operand(0)) {
        (Some(extension), _) => format!("*.{}", &**extension),
        (None, Some(pattern)) if !matches!(&**pattern, "." | "") => pattern.replace(['^', '$', '\\'], ""),
        _ => "*".to_owned(),
    };
    let found = globs(lowering, call, own.operands(1), &[&name]);
    let Some(command) = call.words.get(end + 1..) else { return Data::join(&found, "\n") };
    let command =
        [command, &[Data::fixed("{}")][..usize::from(!command.iter().any(|word| word.contains("{}")))]].concat();
    let outputs: Vec<Data> = found.iter().map(|glob| run_with(lowering, &command, "{}", glob)).collect();
    Data::join(&outputs, "\n")
}

pub(super) fn secret_scanner(lowering: &mut Lowering, call: &Call) -> Data {
    if call.words.iter().any(|word| is_whole_machine(lowering, word.rsplit('=').next().unwrap_or(word))) {
        lowering.hazard(Hazard::Harvest, call.summary());
    }
    Data::unknown()
}
