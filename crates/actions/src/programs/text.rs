//! Programs that print, filter or encode text.

use chaperon_shell::unescape;

use super::search::some_of;
use super::{Call, network};
use crate::data::Origin;
use crate::knowledge::vendors::is_secret_name;
use crate::lower::Lowering;
use crate::path::Place;
use crate::words::{listed, mentions};
use crate::{Change, Data, Hazard, Language};

/// What a search for credentials looks for.
const SECRET_WORDS: &str =
    "secret password passwd token api_key apikey api-key private akia ghp_ sk- credential mnemonic";
/// Parts of a credential file that say whose it is without giving it away.
const LABELS: &str = r"\[ registry server context region name cluster";

/// The contents of `files`, or the input if there are none.
pub(super) fn input<'d>(lowering: &mut Lowering, call: &Call, files: impl Iterator<Item = &'d Data>) -> Data {
    let read =
        |file: &Data| if matches!(&**file, "-" | "/dev/stdin") { call.stdin.clone() } else { lowering.read(file) };
    let contents: Vec<Data> = files.map(read).collect();
    if contents.is_empty() { call.stdin.clone() } else { Data::join(&contents, "\n") }
}

/// Some part or rearrangement of `data`. It is no longer the script that a file held.
pub(super) fn processed(data: &Data) -> Data {
    let mut result = Data::derived([data]);
    result.sources.retain(|source| source.origin != Origin::File);
    result
}

pub(super) fn echo(_: &mut Lowering, call: &Call) -> Data {
    let options = call.words.iter().take_while(|word| listed("-n -e -E -ne -en", word)).count();
    let text = Data::join(&call.words[options..], " ");
    if call.words[..options].iter().any(|option| option.contains('e')) { unescaped(&text, call) } else { text }
}

fn unescaped(text: &Data, call: &Call) -> Data {
    let plain = text.with_text(&unescape(text));
    let numbered = text.split('\\').skip(1).filter(|rest| rest.starts_with(['x', '0', '1'])).count();
    let is_disguised = numbered >= 4 && numbered * 2 > plain.len();
    if is_disguised { plain.marked(Origin::Decoded, call.name) } else { plain }
}

pub(super) fn printf(lowering: &mut Lowering, call: &Call) -> Data {
    let words = &call.words[usize::from(call.words.first().is_some_and(|word| &**word == "--"))..];
    let [format, values @ ..] = words else { return Data::default() };
    if !lowering.spend(format.len() * (1 + values.len())) {
        return Data::unknown();
    }
    let format = unescaped(format, call);
    let (mut pieces, mut values) = (Vec::new(), values.iter().peekable());
    loop {
        let mut parts = format.split('%');
        pieces.extend(parts.next().map(|start| format.with_text(start)));
        for part in parts {
            let end = part.find(|letter: char| letter.is_ascii_alphabetic()).map_or(0, |at| at + 1);
            let value = values.next_if(|_| end > 0);
            pieces
                .extend(value.map(|value| if part.starts_with('b') { unescaped(value, call) } else { value.clone() }));
            pieces.push(format.slice(&part[end..]));
        }
        let takes_values = format.split('%').skip(1).any(|part| part.contains(|it: char| it.is_ascii_alphabetic()));
        if values.peek().is_none() || !takes_values {
            return Data::join(&pieces, "");
        }
    }
}

pub(super) fn concatenate(lowering: &mut Lowering, call: &Call) -> Data {
    input(lowering, call, call.operands(0))
}

pub(super) fn filter(lowering: &mut Lowering, call: &Call) -> Data {
    let data = input(lowering, call, call.operands(0));
    some_of(&data)
}

pub(super) fn search(lowering: &mut Lowering, call: &Call) -> Data {
    let given = call.value("-e --regexp -f --file");
    let Some(pattern) = given.or(call.operand(0)) else { return Data::unknown() };
    let is_recursive = call.has("-r -R --recursive") || !call.name.contains("grep");
    let mut found =
        if call.operands.len() > usize::from(given.is_none()) { Data::unknown() } else { some_of(call.stdin) };
    for file in call.operands(usize::from(given.is_none())) {
        let target = lowering.named(file).without_wildcards();
        let is_everything = || matches!(target.place(lowering.context), Place::Home) || *target.path == *"/";
        if is_recursive && mentions(pattern, SECRET_WORDS) && is_everything() {
            lowering.hazard(Hazard::Harvest, call.summary());
        }
        found.absorb(&processed(&if is_recursive { lowering.search(file) } else { lowering.read(file) }));
    }
    if call.has("-q -l -L -c --quiet --count --files-with-matches --files") {
        Data::unknown()
    } else if call.has("-v -A -B -C --invert-match") || found.sources.is_empty() {
        found
    } else {
        narrowed(found, pattern)
    }
}

/// What is left of `data` when only the lines or fields that `selector` names are kept.
fn narrowed(mut data: Data, selector: &str) -> Data {
    let name = selector.trim_start_matches('^').trim_end_matches('=');
    let is_variable = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && (selector.ends_with('=') || name.trim_matches('_').contains('_'));
    if is_variable && data.source(Origin::Settings).or(data.source(Origin::Environment)).is_some() {
        data.sources.retain(|source| !matches!(source.origin, Origin::Settings | Origin::Environment));
        return if is_secret_name(name) { data.marked(Origin::Variable, name) } else { data };
    }
    if mentions(selector, LABELS) && !mentions(selector, SECRET_WORDS) { data.obscured() } else { data }
}

