//! What is masked in a file, and what stays.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chaperon_testkit::sandbox;

use crate::*;

#[test]
fn the_captured_stores_lose_every_copy_and_nothing_else() {
    let sandbox = sandbox!();
    let canaries = sandbox.plant_captures();
    let before = stores(&sandbox);
    let outcome = scrub(&sandbox, &["--include-rewind"]);
    assert_eq!(outcome.code, 0, "{outcome:?}");
    assert!(outcome.stdout.contains("no substitute for rotating"));
    assert_eq!(secret_findings(&sandbox), [Value::Null; 0]);
    for canary in &canaries {
        assert_eq!(holders(&sandbox, &canary.secret), NO_FILES, "{}", canary.word);
        assert!(!outcome.stdout.contains(&canary.secret[4..20]));
    }
    let after = stores(&sandbox);
    assert!(before.iter().map(|file| &file.0).eq(after.iter().map(|file| &file.0)));
    for ((path, old), (_, new)) in before.iter().zip(&after) {
        assert_eq!(path.metadata().unwrap().modified().unwrap(), long_ago(), "{}", path.display());
        let decode = |bytes: &[u8]| String::from_utf8(zstd::decode_all(bytes).unwrap_or_else(|_| bytes.to_owned()));
        if !old.starts_with(b"SQLite") {
            let swap = |text: String, secret: &String| text.replace(secret, &mask_of(secret));
            let expected = canaries.iter().map(|canary| &canary.secret).fold(decode(old).unwrap(), swap);
            assert!(decode(new).unwrap() == expected, "{}", path.display());
        }
    }
    assert!(scrub(&sandbox, &[]).stdout.contains("There is no credential to mask."));
}

#[test]
fn a_password_is_masked_in_every_encoding_even_where_nothing_names_it() {
    let (sandbox, password) = (sandbox!(), password(1));
    let copies = |value: &str| {
        let hex: String = value.bytes().map(|byte| format!("{byte:02x}")).collect();
        let nested = json!({ "output": json!({ "text": format!("one\n{value}\n") }).to_string() });
        format!("try {value} or {} or {hex} or {nested}", STANDARD.encode(format!("log in as app with {value}\n")))
    };
    transcript(&sandbox, SESSION, &format!("DB_PASSWORD={password}"));
    let other = transcript(&sandbox, OTHER_SESSION, &copies(&password));
    assert_eq!(scrub(&sandbox, &["--format", "json"]).json()["findings"][0]["occurrences"], 5);
    assert_eq!(text(&other), record(OTHER_SESSION, "/app", &copies(&mask_of(&password))));
}

#[test]
fn a_short_password_is_masked_in_its_own_base64() {
    let (sandbox, password) = (sandbox!(), &password(2)[10..]);
    let encoded = STANDARD.encode(password);
    let path = transcript(&sandbox, SESSION, &format!("DB_PASSWORD={password}\n{encoded}\n"));
    scrub(&sandbox, &[]);
    assert!(!text(&path).contains(password) && !text(&path).contains(&encoded));
}

#[test]
fn a_private_key_loses_its_lines_and_keeps_their_numbers() {
    let (sandbox, key) = (sandbox!(), samples::generate("private-key", &mut Rng::with_seed(1)));
    let numbered = |mask: fn(&str) -> String| -> String {
        let lines = key.lines().map(|line| if line.starts_with('-') { line.to_owned() } else { mask(line) });
        lines.zip(1..).map(|(line, number)| format!("{number:>6}→{line}\n")).collect()
    };
    let path = transcript(&sandbox, SESSION, &numbered(str::to_owned));
    scrub(&sandbox, &[]);
    assert_eq!(text(&path), record(SESSION, "/app", &numbered(mask_of)));
}

#[test]
fn a_value_that_is_also_the_id_of_a_session_stays_that() {
    let sandbox = sandbox!();
    let path = transcript(&sandbox, SESSION, &format!("SESSION_TOKEN={SESSION}"));
    scrub(&sandbox, &[]);
    assert_eq!(text(&path), record(SESSION, "/app", &format!("SESSION_TOKEN={}", mask_of(SESSION))));
}

