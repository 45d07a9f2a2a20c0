//! The manual's examples run, and its links lead somewhere.

use std::fs;
use std::path::PathBuf;

use chaperon_testkit::{assert_generated, repository, sandbox};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

fn pages() -> Vec<(PathBuf, String)> {
    let files = ["", "docs"].into_iter().flat_map(|folder| fs::read_dir(repository(folder)).unwrap());
    let paths = files.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let events: Vec<_> = pulldown_cmark::TextMergeStream::new(Parser::new(page)).collect();
    let block = |pair: &[Event<'_>]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), Event::Text(text)] if **info == *language => {
            Some(text.to_string())
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

#[test]
fn every_console_example_runs() {
    let (mut count, mut failures) = (0, Vec::new());
    for (path, page) in pages() {
        let sandbox = sandbox!();
        sandbox.plant_captures();
        let search_path = format!("{}:{}", sandbox.binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
        for line in blocks(&page, "console").concat().lines().filter_map(|line| line.strip_prefix("$ ")) {
            let mut shell = sandbox.program("bash");
            let outcome =
                chaperon_testkit::run(shell.args(["-o", "pipefail", "-c", line]).env("PATH", &search_path), b"");
            failures.extend((outcome.code > 1).then(|| format!("{}: {line}: {}", path.display(), outcome.stderr)));
            count += 1;
        }
    }
    assert!(failures.is_empty() && count > 5, "{count} examples: {failures:#?}");
}

#[test]
fn every_policy_example_is_valid() {
    let sandbox = sandbox!();
    let examples: Vec<_> = pages().iter().flat_map(|(_, page)| blocks(page, "toml")).collect();
    assert!(examples.len() > 3);
    for example in examples {
        sandbox.write("project/example.toml", &example);
        let outcome = sandbox.run(&["policy", "check", "example.toml"]);
        assert_eq!(outcome.code, 0, "{example}{outcome:?}");
    }
}

#[test]
fn every_link_leads_to_a_file() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        for event in Parser::new(&page) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && let Some(file) = dest_url.split('#').next().filter(|file| !file.contains(':'))
                && !path.with_file_name(file).exists()
            {
                broken.push(format!("{}: {dest_url}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_rule_reference_is_current() {
    assert_generated("docs/rules.md", &sandbox!().run(&["rules", "--format", "markdown"]).stdout);
}
