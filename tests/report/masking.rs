//! Recall shows no secret, gives none away by matching, and lets no text act.

use chaperon_testkit::{Sandbox, sandbox};
use serde_json::json;

use crate::fixture::{Session, column, hostile_history, json, output, password, token};

const CACHE: &str = ".local/state/chaperon/recall-cache-v1.json";

/// What every recall command prints in every format.
fn everything(sandbox: &Sandbox) -> String {
    let listed = json(sandbox, &["sessions"]);
    let mut commands = vec![vec!["search", "--regex", ".", "--limit", "0", "-C", "9"]];
    commands.extend(column(&listed["sessions"], "id").iter().map(|id| vec!["show", "--full", id.as_str().unwrap()]));
    let tables = [&["sessions"][..], &["stats", "--by", "tool"], &["stats", "--by", "project"]];
    let messages = commands.iter().flat_map(|command| [(&command[..], "text"), (command, "json")]);
    let runs = messages.chain(tables.iter().flat_map(|table| ["text", "json", "csv"].map(|format| (*table, format))));
    runs.map(|(command, format)| output(sandbox, &[command, &["--format", format]].concat())).collect()
}

#[test]
fn no_token_in_the_real_hosts_stores_is_shown_or_found() {
    let sandbox = sandbox!();
    let canaries = sandbox.plant_captures();
    let shown = everything(&sandbox);
    assert!(shown.contains("Note: [REDACTED:github-token]"));
    for canary in canaries {
        assert!(!shown.contains(&canary.secret[4..16]), "{}", canary.word);
        assert_eq!(sandbox.run(&["search", &canary.secret[..12]]).code, 1, "{}", canary.word);
    }
}

#[test]
fn a_password_that_any_session_gives_away_is_masked_in_all() {
    let (sandbox, password) = (sandbox!(), password(2));
    let bare = Session::new("bare", "/w/a", "2026-12-01").prompt(&format!("Log in with {password} please"));
    bare.save(&sandbox);
    assert!(output(&sandbox, &["show", "bare"]).contains(&password), "nothing tells it from a word yet");

    let telling = Session::new("telling", "/w/b", "2026-01-01");
    let filler = "x ".repeat(200_000);
    telling.shell("cat big", &filler).shell("env", &format!("DB_PASSWORD={password}")).save(&sandbox);
    // The first run notes where the password is, and the others rely on that.
    for filter in [&["--session", "bare"][..], &["--since", "2026-06-01"], &["--project", "a"]] {
        let title = &json(&sandbox, &[&["sessions"], filter].concat())["sessions"][0]["title"];
        assert!(title.as_str().unwrap().starts_with("Log in with [REDACTED:"), "{title}");
    }
    assert!(!everything(&sandbox).contains(&password[..8]));
    assert_eq!(sandbox.run(&["search", &password[..5]]).code, 1);
    assert!(!sandbox.read(CACHE).contains(&password[..8]));
}

#[test]
fn the_cache_hides_no_change_of_file_or_rule() {
    let (sandbox, [first, second]) = (sandbox!(), [3, 4].map(password));
    Session::new("bare", "/w", "2026-12-01").prompt(&format!("Try {first} or {second}")).save(&sandbox);
    let other = Session::new("other", "/w", "2026-12-01").prompt(&format!("The door opens to {second}"));
    other.save(&sandbox);
    let visible = || [&first, &second].map(|value| output(&sandbox, &["show", "bare"]).contains(value));
    assert_eq!(visible(), [true, true]);

    other.shell("env", &format!("DB_PASSWORD={first}")).save(&sandbox);
    assert_eq!(visible(), [false, true]);
    sandbox.write(".config/chaperon/policy.toml", "[[secrets]]\nid = 'door'\npattern = 'opens to (\\w+)'\n");
    assert_eq!(visible(), [false, false]);
    sandbox.write(CACHE, "{damaged");
    assert_eq!(visible(), [false, false]);
}

#[test]
fn a_secret_that_only_its_key_gives_away_is_masked() {
    let (sandbox, [input, result]) = (sandbox!(), [5, 6].map(password));
    Session::new("s", "/w", "2026-12-01")
        .call("mcp__db__connect", json!({"options": {"password": input}}), json!({"client_secret": result}))
        .save(&sandbox);
    let shown = everything(&sandbox);
    assert!(!shown.contains(&input) && !shown.contains(&result), "{shown}");
}

#[test]
fn no_query_tells_two_secrets_apart() {
    let tokens = [token(7), token(8)];
    let sandboxes = [0, 1].map(|index| {
        let (sandbox, token, password) = (sandbox!(), &tokens[index], password(index as u64));
        Session::new("s", "/w", "2026-12-01")
            .prompt(&format!("use {token} now"))
            .prompt(&format!("or {password} then"))
            .shell("env", &format!("DB_PASSWORD={password}"))
            .save(&sandbox);
        sandbox
    });
    let (start, guess) = (&tokens[0][..7], &password(0)[..3]);
    let queries = [
        start.to_owned(),
        format!("github-token|{start}"),
        format!("REDACTED|{start}"),
        format!(r"use ({start}|\[)"),
        format!(r"(or {guess}|redacted:)"),
        format!(r"or ({guess}|\[)"),
        r"^use .{40} now".to_owned(),
    ];
    for query in queries {
        let [right, wrong] = sandboxes.each_ref().map(|sandbox| output(sandbox, &["search", "--regex", &query]));
        assert_eq!(right, wrong, "{query}");
    }
    assert_eq!(json(&sandboxes[0], &["search", "REDACTED"])["total"], 3);
}

#[test]
fn text_acts_in_neither_a_terminal_nor_a_spreadsheet() {
    let sandbox = sandbox!();
    hostile_history(&sandbox);
    let commands: [&[&str]; 5] =
        [&["sessions"], &["show", "=1"], &["search", "onerror"], &["stats"], &["stats", "--by", "project"]];
    for args in commands {
        // Without this, escape sequences would be stripped whoever wrote them.
        let outcome = chaperon_testkit::run(sandbox.command(args).env("CLICOLOR_FORCE", "1"), b"");
        let all = outcome.stdout + &outcome.stderr;
        assert!(all.contains(r"\u{1b}[2J") && !all.contains("\u{1b}[2J") && !all.contains('\u{202e}'), "{all}");
    }
    for args in [&["sessions", "--format", "csv"][..], &["stats", "--by", "tool", "--format", "csv"]] {
        let text = output(&sandbox, args);
        let rows = Vec::from_iter(csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap));
        let cells = || rows.iter().flatten();
        assert!(cells().any(|cell| cell.starts_with("'=1+1")) && !cells().any(|cell| cell.starts_with('=')), "{text}");
    }
}
