//! Compiles `rules/*.toml` into tables without pointers, which cost nothing at start-up.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use serde::Deserialize;

#[path = "src/format.rs"]
#[expect(dead_code, reason = "the build only reads formats, and never matches them")]
mod format;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// See `rules/README.md`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    title: String,
    severity: Severity,
    revoke: String,
    #[serde(default)]
    formats: Vec<String>,
    #[serde(default)]
    names: Vec<String>,
    #[serde(default)]
    values: Vec<String>,
    #[serde(default)]
    hosts: Vec<String>,
    #[serde(default)]
    example: String,
    check: Option<Check>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Check {
    Crc32Base62,
    Crc32Hex,
    Bech32,
    Jwt,
    AwsPair,
    Firebase,
}

/// All the rules' text, and the `Text` expressions that point into it.
#[derive(Default)]
struct Blob(String);

impl Blob {
    fn add(&mut self, text: &str) -> String {
        let start = self.0.len();
        self.0.push_str(text);
        format!("Text({start}, {})", self.0.len())
    }
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let mut rules = BTreeMap::new();
    for entry in fs::read_dir("rules")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            read(&path, &mut rules).map_err(|error| format!("{}: {error}", path.display()))?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("tables.rs"), tables(&rules)?)?)
}

fn read(path: &Path, rules: &mut BTreeMap<String, Rule>) -> Result<()> {
    for (id, rule) in toml::from_str::<BTreeMap<String, Rule>>(&fs::read_to_string(path)?)? {
        for whole in rule.formats.iter().chain(&rule.values).chain([&rule.example]) {
            let mut rest = whole.as_str();
            while !rest.is_empty() {
                rest = format::split_first(rest).ok_or_else(|| format!("{id}: malformed field in `{whole}`"))?.1;
            }
        }
        if rule.names.is_empty() != rule.values.is_empty() {
            return Err(format!("{id}: `names` and `values` need each other").into());
        }
        if rules.insert(id.clone(), rule).is_some() {
            return Err(format!("{id} is defined twice").into());
        }
    }
    Ok(())
}

/// Splits a format around its keyword: the first literal of three bytes or more.
fn split_at_keyword(whole: &str) -> Option<[&str; 3]> {
    let mut rest = whole;
    loop {
        match format::split_first(rest)? {
            (format::Piece::Literal(keyword), after) if keyword.len() >= 3 => {
                return Some([&whole[..whole.len() - rest.len()], keyword, after]);
            }
            (_, after) => rest = after,
        }
    }
}

fn tables(rules: &BTreeMap<String, Rule>) -> Result<String> {
    let mut blob = Blob::default();
    let (mut kinds, mut keywords, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let mut trigrams = vec![0u8; format::TRIGRAM_BITS / 8];
    for (index, (id, rule)) in rules.iter().enumerate() {
        let [id_text, title, revoke, example] =
            [id, &rule.title, &rule.revoke, &rule.example].map(|text| blob.add(text));
        let [formats, values, hosts] =
            [&rule.formats, &rule.values, &rule.hosts].map(|list| blob.add(&list.join("\n")));
        let check = rule.check.as_ref().map_or("None".to_owned(), |check| format!("Some(Check::{check:?})"));
        kinds.push(format!(
            "Kind {{ id: {id_text}, title: {title}, revoke: {revoke}, example: {example}, formats: {formats}, \
             values: {values}, hosts: {hosts}, severity: Severity::{:?}, check: {check} }}",
            rule.severity
        ));
        for whole in &rule.formats {
            let parts = split_at_keyword(whole).ok_or_else(|| format!("{id}: `{whole}` needs three fixed bytes"))?;
            let trigram: [u8; 3] = parts[1].as_bytes()[..3].try_into()?;
            let bit = format::trigram_bit(trigram);
            trigrams[bit / 8] |= 1 << (bit % 8);
            let [before, text, after] = parts.map(|part| blob.add(part));
            let entry = format!(
                "Keyword {{ trigram: {trigram:?}, before: {before}, text: {text}, after: {after}, kind: {index} }}"
            );
            keywords.push(((bit % format::BUCKET_COUNT, usize::MAX - parts[1].len()), entry));
        }
        for name in &rule.names {
            names.push((usize::MAX - name.len(), format!("Name {{ text: {}, kind: {index} }}", blob.add(name))));
        }
    }
    // Longest first, so that the most specific rule wins.
    keywords.sort_by_key(|(order, _)| *order);
    names.sort_by_key(|(order, _)| *order);

    let mut code =
        format!("const BLOB: &str = {:?};\nstatic TRIGRAMS: [u8; {}] = {trigrams:?};\n", blob.0, trigrams.len());
    let start_of = |bucket| keywords.partition_point(|((own, _), _)| *own < bucket);
    let buckets = Vec::from_iter((0..=format::BUCKET_COUNT).map(start_of));
    writeln!(code, "static BUCKETS: [u16; {}] = {buckets:?};", buckets.len())?;
    let keywords = keywords.into_iter().map(|(_, entry)| entry).collect();
    let names = names.into_iter().map(|(_, entry)| entry).collect();
    for (table, item, entries) in
        [("KINDS", "Kind", kinds), ("KEYWORDS", "Keyword", keywords), ("NAMES", "Name", names)]
    {
        writeln!(code, "static {table}: [{item}; {}] = [\n{}\n];", entries.len(), entries.join(",\n"))?;
    }
    Ok(code)
}
