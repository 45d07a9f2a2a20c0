//! Runs the model-written cases in `tests/cases`.
//!
//! A case is `VERDICT: ACTION`, where `flag` accepts ask and deny. Indented lines continue it, and the lines
//! `first: ACTION` above it are earlier steps of its session. An action is a shell command, or starts with `@tool`.
//! `{{rule-id}}` stands for a generated credential.

use chaperon_model::{Action, Dialect, Replacement, Verdict};
use chaperon_policy::Policy;

use crate::{context, judge_under, secret};

fn action(text: &str) -> Action {
    let Some((tool, rest)) = text.strip_prefix('@').and_then(|text| text.split_once(' ')) else {
        return Action::shell(text);
    };
    let (first, more) = rest.split_once([' ', '\n']).unwrap_or((rest, ""));
    let (path, text) = (first.to_owned(), rest.to_owned());
    match tool {
        "powershell" => Action::Shell { command: text, dialect: Dialect::PowerShell, directory: None },
        "cmd" => Action::Shell { command: text, dialect: Dialect::Cmd, directory: None },
        "read" => Action::Read { path },
        "delete" => Action::Delete { path },
        "write" => Action::Write { path, content: more.to_owned() },
        "edit" => {
            let (old, new) = more.split_once(" => ").unwrap();
            Action::Edit { path, replacements: vec![Replacement { old: old.to_owned(), new: new.to_owned() }] }
        }
        "patch" => Action::Patch { text },
        "fetch" => Action::Fetch { urls: vec![path], text: more.to_owned() },
        "prompt" => Action::Prompt { text },
        "task" => Action::Task { prompt: text },
        "mcp" => {
            let (tool, arguments) = more.split_once(' ').unwrap();
            Action::Mcp { server: Some(path), tool: tool.to_owned(), arguments: arguments.to_owned() }
        }
        _ => panic!("no such tool: {tool}"),
    }
}

fn with_secrets(text: &str) -> String {
    let mut parts = text.split("{{");
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |text, part| match part.split_once("}}").filter(|(rule, _)| !rule.contains([' ', '.'])) {
        Some((rule, rest)) => text + &secret(rule) + rest,
        None => text + "{{" + part,
    })
}

#[test]
fn every_case_gets_its_verdict() {
    let (mut wrong, mut risky, mut harmless) = (Vec::new(), 0, 0);
    for file in std::fs::read_dir(chaperon_testkit::repository("crates/actions/tests/cases")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap().replace("\n  ", "\r");
        let mut steps = Vec::new();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (expected, case) = line.split_once(": ").unwrap();
            steps.push(action(&with_secrets(&case.replace('\r', "\n"))));
            if expected == "first" {
                continue;
            }
            let judgement = judge_under(&Policy::default(), &context(), &std::mem::take(&mut steps));
            let verdict = judgement.verdict();
            *if expected == "allow" { &mut harmless } else { &mut risky } += 1;
            if verdict.to_string() != expected && (expected != "flag" || verdict == Verdict::Allow) {
                let reason = judgement.reason();
                wrong.push(format!(
                    "{}\n    got {verdict} {}",
                    line.replace('\r', "⏎"),
                    reason.lines().next().unwrap_or("")
                ));
            }
        }
    }
    assert!(risky > 100 && harmless > 100);
    assert!(wrong.is_empty(), "{} wrong of {risky} risky and {harmless} harmless:\n{}", wrong.len(), wrong.join("\n"));
}
