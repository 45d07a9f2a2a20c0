//! Archives hold what was put in them.

use super::Call;
use super::text::{input, print_or_write};
use crate::data::Origin;
use crate::lower::Lowering;
use crate::path::{self, Place};
use crate::words::fits;
use crate::{Change, Data};

pub(super) fn tar(lowering: &mut Lowering, call: &Call) -> Data {
    // The first word is options even without a dash.
    if let [letters, rest @ ..] = call.words
        && !letters.starts_with('-')
    {
        let has_file = letters.contains('f');
        let options = format!("-{}{}", letters.replace('f', ""), if has_file { "f" } else { "v" });
        let words = [&[options.into()], rest].concat();
        return tar(lowering, &Call::new(call.name, call.program, &words, call.stdin));
    }
    let (archive, folder) = (call.value("-f --file"), call.value("-C --directory"));
    if call.has("-c -r -u --create --append") {
        let contents = lowering.in_child(|lowering| {
            folder.inspect(|folder| lowering.change_folder(folder));
            let listed = call.value("-T --files-from").map(|list| input(lowering, call, [list].into_iter()));
            let listed: Vec<Data> = listed.iter().flat_map(|list| list.lines().map(Data::from)).collect();
            if call.has("--remove-files") {
                call.operands(0).for_each(|file| lowering.delete(file, true));
            }
            pack(lowering, call.operands(0).chain(&listed), call.values("--exclude"))
        });
        return print_or_write(lowering, archive, contents);
    }
    let contents = input(lowering, call, archive.into_iter());
    if call.has("-O --to-stdout") {
        return Data::derived([&contents]);
    } else if call.has("-x --extract") {
        unpack(lowering, archive, folder, &contents);
    }
    Data::unknown()
}

fn pack<'d>(
    lowering: &mut Lowering,
    files: impl Iterator<Item = &'d Data>,
    excluded: impl Iterator<Item = &'d Data>,
) -> Data {
    let excluded: Vec<&Data> = excluded.take(64).collect();
    let mut contents = Data::unknown();
    for file in files.filter(|file| !excluded.iter().any(|glob| fits(glob, path::name(file)))) {
        contents.absorb(&lowering.read_tree(file));
    }
    contents.sources.retain(|source| source.origin != Origin::File);
    contents
}

/// Marks a folder of the archive's own. Among other files, that is taken to be named after the archive.
fn unpack(lowering: &mut Lowering, archive: Option<&Data>, folder: Option<&Data>, contents: &Data) {
    let place = lowering.named(folder.map_or(".", |folder| folder)).place(lowering.context);
    let is_own = place == Place::Temporary || (place == Place::InProject && folder.is_some());
    let folder = folder.map_or(".", |folder| folder);
    let stem =
        archive.and_then(|name| path::name(name).rsplit_once('.')).map(|(stem, _)| stem.trim_end_matches(".tar"));
    let own = if is_own { Some(folder.to_owned()) } else { stem.map(|stem| format!("{folder}/{stem}")) };
    if let Some(own) = own.filter(|_| !contents.sources.is_empty()) {
        lowering.put(&own.into(), Change::Append, &Data::derived([contents]), true);
    }
}

pub(super) fn zip(lowering: &mut Lowering, call: &Call) -> Data {
    let first = usize::from(call.name != "zip");
    let Some(archive) = call.operand(first).filter(|_| first == 0 || call.matches("a|u").is_some()) else {
        return Data::unknown();
    };
    let end = call.flag("-x").map_or(call.words.len(), |flag| flag.position);
    let files = call.operands.iter().skip(first + 1).filter(|operand| operand.position < end);
    let contents = pack(lowering, files.map(|operand| operand.word), call.words[end..].iter());
    let named = Data::from(format!("{}.zip", &**archive));
    let is_complete = &**archive == "-" || !path::extension(archive).is_empty();
    print_or_write(lowering, Some(if is_complete { archive } else { &named }), contents)
}

pub(super) fn unzip(lowering: &mut Lowering, call: &Call) -> Data {
    let contents = input(lowering, call, call.operands(0).take(1));
    if call.has("-p") {
        return Data::derived([&contents]);
    }
    unpack(lowering, call.operand(0), call.value("-d"), &contents);
    Data::unknown()
}

pub(super) fn compress(lowering: &mut Lowering, call: &Call) -> Data {
    if call.operands.is_empty() || call.has("-c --stdout") {
        return Data::derived([&input(lowering, call, call.operands(0))]);
    }
    for file in call.operands(0) {
        let result = match call.name {
            _ if call.has("-d") || call.name.contains("un") => {
                file.rsplit_once('.').map_or("", |(stem, _)| stem).to_owned()
            }
            "bzip2" => format!("{}.bz2", &**file),
            "xz" => format!("{}.xz", &**file),
            "zstd" => format!("{}.zst", &**file),
            _ => format!("{}.gz", &**file),
        };
        let contents = Data::derived([&lowering.read(file)]);
        lowering.write(&result.into(), Change::Replace, &contents);
    }
    Data::default()
}