#[test]
fn every_container_and_line_ending_is_kept() {
    let utf16 = |text: &str, to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
    };
    type Form<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [Form<'_>; 5] = [
        &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        &|text| utf16(text, u16::to_le_bytes),
        &|text| utf16(text, u16::to_be_bytes),
        &|text| [b"\xff\0 damaged\n", text.as_bytes(), b"{\"cut\":\"of"].concat(),
        &|text| text.trim_end().into(),
    ];
    let lines = |secret: &str| record(SESSION, "/app", &format!("é 漢 🔑 {secret} é")).repeat(2);
    let name = format!(".claude/projects/-my äpp/{SESSION}.jsonl");
    for form in forms {
        let sandbox = sandbox!();
        let path = sandbox.write(&name, form(&lines(&token(1))));
        assert_eq!(scrub(&sandbox, &[]).code, 0);
        assert!(fs::read(path).unwrap() == form(&lines(&mask_of(&token(1)))));
    }

    let (sandbox, mut encoder) = (sandbox!(), flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    encoder.write_all(lines(&token(1)).as_bytes()).unwrap();
    let (path, mut after) = (sandbox.write(name + ".gz", encoder.finish().unwrap()), String::new());
    scrub(&sandbox, &[]);
    flate2::read::GzDecoder::new(File::open(path).unwrap()).read_to_string(&mut after).unwrap();
    assert_eq!(after, lines(&mask_of(&token(1))));
}

#[test]
fn a_long_json_value_is_masked_across_the_pieces_that_it_is_read_in() {
    let (sandbox, token) = (sandbox!(), token(1));
    let messages = vec![serde_json::json!({"content": token.clone() + &" ".repeat(100_000)}); 45];
    let chat = format!("{{\"title\": \"{token}\",\n\"messages\": {:#}}}", serde_json::json!(messages));
    let path = sandbox.write(".gemini/tmp/p/chats/session.json", &chat);
    assert_eq!(scrub(&sandbox, &[]).code, 0);
    assert!(text(&path) == chat.replace(&token, &mask_of(&token)));
}

#[test]
fn a_long_file_is_masked_across_the_blocks_that_it_is_read_in() {
    let sandbox = sandbox!();
    let output =
        |secret: &str| (0..1500).map(|line| format!("{} {secret}\n", "-".repeat(line % 900))).collect::<String>();
    let saved = sandbox.write(format!(".claude/projects/-app/{SESSION}/tool-results/a.txt"), output(&token(1)));
    let records = |secret: &str| output(secret).lines().map(|line| record(SESSION, "/app", line)).collect::<String>();
    let lines = sandbox.write(format!(".claude/projects/-app/{SESSION}.jsonl"), records(&token(1)));
    assert_eq!(scrub(&sandbox, &["--format", "json"]).json()["findings"][0]["occurrences"], 3000);
    assert!(text(&saved) == output(&mask_of(&token(1))) && text(&lines) == records(&mask_of(&token(1))));
}

#[test]
fn mode_and_links_are_kept() {
    let sandbox = sandbox!();
    let real = sandbox.write("moved/session.jsonl", record(SESSION, "/app", &token(1)));
    fs::set_permissions(&real, Permissions::from_mode(0o440)).unwrap();
    let links = [SESSION, OTHER_SESSION].map(|session| transcript(&sandbox, session, ""));
    links.iter().for_each(|link| fs::remove_file(link).and_then(|()| symlink(&real, link)).unwrap());
    assert_eq!(statuses(&scrub(&sandbox, &["--format", "json"])), ["scrubbed"]);
    assert!(links.iter().all(|link| link.is_symlink()) && holders(&sandbox, &token(1)).is_empty());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o440);
}

#[test]
fn a_damaged_archive_is_left_as_it_is() {
    let sandbox = sandbox!();
    let frame = zstd::encode_all(record(SESSION, "/app", &token(1)).as_bytes(), 3).unwrap();
    sandbox.write(".codex/sessions/rollout.jsonl.zst", [&frame[..], &frame[..20]].concat());
    let before = stores(&sandbox);
    let outcome = scrub(&sandbox, &[]);
    assert!(outcome.code == 2 && outcome.stdout.contains("Not masked: ~/.codex/sessions/rollout"), "{outcome:?}");
    assert!(stores(&sandbox) == before);
}
