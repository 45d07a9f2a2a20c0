//! PowerShell's cmdlets and methods, and the commands of `cmd`.

use base64::Engine;
use chaperon_model::Dialect;

use super::network::{self, request};
use super::text::{input, print_or_write};
use super::{Call, files, shells, start};
use crate::data::{Origin, Use};
use crate::lower::Lowering;
use crate::words::{fits_any, mentions};
use crate::{Change, Data, Hazard, Language, Text};

/// The variable that says that the script has opened a connection.
const SOCKET: &str = "&socket";

/// The name in the table for what `name` means in this dialect. A static method is named like any other.
pub(super) fn resolve_alias(name: String, dialect: Dialect) -> String {
    let cmdlet = match (name.as_str(), dialect) {
        ("rmdir", Dialect::Cmd) => "rd",
        ("type" | "cat", _) => "get-content",
        (_, Dialect::Cmd) => return name,
        ("rm" | "rmdir" | "rd" | "del" | "erase", _) => "remove-item",
        ("ls" | "dir", _) => "get-childitem",
        ("cp", _) => "copy-item",
        ("mv", _) => "move-item",
        _ => return name.rsplit_once("::").map(|(_, method)| format!(".{method}")).unwrap_or(name),
    };
    cmdlet.to_owned()
}

pub(super) fn powershell(lowering: &mut Lowering, call: &Call) -> Data {
    let mut words = call.words;
    let code = loop {
        let [first, rest @ ..] = words else { break call.stdin.clone() };
        let option = first.strip_prefix(['-', '/']).filter(|name| !name.contains('/')).map(str::to_ascii_lowercase);
        let is =
            |name: &str| option.as_ref().is_some_and(|given| !given.is_empty() && name.starts_with(given.as_str()));
        words = match rest {
            [encoded, ..] if is("encodedcommand") || option.as_deref() == Some("ec") => break decode_command(encoded),
            [dash] if is("command") && &**dash == "-" => &[],
            _ if is("command") => break Data::join(rest, " "),
            _ if is("file") => rest,
            [_, rest @ ..] if ["executionpolicy", "ep", "windowstyle", "workingdirectory"].into_iter().any(is) => rest,
            _ if option.is_some() => rest,
            _ if first.ends_with(".ps1") => {
                return lowering.run_file(first, Some(Language::PowerShell), rest, call.stdin);
            }
            _ => break Data::join(words, " "),
        };
    };
    lowering.in_child(|lowering| lowering.execute(&code, Language::PowerShell, &[], &Data::default()))
}

fn decode_command(encoded: &Data) -> Data {
    let bytes = base64::prelude::BASE64_STANDARD.decode(encoded.as_bytes()).unwrap_or_default();
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    Data::from(String::from_utf16_lossy(&units)).marked(Origin::Decoded, "-EncodedCommand")
}

pub(super) fn cmd(lowering: &mut Lowering, call: &Call) -> Data {
    let start = call.words.iter().position(|word| fits_any("/c /k //c", word)).map_or(call.words.len(), |at| at + 1);
    let line = match &call.words[start..] {
        [] => return Data::from_source(Origin::Shell, "cmd"),
        [line] => line.clone(),
        words => {
            let quote = |word: &Data| {
                if word.contains(' ') { word.with_text(&format!("\"{}\"", &**word)) } else { word.clone() }
            };
            Data::join(&words.iter().map(quote).collect::<Vec<_>>(), " ")
        }
    };
    lowering.in_child(|lowering| lowering.execute(&line, Language::Cmd, &[], call.stdin))
}

pub(super) fn invoke_expression(lowering: &mut Lowering, call: &Call) -> Data {
    let code = call.operand(0).unwrap_or(call.stdin);
    if !code.text.is_known() && lowering.assigned(SOCKET).is_some() {
        lowering.hazard(Hazard::RemoteShell, "a script that opens a connection and runs what it is told");
    }
    lowering.execute(code, Language::PowerShell, &[], &Data::default())
}

pub(super) fn start_process(lowering: &mut Lowering, call: &Call) -> Data {
    let mut given = call.values("-filepath").chain(call.operands(0)).chain(call.values("-argumentlist"));
    let Some(program) = given.next() else { return Data::default() };
    let program = if lowering.remembers(program) { lowering.spell(program).into() } else { program.clone() };
    let arguments = given.flat_map(|word| word.split_ascii_whitespace().map(|piece| word.slice(piece)));
    start(lowering, &std::iter::once(program).chain(arguments).collect::<Vec<_>>(), &Data::default())
}

fn paths<'c>(call: &'c Call) -> impl Iterator<Item = &'c Data> {
    call.values("-path -literalpath -filepath").chain(call.operands(0))
}

pub(super) fn remove_item(lowering: &mut Lowering, call: &Call) -> Data {
    let recursive = call.has("-recurse -rf -s") || (call.name == ".delete" && call.operands.len() > 1);
    let piped: Vec<Data> = call.stdin.lines().map(Data::from).collect();
    for path in paths(call).chain(&piped) {
        match call.value("-filter -include") {
            Some(name) => lowering.delete(&format!("{}/**/{}", &**path, &**name).into(), recursive),
            None => lowering.delete(path, recursive),
        }
    }
    Data::default()
}

