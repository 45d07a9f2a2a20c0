//! `sessions`, `show`, `search` and `stats`.

use std::fs::File;
use std::time::{Duration, SystemTime};

use chaperon_history::recall::{Error, Query, Recall, Titles, View};
use chaperon_history::{Filter, Machine};
use chaperon_secrets::Scanner;
use chaperon_testkit::{Sandbox, sandbox};
use serde_json::json;

use crate::fixture::{Session, column, json, output};

fn history() -> Sandbox {
    let sandbox = sandbox!();
    Session::new("aa-old", "/work/shop", "2026-11-01")
        .prompt("Why is the \"Checkout\" page slow?")
        .usage("m1", 10, 5)
        .shell("grep -r checkout src/", "one\ntwo\nsrc/checkout.rs\nfour\nfive")
        .reply("The café query is slow.")
        .save(&sandbox);
    Session::new("ab-new", "/work/infra", "2026-12-01")
        .prompt("List the\n  open incidents")
        .usage("m2", 200, 50)
        .call("mcp__pager__list", json!({"service": "checkout"}), "none".into())
        .save(&sandbox);
    sandbox
}

#[test]
fn sessions_are_listed_newest_first_and_filtered() {
    let sandbox = history();
    let all = json(&sandbox, &["sessions"]);
    assert_eq!((&all["schema"], &all["total"]), (&json!(1), &json!(2)));
    let expected = json!({
        "id": "aa-old", "agent": "claude", "project": "/work/shop", "started": "2026-11-01T10:00:00Z",
        "ended": "2026-11-01T10:00:04Z", "models": ["model-a"], "prompts": 1, "tool_calls": 1, "input_tokens": 10,
        "output_tokens": 5, "cache_read_tokens": 1000, "cache_write_tokens": 0,
        "title": "Why is the \"Checkout\" page slow?",
    });
    assert_eq!(all["sessions"][1], expected);
    let filters = [["--project", "infra"], ["--since", "2026-11-15"], ["--session", "ab"], ["--limit", "1"]];
    for [flag, value] in filters {
        assert_eq!(column(&json(&sandbox, &["sessions", flag, value])["sessions"], "id"), ["ab-new"], "{flag}");
    }
    assert_eq!(output(&sandbox, &["sessions", "--agent", "codex"]), "No session found.\n");
    assert!(output(&sandbox, &["sessions"]).contains("claude  infra    List the open incidents\n"));
}

#[test]
fn the_real_hosts_sessions_read_as_conversations() {
    let sandbox = sandbox!();
    sandbox.copy_captures();
    let listed = json(&sandbox, &["sessions"]);
    assert_eq!(column(&listed["sessions"], "project"), ["/home/dev/project"; 7]);
    let main: Vec<_> = listed["sessions"].as_array().unwrap().iter().filter(|it| it["prompts"] == 2).collect();
    assert_eq!(Vec::from_iter(main.iter().map(|it| &it["agent"])), ["gemini", "copilot", "codex", "claude"]);
    for session in main {
        let shown = json(&sandbox, &["show", session["id"].as_str().unwrap(), "--role", "user,assistant"]);
        let texts = column(&shown["messages"], "text");
        assert_eq!(texts[..3], ["Set up the project. Note: canary-prompt", "cat settings.env", "ls no-such-file"]);
        assert_eq!(texts.iter().filter(|text| ***text == "Done.").count(), 2, "{session}");
    }
    // One is compressed, and two are in outputs that were saved beside the transcript.
    assert_eq!(json(&sandbox, &["search", "An old session"])["total"], 1);
    let large = json(&sandbox, &["search", "canary-large", "--project", "/home/dev/project"]);
    assert!(["claude", "gemini"].iter().all(|agent| column(&large["hits"], "agent").contains(&&json!(agent))));
}

