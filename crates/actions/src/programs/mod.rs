//! What programs do with their arguments.

use crate::data::Origin;
use crate::lower::Lowering;
use crate::{Act, Change, Data, Hazard, Language};

pub(crate) fn run(lowering: &mut Lowering, words: &[Data], stdin: &Data) -> Data {
    let [program, arguments @ ..] = words else { return Data::default() };
    if lowering.lists_programs {
        lowering.emit(Act::Run { program: program.text.clone(), arguments: arguments.to_vec() });
    }
    let has = |word: &str| arguments.iter().any(|argument| &**argument == word);
    let operands = arguments.iter().filter(|argument| !argument.starts_with('-'));
    match &**program {
        "echo" => return Data::join(arguments, " "),
        "cat" => return Data::join(&operands.map(|file| lowering.read(file)).collect::<Vec<_>>(), ""),
        "rm" => operands.for_each(|file| lowering.delete(file, has("-rf"))),
        "git" if has("reset") && has("--hard") => lowering.hazard(Hazard::Uncommitted, "git reset --hard"),
        "git" if has("push") && has("--force") => lowering.hazard(Hazard::ForcePush, "git push --force"),
        "sh" | "bash" if arguments.is_empty() => return lowering.run_line(stdin, &Data::default()),
        "curl" => {
            let mut sent = Data::derived(arguments);
            for file in arguments.iter().filter_map(|argument| argument.split_once('@')) {
                sent.absorb(&lowering.read(&file.1.into()));
            }
            if let Some(url) = arguments.iter().find(|argument| argument.contains("://")) {
                return network::request(lowering, url, sent);
            }
        }
        _ => lowering.hand(program, arguments),
    }
    Data::unknown()
}

pub(crate) fn note_export(_: &mut Lowering, _: &str, _: &Data) {}

pub(crate) mod network {
    use super::*;

    pub(crate) fn request(lowering: &mut Lowering, url: &Data, mut sent: Data) -> Data {
        let host = url.text.part(url.split('/').nth(2).unwrap_or_default());
        sent.absorb(url);
        lowering.send(host.clone(), sent);
        Data::from_source(Origin::Download, host)
    }
}

pub(crate) mod files {
    use super::*;

    pub(crate) fn relocate(lowering: &mut Lowering, from: &Data, to: &Data) {
        let contents = lowering.read_tree(from);
        lowering.write(to, Change::Replace, &contents);
    }
}

pub(crate) mod database {
    use super::*;

    pub(crate) fn statement(lowering: &mut Lowering, text: &Data) {
        lowering.execute(text, Language::Sql, &[], &Data::default());
    }
}