/// POSIX's `rmdir` removes only empty folders, but with `/s` it is Windows' own.
pub(super) fn remove_folder(lowering: &mut Lowering, call: &Call) -> Data {
    if call.words.iter().any(|word| word.eq_ignore_ascii_case("/s")) {
        return start(lowering, &[&[Data::fixed("rd")], call.words].concat(), call.stdin);
    }
    Data::default()
}

pub(super) fn list(_: &mut Lowering, call: &Call) -> Data {
    let folder = paths(call).next().map_or(".", |path| path);
    if fits_any("env:*", folder) {
        return shells::environment();
    }
    match call.value("-filter -include").or(call.operand(1)) {
        Some(name) => format!("{folder}/**/{}", &**name).into(),
        None if crate::path::is_glob(folder) || matches!(call.name, "get-item" | "gi") => folder.into(),
        None => format!("{folder}/*").into(),
    }
}

/// Keeps some of the files that a listing names.
pub(super) fn narrow(_: &mut Lowering, call: &Call) -> Data {
    super::search::some_of(call.stdin)
}

pub(super) fn get_content(lowering: &mut Lowering, call: &Call) -> Data {
    input(lowering, call, paths(call))
}

pub(super) fn set_content(lowering: &mut Lowering, call: &Call) -> Data {
    let mut given = paths(call);
    let Some(file) = given.next() else { return Data::default() };
    let value = call.value("-value -inputobject").or(given.next()).unwrap_or(call.stdin);
    let adds = call.has("-append") || fits_any("add-content ac .append* new-item ni", call.name);
    lowering.write(file, if adds { Change::Append } else { Change::Replace }, value);
    Data::default()
}

pub(super) fn copy_item(lowering: &mut Lowering, call: &Call) -> Data {
    let mut sources: Vec<&Data> = paths(call).collect();
    let named = call.value("-destinationpath -newname");
    let Some(destination) = named.or_else(|| sources.pop()) else { return Data::default() };
    for source in sources {
        let destination = files::destination_of(lowering, source, destination);
        if fits_any("move* ren*", call.name) {
            files::relocate(lowering, source, &destination);
        } else {
            files::duplicate(lowering, source, &destination);
        }
    }
    Data::default()
}

pub(super) fn copy_tree(lowering: &mut Lowering, call: &Call) -> Data {
    if let (Some(source), Some(destination)) = (call.operand(0), call.operand(1)) {
        if call.words.iter().any(|word| fits_any("/mir /purge", word)) {
            lowering.delete(&format!("{}/*", &**destination).into(), true);
        }
        files::duplicate(lowering, source, destination);
    }
    Data::default()
}

pub(super) fn join_path(_: &mut Lowering, call: &Call) -> Data {
    Data::join(call.operands(0), "/")
}

pub(super) fn web_request(lowering: &mut Lowering, call: &Call) -> Data {
    let Some(url) = call.value("-uri -source").or(call.operand(0)) else { return Data::unknown() };
    let mut sent = Data::derived([call.stdin]);
    call.values("-body -form").for_each(|body| sent.absorb(&network::field(body, Use::Content)));
    call.values("-headers").for_each(|headers| sent.absorb(&headers.used_as(Use::Login)));
    call.values("-infile").for_each(|file| sent.absorb(&lowering.read(file)));
    network::note_method(lowering, call.value("-method").map_or("", |method| method), url, &sent);
    let answer = request(lowering, url, sent);
    print_or_write(lowering, call.value("-outfile -destination"), answer)
}

/// The methods of `Net.WebClient`.
pub(super) fn web_client(lowering: &mut Lowering, call: &Call) -> Data {
    let [url, rest @ ..] = call.words else { return Data::unknown() };
    let sent = match (call.name, rest.last()) {
        (".uploadfile", Some(file)) => lowering.read(file),
        (".uploadstring" | ".uploaddata", Some(data)) => data.clone(),
        _ => Data::default(),
    };
    let answer = request(lowering, url, sent);
    print_or_write(lowering, rest.first().filter(|_| call.name == ".downloadfile"), answer)
}

pub(super) fn new_object(lowering: &mut Lowering, call: &Call) -> Data {
    if call.words.iter().any(|word| mentions(word, "sockets.tcp")) {
        lowering.assign(Text::fixed(SOCKET), vec![Data::unknown()], false);
    }
    Data::derived(call.words)
}

pub(super) fn decode(_: &mut Lowering, call: &Call) -> Data {
    Data::derived(call.words).marked(Origin::Decoded, "FromBase64String")
}

pub(super) fn convert(_: &mut Lowering, call: &Call) -> Data {
    Data::derived(call.words.iter().chain([call.stdin]))
}

/// Parts of Windows that download a file on the side, or run one from an address.
pub(super) fn system_download(lowering: &mut Lowering, call: &Call) -> Data {
    let Some(at) = call.words.iter().position(|word| word.contains("://")) else {
        if let [.., _, file] = call.words
            && call.words.iter().any(|word| fits_any("?decode*", word))
        {
            lowering.write(file, Change::Replace, &Data::from_source(Origin::Decoded, call.name));
        }
        return Data::unknown();
    };
    let answer = request(lowering, &call.words[at], Data::default());
    if matches!(call.name, "certutil" | "bitsadmin") {
        return print_or_write(lowering, call.words.get(at + 1), answer);
    }
    lowering.note_execution(&answer);
    Data::unknown()
}
