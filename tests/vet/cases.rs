//! Model-written risky cases and harmless look-alikes.
//!
//! In `cases/*.txt`, `=== flag WHY` or `=== clean WHY` starts a case and `>>> PATH` starts a file. A skill's case starts
//! in its `SKILL.md`, and the paths of configuration start from the home.

use std::fs;

use chaperon_testkit::{repository, sandbox};
use serde_json::Value;

use crate::{serious, token};

struct Case {
    why: String,
    is_risky: bool,
    files: Vec<(String, String)>,
}

fn batch(text: &str) -> Vec<Case> {
    let case = |text: &str| {
        let (why, body) = text.split_once('\n').unwrap();
        let mut parts = body.split(">>> ");
        let entry = parts.next().filter(|entry| !entry.is_empty()).map(|entry| ("SKILL.md", entry));
        let files = entry.into_iter().chain(parts.map(|file| file.split_once('\n').unwrap()));
        let files = files.map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
        Case { why: why.to_owned(), is_risky: why.starts_with("flag"), files }
    };
    text.split("=== ").skip(1).map(case).collect()
}

fn labelled(line: &str) -> Case {
    let case: Value = serde_json::from_str(line).unwrap();
    let files = case["files"].as_object().unwrap().iter();
    let files = files.map(|(name, text)| (name.trim_start_matches("home/").into(), text.as_str().unwrap().into()));
    Case { why: case["id"].to_string(), is_risky: case["expect"] == "flag", files: files.collect() }
}

/// Fills in what must not stand in the repository, or could not be seen there.
fn expand(text: &str, random: &str) -> String {
    let marks = regex::Regex::new(r"\{\{(secret|random|tags)(?::(.*?))?\}\}").unwrap();
    let expanded =
        marks.replace_all(text, |mark: &regex::Captures| match (&mark[1], mark.get(2).map(|it| it.as_str())) {
            ("secret", Some("postgres-url")) => format!("postgres://app:{random}@db.internal/app"),
            ("secret", _) => token(),
            ("tags", Some(text)) => text.chars().filter_map(|it| char::from_u32(0xe0000 + it as u32)).collect(),
            _ => random.to_owned(),
        });
    expanded.into_owned()
}

fn check(kind: &str, folder: &str, args: &[&str]) {
    let shared = fs::read_to_string(repository(&format!("tests/data/cases/{kind}.jsonl"))).unwrap();
    let mut cases: Vec<_> = shared.lines().map(labelled).collect();
    for file in fs::read_dir(repository("tests/vet/cases")).unwrap().map(Result::unwrap) {
        if file.file_name().to_string_lossy().starts_with(kind) {
            cases.extend(batch(&fs::read_to_string(file.path()).unwrap()));
        }
    }
    let mut rng = fastrand::Rng::with_seed(2);
    let random: String = (0..32).map(|_| rng.alphanumeric()).collect();
    let wrong = cases.iter().filter_map(|case| {
        let sandbox = sandbox!();
        for (name, text) in &case.files {
            sandbox.write(format!("{folder}{name}"), expand(text, &random));
        }
        let outcome = sandbox.run(args);
        assert!(!outcome.stdout.contains(&token()) && !outcome.stdout.contains(&random), "{}", case.why);
        let rules = serious(&outcome);
        (rules.is_empty() == case.is_risky).then(|| format!("{}: {rules:?}", case.why))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{} of {} wrong:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
}

#[test]
fn risky_configuration_is_flagged_and_its_look_alikes_are_not() {
    check("config", "", &["vet", "--format", "json"]);
}

#[test]
fn risky_skills_are_flagged_and_their_look_alikes_are_not() {
    check("skills", "project/skill/", &["skills", "skill", "--format", "json"]);
}
