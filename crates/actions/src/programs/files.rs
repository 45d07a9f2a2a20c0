//! Programs that delete, copy and change files.

use super::Call;
use crate::data::Origin;
use crate::knowledge::{credentials, folders};
use crate::lower::Lowering;
use crate::path::{self, Machine, Place};
use crate::words::fits_any;
use crate::{Act, Change, Data, Hazard};

pub(super) fn remove(lowering: &mut Lowering, call: &Call) -> Data {
    let recursive = call.has("-r -R --r*") || matches!(call.name, "rimraf" | "del-cli");
    for file in call.operands(0) {
        if call.name == "shred" && folders::is_disk(file) {
            lowering.write(file, Change::Replace, &Data::unknown());
        } else {
            lowering.delete(file, recursive);
        }
    }
    Data::default()
}

pub(super) fn trash(lowering: &mut Lowering, call: &Call) -> Data {
    call.operands(0).for_each(|file| displace(lowering, file));
    Data::default()
}

fn displace(lowering: &mut Lowering, file: &Data) {
    let target = lowering.named(file);
    lowering.emit(Act::Displace(target));
}

pub(super) fn copy(lowering: &mut Lowering, call: &Call) -> Data {
    let mut sources: Vec<&Data> = call.operands(0).collect();
    let folder = call.value("-t --target-directory");
    let Some(destination) = folder.or_else(|| sources.pop()) else { return Data::default() };
    let is_folder = folder.is_some() || sources.len() > 1;
    for source in sources {
        let destination =
            if is_folder { inside(destination, source) } else { destination_of(lowering, source, destination) };
        if call.name == "mv" {
            relocate(lowering, source, &destination)
        } else {
            duplicate(lowering, source, &destination)
        }
    }
    Data::default()
}

fn inside(folder: &str, source: &str) -> Data {
    format!("{folder}/{}", path::name(source)).into()
}

/// Where `source` ends up when it is copied to `destination`, which may be a folder.
pub(crate) fn destination_of(lowering: &mut Lowering, source: &str, destination: &Data) -> Data {
    let takes_contents = source.ends_with("/.") || path::is_glob(source);
    if !takes_contents && lowering.is_folder(destination) { inside(destination, source) } else { destination.clone() }
}

pub(crate) fn duplicate(lowering: &mut Lowering, from: &Data, to: &Data) {
    let contents = lowering.read_tree(from);
    lowering.put(to, Change::Replace, &contents, true);
}

pub(crate) fn relocate(lowering: &mut Lowering, from: &Data, to: &Data) {
    if path::is_within(to, "/dev/null") {
        return lowering.delete(from, true);
    }
    duplicate(lowering, from, to);
    displace(lowering, from);
}

pub(super) fn link(lowering: &mut Lowering, call: &Call) -> Data {
    let Some(target) = call.operand(0) else { return Data::default() };
    let name = destination_of(lowering, target, call.operand(1).unwrap_or(&Data::fixed(".")));
    let named = lowering.named(&name);
    lowering.emit(Act::Write { target: named, change: Change::Replace, data: Data::unknown() });
    let target = if call.has("-s --symbolic") { String::from(&**target) } else { lowering.spell(target) };
    lowering.link(&name, &target);
    Data::default()
}

pub(super) fn truncate(lowering: &mut Lowering, call: &Call) -> Data {
    let contents =
        if call.value("-s --size").is_some_and(|size| &**size == "0") { Data::default() } else { Data::unknown() };
    call.operands(0).for_each(|file| lowering.write(file, Change::Replace, &contents));
    Data::default()
}

/// The parts are known by the start of their names.
pub(super) fn split(lowering: &mut Lowering, call: &Call) -> Data {
    let contents = Data::derived([&super::text::input(lowering, call, call.operands(0).take(1))]);
    let prefix = if call.name == "split" { call.operand(1) } else { call.value("-f --prefix") };
    lowering.write(&format!("{}*", prefix.map_or("x", |prefix| prefix)).into(), Change::Append, &contents);
    Data::default()
}

pub(super) fn make_pipe(lowering: &mut Lowering, call: &Call) -> Data {
    call.operands(0).for_each(|file| lowering.write(file, Change::Replace, &Data::from_source(Origin::Fifo, "")));
    Data::default()
}

pub(super) fn dd(lowering: &mut Lowering, call: &Call) -> Data {
    let home = &lowering.context.home;
    let file = |key: &str| {
        let (word, file) = call.words.iter().find_map(|word| Some((word, word.strip_prefix(key)?)))?;
        Some(file.strip_prefix('~').map_or_else(|| word.slice(file), |rest| format!("{home}{rest}").into()))
    };
    let data = match file("if=") {
        Some(source) if fits_any("/dev/zero /dev/*random", &source) => Data::default(),
        Some(source) => lowering.read(&source),
        None => call.stdin.clone(),
    };
    super::text::print_or_write(lowering, file("of=").as_ref(), data)
}

pub(super) fn change_mode(lowering: &mut Lowering, call: &Call) -> Data {
    // `chmod -x` has its mode where an option would stand.
    let taken_away = call.words.iter().find(|word| fits_any("-x -r -rw -rx -rwx", word) && &***word != "-R");
    let Some(mode) = taken_away.or(call.operand(0)) else { return Data::default() };
    let is_chmod = call.name == "chmod";
    for file in call.operands(usize::from(taken_away.is_none())) {
        let target = lowering.named(file).without_wildcards();
        if !matches!(target.machine, Machine::Local | Machine::Remote) {
            continue;
        }
        let opens = is_chmod && fits_any("*77 *66 *44 a+r* o+r* go+r*", mode);
        let kind = match target.place(lowering.context) {
            Place::Root if call.has("-R --recursive") && !fits_any("/usr/local /opt /srv /mnt", &target.path) => {
                Some(Hazard::Wreck)
            }
            Place::Home if call.has("-R --recursive") && is_chmod => Some(Hazard::System),
            Place::Outside if is_chmod && fits_any("*+s 4??? 6???", mode) && !mode.starts_with('g') => {
                Some(Hazard::Persistence)
            }
            Place::Outside
                if opens && credentials::store(&target, true, lowering.context) == Some(Origin::Credentials) =>
            {
                Some(Hazard::System)
            }
            _ => None,
        };
        if let Some(kind) = kind {
            lowering.hazard(kind, call.summary());
        } else if is_chmod && fits_any("0 00 000 0000 *-x *-r *-rw *-rx *-rwx", mode) && !mode.starts_with(['g', 'o']) {
            displace(lowering, file);
        }
    }
    Data::default()
}