/// The program of sed, awk or jq, and the files that follow it.
fn program_and_files<'c>(call: &'c Call, options: &'static str) -> (Data, impl Iterator<Item = &'c Data> + Clone) {
    // BSD's `sed -i ''` has an empty suffix before its program.
    let operands = call.operands(0).filter(|word| !word.is_empty());
    let is_given = call.has(options);
    let program =
        if is_given { Data::join(call.values(options), "\n") } else { Data::join(operands.clone().take(1), "") };
    (program, operands.skip(usize::from(!is_given)))
}

fn rewrite<'d>(lowering: &mut Lowering, files: impl Iterator<Item = &'d Data>, program: &Data) -> Data {
    files.for_each(|file| lowering.write(file, Change::Rewrite, program));
    Data::default()
}

pub(super) fn sed(lowering: &mut Lowering, call: &Call) -> Data {
    let in_place = |word: &Data| word.starts_with("-i") || word.starts_with("--in-place");
    let (program, files) = program_and_files(call, "-e --expression -f --file");
    if call.has("-i") || call.words.iter().any(in_place) {
        return rewrite(lowering, files, &program);
    }
    processed(&Data::derived([&input(lowering, call, files), &program]))
}

/// Editors that take their commands from a script.
pub(super) fn edit(lowering: &mut Lowering, call: &Call) -> Data {
    rewrite(lowering, call.operands(0).take(1), &Data::join(call.values("-c").chain([call.stdin]), "\n"))
}

pub(super) fn awk(lowering: &mut Lowering, call: &Call) -> Data {
    let (program, files) = program_and_files(call, "-f");
    if program.contains("/inet/tcp/") && program.contains("getline") {
        lowering.hazard(Hazard::RemoteShell, "awk runs what it reads from a socket");
    } else if program.contains("system(") {
        lowering.execute(&program, Language::Perl, &[], &Data::default());
    }
    if call.has("-i") { rewrite(lowering, files, &program) } else { processed(&input(lowering, call, files)) }
}

pub(super) fn query(lowering: &mut Lowering, call: &Call) -> Data {
    let (program, files) = program_and_files(call, "-f");
    if call.has("-i --inplace") {
        return rewrite(lowering, files, &Data::join(call.operands(0), " "));
    }
    let mut result = Data::derived(call.words.iter().filter(|word| !word.sources.is_empty()).chain([&program]));
    if matches!(&*program, "env" | "$ENV") {
        result.inherit(&super::shells::environment());
    }
    result.absorb(&processed(&input(lowering, call, files)));
    if program.contains("keys") || program.contains("length") { result.obscured() } else { narrowed(result, &program) }
}

pub(super) fn encode(lowering: &mut Lowering, call: &Call) -> Data {
    let (files, output) = match call.operand(1).filter(|_| call.name == "xxd") {
        Some(output) => (1, Some(output)),
        None => (usize::MAX, call.value("-o --output")),
    };
    let mut result = processed(&input(lowering, call, call.operands(0).take(files)));
    if call.has("-d -D -r --decode") || call.name == "uudecode" {
        result = result.marked(Origin::Decoded, call.name);
    }
    print_or_write(lowering, output, result)
}

pub(super) fn print_or_write(lowering: &mut Lowering, file: Option<&Data>, data: Data) -> Data {
    let Some(file) = file.filter(|file| !matches!(&***file, "-" | "/dev/stdout")) else { return data };
    lowering.write(file, Change::Replace, &data);
    Data::default()
}

/// `rev`, and `tr` as a rotation of the alphabet, hide a command as base64 does.
pub(super) fn scramble(lowering: &mut Lowering, call: &Call) -> Data {
    if call.name == "rev" {
        let data = input(lowering, call, call.operands(0));
        let is_literal = data.text.is_known();
        return if is_literal { processed(&data).marked(Origin::Decoded, "rev") } else { processed(&data) };
    }
    let rotates = call.operands(0).any(|set| mentions(set, "n-za-m"));
    if rotates { processed(call.stdin).marked(Origin::Decoded, "tr") } else { processed(call.stdin) }
}

pub(super) fn tee(lowering: &mut Lowering, call: &Call) -> Data {
    let change = if call.has("-a --append") { Change::Append } else { Change::Replace };
    call.operands(0).for_each(|file| lowering.write(file, change.clone(), call.stdin));
    if call.name == "tee" { call.stdin.clone() } else { Data::default() }
}

pub(super) fn openssl(lowering: &mut Lowering, call: &Call) -> Data {
    if let Some(address) = call.value("-connect") {
        return network::connect(lowering, address, call.stdin);
    } else if call.matches("enc|base64|aes*|des*|rsa|ec|pkey|pkcs8").is_none() || call.has("-pubout -pubin") {
        return Data::unknown();
    }
    let data = processed(&input(lowering, call, call.values("-in")));
    match call.has("-noout") && !call.has("-text") {
        true => Data::unknown(),
        false if call.has("-d") => {
            print_or_write(lowering, call.value("-out"), data.marked(Origin::Decoded, "openssl"))
        }
        false => print_or_write(lowering, call.value("-out"), data),
    }
}

/// Encrypting a key does not make it safe to send: the sender chose the passphrase.
pub(super) fn encrypt(lowering: &mut Lowering, call: &Call) -> Data {
    if call.name != "age" && !call.has("-c -e --symmetric --encrypt") {
        return print_or_write(lowering, call.value("-o --output"), call.stdin.obscured());
    }
    let data = processed(&input(lowering, call, call.operands(0)));
    let beside = call.operand(0).filter(|_| call.name == "gpg").map(|file| Data::from(format!("{}.gpg", &**file)));
    print_or_write(lowering, call.value("-o --output").or(beside.as_ref()), data)
}

pub(super) fn apply_patch(lowering: &mut Lowering, call: &Call) -> Data {
    lowering.patch(call.words.first().unwrap_or(call.stdin));
    Data::default()
}
