//! Compiles `programs.txt` into a `match`, so that a look-up needs nothing built at start-up, and a misspelt key or
//! handler fails the build.

use std::fmt::Write;
use std::path::Path;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=programs.txt");
    let table = std::fs::read_to_string("programs.txt")?;
    let arms: String = table.split("\n[").skip(1).map(|entry| arm(&table, entry)).collect();
    let code = format!(
        "#[deny(unreachable_patterns)]\n\
         pub(super) fn find(name: &str) -> Option<Program> {{ Some(match name {{\n{arms}_ => return None }}) }}"
    );
    std::fs::write(Path::new(&std::env::var_os("OUT_DIR").expect("cargo sets it")).join("programs.rs"), code)
}

fn arm(table: &str, entry: &str) -> String {
    let (names, body) = entry.split_once(']').expect("a list of names ends with ]");
    let names: Vec<String> = names.split_ascii_whitespace().map(|name| format!("{name:?}")).collect();
    let (mut fields, mut verbs) = (String::new(), String::new());
    for setting in settings(body) {
        let (key, value) = setting.split_once(" = ").unwrap_or_else(|| panic!("no ` = ` in {setting:?}"));
        let range = table.substr_range(value).expect("a setting is a part of the table");
        let span = format!("Span({}, {})", range.start, range.end);
        let _ = match key.split_once(' ') {
            _ if key == "does" => write!(fields, "does: {},", value.trim()),
            _ if key == "style" => write!(fields, "style: Style::{},", camel_case(value.trim())),
            _ if key == "values" || key == "harmless" => write!(fields, "{key}: {span},"),
            Some(("risks", kind)) => write!(verbs, "(Verb::Risks(Hazard::{}), {span}),", camel_case(kind)),
            Some((verb, from)) => {
                write!(verbs, "(Verb::{}(Ecosystem::{}), {span}),", camel_case(verb), camel_case(from))
            }
            None => write!(verbs, "(Verb::{}, {span}),", camel_case(key)),
        };
    }
    format!("{} => Program {{ {fields} verbs: &[{verbs}], ..Program::UNKNOWN }},\n", names.join(" | "))
}

/// Each `key = value`, with the indented lines that continue it.
fn settings(body: &str) -> impl Iterator<Item = &str> {
    let breaks = body.match_indices('\n').map(|(at, _)| at + 1).filter(|&at| !body[at..].starts_with(' '));
    let starts: Vec<usize> = breaks.chain([body.len()]).collect();
    let all: Vec<&str> = starts.windows(2).map(|pair| body[pair[0]..pair[1]].trim_end()).collect();
    all.into_iter().filter(|setting| !setting.is_empty() && !setting.starts_with('#'))
}

fn camel_case(name: &str) -> String {
    name.split('-').flat_map(|word| [word[..1].to_ascii_uppercase(), word[1..].to_owned()]).collect()
}
