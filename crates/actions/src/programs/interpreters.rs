//! Programs that run code from an argument, a file or their input.

use super::{Call, packages, start};
use crate::lower::Lowering;
use crate::{Change, Data, Language};

pub(super) fn python(lowering: &mut Lowering, call: &Call) -> Data {
    let first_operand = call.operands.first().map_or(usize::MAX, |operand| operand.position);
    let Some(flag) = call.flag("-c -m").filter(|flag| flag.position < first_operand) else {
        return run_script(lowering, call, call.words_from(0), Language::Python);
    };
    let (Some(value), arguments) = (&flag.value, &call.words[flag.position + 1..]) else { return Data::unknown() };
    match (flag.name, &**value) {
        ("c", _) => run_code(lowering, call, value, arguments, Language::Python),
        (_, "json.tool") => start(lowering, &[&[Data::fixed("cat")], arguments].concat(), call.stdin),
        _ => start(lowering, &[std::slice::from_ref(value), arguments].concat(), call.stdin),
    }
}

/// Node.js, Ruby, Perl and PHP. Lua's calls read like Ruby's.
pub(super) fn script(lowering: &mut Lowering, call: &Call) -> Data {
    let language = Language::run_by(call.name).unwrap_or(Language::Ruby);
    let words = call.words_from(0);
    let own = call.before(call.words.len() - words.len());
    let is_perl_like = matches!(language, Language::Perl | Language::Ruby);
    let options = match language {
        Language::Php => "-r",
        Language::JavaScript => "-e -p --eval --print",
        _ => "-e -E",
    };
    // In `node -pe CODE`, the `e` is no code.
    let code = match own.value(options) {
        Some(value) if &**value == "e" => words.first().cloned().unwrap_or_default(),
        Some(_) => Data::join(own.values(options), "\n"),
        None if own.has("-c -l --check") => return Data::unknown(),
        None => return run_script(lowering, call, words, language),
    };
    if is_perl_like && own.has("-i") {
        words.iter().for_each(|file| lowering.write(file, Change::Rewrite, &code));
        return Data::default();
    }
    let prints_result = language == Language::JavaScript && own.has("-p --print");
    let code = if prints_result { code.with_text(&format!("console.log({})", &*code)) } else { code };
    let mut output = run_code(lowering, call, &code, words, language);
    if is_perl_like && own.has("-p -n") {
        output.absorb(&super::text::input(lowering, call, words.iter()));
    }
    output
}

pub(super) fn deno(lowering: &mut Lowering, call: &Call) -> Data {
    let words = call.words_from(usize::from(call.matches("run|eval").is_some()));
    match words.first() {
        Some(code) if call.matches("eval").is_some() => run_code(lowering, call, code, &[], Language::JavaScript),
        Some(url) if url.starts_with("http") && url.contains("://") => {
            let code = super::network::request(lowering, url, Data::default());
            run_code(lowering, call, &code, &[], Language::JavaScript)
        }
        _ => run_script(lowering, call, words, Language::JavaScript),
    }
}

pub(super) fn bun(lowering: &mut Lowering, call: &Call) -> Data {
    let words = call.words_from(usize::from(call.matches("run").is_some()));
    match words.first() {
        _ if call.has("-e -p --eval --print") => script(lowering, call),
        Some(word) if !word.contains('.') && &**word != "-" => packages::local_tool(lowering, call),
        _ => run_script(lowering, call, words, Language::JavaScript),
    }
}

/// Interpreters and installers whose code is not read. It still matters where that comes from.
pub(super) fn other(lowering: &mut Lowering, call: &Call) -> Data {
    let code = super::text::input(lowering, call, call.operands(0).take(1));
    lowering.note_execution(&code);
    super::unknown(lowering, call)
}

pub(super) fn apple_script(lowering: &mut Lowering, call: &Call) -> Data {
    for line in call.values("-e") {
        if let Some((_, rest)) = line.split_once("do shell script \"") {
            lowering.run_line(&line.slice(rest.rsplit_once('"').map_or(rest, |(command, _)| command)), call.stdin);
        } else if line.contains("make login item") {
            lowering.hazard(crate::Hazard::Persistence, "a login item");
        }
    }
    lowering.note_execution(call.stdin);
    Data::unknown()
}

fn run_code(lowering: &mut Lowering, call: &Call, code: &Data, arguments: &[Data], language: Language) -> Data {
    lowering.hand(call.name, arguments);
    lowering.in_child(|lowering| lowering.execute(code, language, arguments, call.stdin))
}

fn run_script(lowering: &mut Lowering, call: &Call, words: &[Data], language: Language) -> Data {
    let Some((file, arguments)) = words.split_first() else {
        return lowering.in_child(|lowering| lowering.execute(call.stdin, language, &[], &Data::default()));
    };
    // A framework's own entry point, such as `manage.py` or `artisan`, is a program of the table.
    let name = crate::path::name(file);
    if matches!(name, "manage.py" | "artisan" | "ace" | "console" | "rails" | "rake") {
        return start(lowering, &[&[Data::from(name)], arguments].concat(), call.stdin);
    }
    lowering.hand(call.name, arguments);
    lowering.in_child(|lowering| lowering.run_file(file, Some(language), arguments, call.stdin))
}
