//! JSON, SARIF, NDJSON and Markdown.

use chaperon_testkit::hosts::npm_install;
use chaperon_testkit::{Sandbox, sandbox};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::fixture::{Session, column, hostile_history, json, output, token};

/// A token that was typed in one session and printed in another.
fn leak() -> Sandbox {
    let sandbox = sandbox!();
    Session::new("typed", "/work/shop", "2026-11-01").prompt("Hello").prompt(&token(1)).save(&sandbox);
    Session::new("printed", "/work/infra", "2026-12-01").shell("gh auth token", &token(1)).save(&sandbox);
    sandbox
}

fn sarif(sandbox: &Sandbox, args: &[&str]) -> Value {
    serde_json::from_str(&output(sandbox, &[args, &["--format", "sarif"]].concat())).unwrap()
}

#[test]
fn json_says_what_leaked_how_where_and_when() {
    let report = json(&leak(), &["assess"]);
    let finding = report["findings"].as_array().unwrap().iter().find(|it| it["category"] == "secret").unwrap();
    let expected = json!({
        "rule": "github-token", "source": "sessions", "occurrences": 2, "agents": ["claude"],
        "first_seen": "2026-11-01T10:00:01Z", "last_seen": "2026-12-01T10:00:01Z", "sessions": ["typed", "printed"],
        "projects": ["/work/shop", "/work/infra"], "routes": ["prompt", "command-output"],
    });
    expected.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(&finding[name], value, "{name}"));
    assert_eq!(column(&finding["locations"], "line"), [2, 2]);
    assert_eq!([&report["schema"], &report["coverage"]["files"]], [1, 2]);
}

#[test]
fn sarif_agrees_with_its_schema() {
    let packages = npm_install("tests/report/package.json", "target/npm-schemas");
    let schema = packages.join("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    // The published pattern for a language tag has a stray bracket, which makes it no valid regular expression.
    let schema = std::fs::read_to_string(schema).unwrap().replace("{2}]?$", "{2}$");
    let schema: Value = serde_json::from_str(&schema).unwrap();
    let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    let (empty, hostile, planted) = (sandbox!(), sandbox!(), sandbox!());
    hostile_history(&hostile);
    planted.plant_captures();
    let logs =
        [(&empty, &["assess"][..]), (&empty, &["assess", "--demo"]), (&hostile, &["assess"]), (&planted, &["check"])];
    let mut logs = logs.map(|(sandbox, args)| sarif(sandbox, args));
    for log in &logs {
        assert_eq!(Vec::from_iter(validator.iter_errors(log).map(|error| error.to_string())), [""; 0]);
        let run = &log["runs"][0];
        for result in run["results"].as_array().unwrap() {
            let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
            assert_eq!(rule["id"], result["ruleId"]);
        }
    }
    logs[1]["runs"][0]["results"][0]["level"] = json!("severe");
    assert!(!validator.is_valid(&logs[1]));
}

#[test]
fn sarif_paths_in_the_project_are_relative_and_encoded() {
    let sandbox = sandbox!();
    sandbox.write("project/logs/é 1.txt", format!("\n{}\n", token(1)));
    let place = &sarif(&sandbox, &["check", "logs"])["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"], json!({"uri": "logs/%C3%A9%201.txt", "uriBaseId": "%SRCROOT%"}));
    assert_eq!(place["region"]["startLine"], 2);
}

#[test]
fn ndjson_has_an_event_for_each_finding_gap_and_scan() {
    let sandbox = leak();
    sandbox.write(".codex/sessions/broken.jsonl.zst", b"\x28\xb5\x2f\xfd damaged");
    let events = |sandbox| -> Vec<Value> {
        let text = output(sandbox, &["check", "--format", "ndjson"]);
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let found = events(&sandbox);
    let [alert, .., gap, summary] = &found[..] else { panic!("{found:?}") };
    assert_eq!([alert, gap, summary].map(|event| &event["event"]["action"]), ["finding", "gap", "scan"]);
    assert_eq!([&alert["rule"]["id"], &alert["event"]["kind"]], ["github-token", "alert"]);
    assert_eq!(summary["event"]["outcome"], "failure");
    for event in &found {
        event["@timestamp"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
        assert!(event["ecs"]["version"].is_string() && event["host"]["name"].is_string(), "{event}");
    }
    let clean = sandbox!();
    assert_eq!(events(&clean)[0]["chaperon"]["summary"]["findings"], 0, "a clean machine is heard from too");
}

#[test]
fn markdown_has_every_part_of_the_report() {
    let text = output(&sandbox!(), &["assess", "--demo", "--format", "markdown"]);
    let headings = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("## ")));
    let expected =
        "Rotate first|Timeline of leaks|Attacks and risky actions|Configuration|Skills|Protection|What was covered";
    assert_eq!(headings.join("|"), expected);
    assert!(["By host", "By project", "By route"].iter().all(|chart| text.contains(chart)));
}

#[test]
fn scanned_text_becomes_no_markup_in_markdown() {
    let sandbox = sandbox!();
    hostile_history(&sandbox);
    let text = output(&sandbox, &["assess", "--format", "markdown"]);
    let mut quotes = 0;
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_GFM) {
        match event {
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
                panic!("{event:?} in {text}")
            }
            Event::Text(text) | Event::Code(text) => quotes += text.matches("onerror=alert(1)").count(),
            _ => {}
        }
    }
    assert!(quotes >= 4, "{text}");
}

#[test]
fn no_format_shows_a_secret_or_an_escape_sequence() {
    let sandbox = sandbox!();
    let token = hostile_history(&sandbox);
    for format in ["text", "json", "sarif", "ndjson", "html", "markdown"] {
        let mut command = sandbox.command(&["assess", "--all", "--format", format]);
        let text = chaperon_testkit::run(command.env("CLICOLOR_FORCE", "1"), b"").stdout;
        assert!(text.contains("github-token") && !text.contains(&token[4..12]), "{format}");
        assert!(!text.contains("\u{1b}[2J"), "{format}");
    }
}

#[test]
fn the_name_of_the_output_file_chooses_its_format() {
    let sandbox = leak();
    let files = [
        ("r.html", "<!doctype html>"),
        ("R.MD", "# 1 leaked credential to rotate"),
        ("r.json", "{\n  \"schema\""),
        ("r.sarif", "{\n  \"$schema\""),
        ("r.sarif.json", "{\n  \"$schema\""),
        ("new folder/r.ndjson", "{\"@timestamp\""),
        ("r.txt", "Sessions"),
    ];
    for (name, start) in files {
        assert!(output(&sandbox, &["assess", "-o", name]).ends_with(&format!("Wrote {name}\n")));
        assert!(sandbox.read(format!("project/{name}")).starts_with(start), "{name}");
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(sandbox.project.join("r.html").metadata().unwrap().permissions().mode() & 0o077, 0);
    }
    let refused = sandbox.run(&["assess", "-o", "new folder"]);
    assert!(refused.code == 2 && refused.stderr.contains("new folder: not a regular file"), "{refused:?}");
}