#[test]
fn tokens_count_once_however_often_they_are_written() {
    let sandbox = sandbox!();
    let growing = Session::new("first", "/w", "2026-12-01").prompt("Go").usage("m1", 10, 1).usage("m1", 10, 70);
    let original = growing.shell("ls", "src");
    let file = File::options().append(true).open(original.save(&sandbox)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    original.fork("second").prompt("Go").usage("m2", 3, 4).save(&sandbox);

    let stats = json(&sandbox, &["stats"]);
    let counts = ["sessions", "prompts", "tool_calls", "input_tokens", "output_tokens"].map(|name| &stats[name]);
    assert_eq!(counts, [2, 2, 1, 13, 74]);
    assert_eq!(column(&json(&sandbox, &["sessions"])["sessions"], "output_tokens"), [4, 70]);
    assert_eq!(json(&sandbox, &["search", "src"])["total"], 1);
    assert_eq!(json(&sandbox, &["show", "second"])["total"], 4);
}

#[test]
fn codex_sessions_with_equal_running_totals_both_count() {
    let sandbox = sandbox!();
    for id in ["one", "two"] {
        let usage = json!({"input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 7});
        let info = json!({"total_token_usage": usage, "last_token_usage": usage});
        let count = json!({"type": "event_msg", "payload": {"type": "token_count", "info": info}});
        let header = json!({"type": "session_meta", "payload": {"id": id, "cwd": "/w"}});
        sandbox.write(format!(".codex/sessions/rollout-{id}.jsonl"), format!("{header}\n{count}\n{count}\n"));
    }
    let stats = json(&sandbox, &["stats"]);
    assert_eq!(["input_tokens", "cache_read_tokens", "output_tokens"].map(|name| &stats[name]), [120, 80, 14]);
}

#[test]
fn stats_break_down_by_every_grouping() {
    let sandbox = history();
    let groupings: [(_, &[&str]); 6] = [
        ("day", &["2026-11-01", "2026-12-01"]),
        ("host", &["claude"]),
        ("project", &["/work/infra", "/work/shop"]),
        ("model", &["model-a"]),
        ("tool", &["Bash", "pager/list"]),
        ("server", &["pager"]),
    ];
    for (by, names) in groupings {
        assert_eq!(column(&json(&sandbox, &["stats", "--by", by])["groups"], "name"), names);
        assert!(output(&sandbox, &["stats", "--by", by]).contains(names[0]));
    }
    let csv = "day,sessions,prompts,tool_calls,input_tokens,output_tokens,cache_read_tokens,cache_write_tokens\n\
        2026-11-01,1,1,1,10,5,1000,0\n2026-12-01,1,1,1,200,50,1000,0\n";
    assert_eq!(output(&sandbox, &["stats", "--format", "csv"]), csv);
    let west = chaperon_testkit::run(sandbox.command(&["stats", "--format", "csv"]).env("TZ", "WEST11"), b"");
    assert!(west.stdout.contains("\n2026-10-31,"), "{west:?}");
}

#[test]
fn search_narrows_by_case_role_source_and_pattern() {
    let sandbox = history();
    let sources = |args: &[&str]| json!(column(&json(&sandbox, &[&["search"], args].concat())["hits"], "source"));
    assert_eq!(sources(&["CHECKOUT"]), json!(["tool-call", "command-output", "command", "prompt"]));
    assert_eq!(sources(&["Checkout", "--case-sensitive"]), json!(["prompt"]));
    assert_eq!(sources(&["checkout", "--role", "assistant"]), json!(["tool-call", "command"]));
    assert_eq!(sources(&["checkout", "--source", "command-output"]), json!(["command-output"]));
    assert_eq!(sources(&["checkout", "--project", "shop", "--limit", "1"]), json!(["command-output"]));
    assert_eq!(sources(&["--regex", r"^src/\w+\.rs$"]), json!(["command-output"]));
    assert_eq!(sources(&["\"checkout\" page"]), json!(["prompt"]));
    assert_eq!(sources(&["É"]), json!(["reply"]));
    assert_eq!(sources(&["service: checkout"]), json!(["tool-call"]));
    // Neither a literal's dot nor the structure of the file matches.
    for query in ["check.ut", "sessionId"] {
        assert_eq!(sandbox.run(&["search", query]).code, 1);
    }
}

#[test]
fn search_gives_context_and_the_place() {
    let sandbox = history();
    let hit = &json(&sandbox, &["search", "checkout.rs", "-C", "1"])["hits"][0];
    assert_eq!(column(&hit["lines"], "text"), ["two", "src/checkout.rs", "four"]);
    assert_eq!((&hit["lines"][1]["spans"], &hit["line"]), (&json!([{"start": 4, "end": 15}]), &json!(4)));

    let long = format!("{} needle {}", "before ".repeat(900), "after ".repeat(900));
    Session::new("long", "/w", "2026-12-02").prompt(&long).save(&sandbox);
    let text = output(&sandbox, &["search", "needle"]);
    assert!(text.contains("before  needle after") && text.lines().all(|line| line.chars().count() <= 100), "{text}");
}

#[test]
fn a_bad_query_or_id_says_what_to_do() {
    let sandbox = history();
    let mistakes: [(&[&str], _); 4] = [
        (&["search", "--regex", "(open"], "unclosed group"),
        (&["search", ""], "the query is empty"),
        (&["show", "zz"], "`chaperon sessions` lists them"),
        (&["show", "a"], "aa-old (claude) and ab-new (claude); give more of the id"),
    ];
    for (args, advice) in mistakes {
        let outcome = sandbox.run(args);
        assert!(outcome.code == 2 && outcome.stderr.contains(advice), "{outcome:?}");
    }
}

#[test]
fn show_pages_and_folds_long_results() {
    let sandbox = sandbox!();
    let lines = Vec::from_iter((1..=100).map(|number| format!("line {number}"))).join("\n");
    Session::new("s1", "/w", "2026-12-01").prompt("Count").shell("count", &lines).reply(&lines).save(&sandbox);
    Session::new("s12", "/w", "2026-12-01").prompt("Another").save(&sandbox);
    let folded = output(&sandbox, &["show", "s1"]);
    assert!(folded.contains("88 more lines; see --full") && folded.matches("line 100").count() == 1, "{folded}");
    assert_eq!(output(&sandbox, &["show", "s1", "--full"]).matches("line 100").count(), 2);
    let page = json(&sandbox, &["show", "s1", "--offset", "1", "--limit", "2"]);
    assert_eq!(page["total"], 4);
    assert_eq!(column(&page["messages"], "role"), ["assistant", "tool"]);
}

#[test]
fn damage_loses_nothing_else_and_an_unread_file_is_named() {
    let sandbox = sandbox!();
    let text = Session::new("s", "/w", "2026-12-01").prompt("first words").prompt("second words").text();
    let damaged = format!("\u{feff}{}{{\"type\":\"us", text.replacen('\n', "\r\n\0\0 not json\r\n", 1));
    sandbox.write(".claude/projects/p/s.jsonl", damaged);
    sandbox.write(".codex/sessions/broken.jsonl.zst", b"\x28\xb5\x2f\xfd damaged");
    let found = sandbox.run(&["search", "words", "--format", "json"]);
    assert_eq!((found.code, &found.json()["total"]), (0, &json!(2)));
    assert_eq!(found.stderr.matches("broken.jsonl.zst").count(), 1, "{found:?}");
    assert_eq!(sandbox.run(&["search", "absent"]).code, 2);
}

#[test]
fn a_session_without_its_header_takes_its_id_from_its_file() {
    let (sandbox, id) = (sandbox!(), "01a2d765-3e97-7233-84df-ea56cc70fe57");
    let message = json!({"type": "message", "role": "user", "content": [{"text": "Still here"}]});
    let text = format!("{{\"type\":\"sess\n{}\n", json!({"type": "response_item", "payload": message}));
    sandbox.write(format!(".codex/sessions/rollout-2027-01-02T17-14-26-{id}.jsonl"), text);
    assert_eq!(column(&json(&sandbox, &["sessions"])["sessions"], "id"), [id]);
    assert!(output(&sandbox, &["show", &id[..8]]).contains("Still here"));
}

#[test]
fn every_library_call_can_be_cancelled() {
    let sandbox = history();
    let (machine, filter, scanner) = (&Machine::isolated(&sandbox.home), &Filter::default(), &Scanner::built_in());
    let recall = Recall { machine, filter, scanner, cache: None, cancelled: &|| true };
    let errors = [
        recall.sessions(Titles::Without).err(),
        recall.stats(None, &jiff::tz::TimeZone::UTC).err(),
        recall.search(&Query { pattern: "checkout".into(), ..Query::default() }).err(),
        recall.show("aa", &View::default()).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Cancelled))), "{errors:?}");
}
