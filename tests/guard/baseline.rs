//! `chaperon baseline` and `guard accept`.

use chaperon_testkit::{Sandbox, sandbox};
use serde_json::json;

use crate::support::*;

/// The fingerprint of the latest record.
fn fingerprint(sandbox: &Sandbox) -> String {
    sandbox.logged("fingerprint").pop().unwrap()
}

fn accept(sandbox: &Sandbox, fingerprint: &str) -> i32 {
    sandbox.run(&["guard", "accept", fingerprint, "--reason", "a fixture"]).code
}

fn leak(sandbox: &Sandbox, seeds: &[u64]) {
    let record =
        |&seed| json!({ "type": "user", "message": { "role": "user", "content": token(seed) } }).to_string() + "\n";
    sandbox.write(".claude/projects/p/s.jsonl", seeds.iter().map(record).collect::<String>());
}

fn reported(sandbox: &Sandbox) -> usize {
    sandbox.run(&["check", "--format", "json"]).json()["findings"].as_array().unwrap().len()
}

#[test]
fn an_accepted_secret_is_accepted_everywhere_and_no_other_is() {
    let sandbox = sandbox!();
    leak(&sandbox, &[1, 2]);
    let reply = sandbox.hook(&prompt(&token(1)));
    assert!(reply.stdout.contains(&format!("guard accept {}", fingerprint(&sandbox))));
    assert_eq!(accept(&sandbox, &fingerprint(&sandbox).to_uppercase()), 0);

    assert_eq!(sandbox.hook(&prompt(&token(1))).stdout, "");
    assert_eq!(sandbox.logged("outcome"), ["denied", "accepted"]);
    assert_eq!(sandbox.hook(&prompt(&format!("{} {}", token(1), token(2)))).verdict(), "deny");
    let masked = sandbox.hook(&result(&format!("{} {}\n", token(1), token(2)).repeat(20))).replaced();
    assert!(masked.matches(&token(1)).count() == 20 && !masked.contains(&token(2)));
    assert_eq!(reported(&sandbox), 1);
}

#[test]
fn an_accepted_command_passes_until_it_is_removed() {
    let sandbox = sandbox!();
    sandbox.hook(&shell(ASKED));
    let fingerprint = fingerprint(&sandbox);
    accept(&sandbox, &fingerprint);
    assert!(sandbox.run(&["baseline"]).stdout.contains("git-discard-work: a fixture"));
    let verdict = |command: &str| sandbox.hook(&shell(command)).verdict();
    assert_eq!(
        [ASKED, &format!("{ASKED} HEAD~9"), &format!("{ASKED}; {DENIED}")].map(verdict),
        ["allow", "ask", "deny"]
    );
    assert_eq!(sandbox.run(&["baseline", "remove", &fingerprint]).code, 0);
    assert_eq!(verdict(ASKED), "ask");
    assert_eq!(sandbox.run(&["baseline", "remove", &fingerprint]).code, 2);
}

#[test]
fn the_audit_records_each_answer_and_a_confirmed_leak_is_never_suppressed() {
    let sandbox = sandbox!();
    leak(&sandbox, &[1, 2, 3]);
    let audit = sandbox.pipe(&["baseline", "audit"], format!("what?\nf\nlike {}\nr\ns\n", token(4)));
    assert!(audit.stdout.ends_with("1 false alarm accepted, 1 confirmed, 1 left.\n"), "{audit:?}");
    assert!((1..=4).all(|seed| !(audit.stdout.clone() + &sandbox.read(BASELINE)).contains(&token(seed))));
    assert!(sandbox.run(&["baseline", "audit"]).stdout.starts_with("1 of 1\n"));

    let listed = sandbox.run(&["baseline", "list", "--format", "json"]).json();
    let confirmed = listed["entries"].as_array().unwrap().iter().find(|entry| entry["status"] == "confirmed").unwrap();
    assert_eq!(accept(&sandbox, confirmed["fingerprint"].as_str().unwrap()), 2);
    assert_eq!(reported(&sandbox), 2);
}

#[test]
fn a_broken_baseline_accepts_nothing_and_is_left_alone() {
    let sandbox = sandbox!();
    sandbox.hook(&shell(ASKED));
    let fingerprint = fingerprint(&sandbox);
    accept(&sandbox, &fingerprint);
    assert_eq!(sandbox.hook(&shell(ASKED)).verdict(), "allow");
    let broken = sandbox.read(BASELINE) + "}";
    sandbox.write(BASELINE, &broken);
    let reply = sandbox.hook(&shell(ASKED));
    assert!(
        reply.verdict() == "ask" && reply.json()["systemMessage"].as_str().unwrap().contains("baseline.json: line")
    );
    assert_eq!((accept(&sandbox, &fingerprint), sandbox.read(BASELINE)), (2, broken));
}

#[test]
fn a_large_baseline_works_however_it_was_saved() {
    let sandbox = sandbox!();
    sandbox.hook(&shell(ASKED));
    let others = (0..10_000_u64).map(|index| format!("{:016x}", index.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let fingerprints = others.chain([fingerprint(&sandbox).to_uppercase()]);
    let entries: Vec<_> = fingerprints.map(|it| json!({ "fingerprint": it, "status": "accepted" })).collect();
    let text = format!("\u{feff}{:#}", json!({ "version": 1, "entries": entries })).replace('\n', "\r\n");
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        sandbox.write(BASELINE, bytes);
        // The first call builds the index, and the others use it.
        let verdicts = [ASKED, ASKED, DENIED].map(|command| sandbox.hook(&shell(command)).verdict());
        assert_eq!(verdicts, ["allow", "allow", "deny"]);
    }
}

#[test]
fn parallel_edits_lose_no_entry() {
    let sandbox = &sandbox!();
    std::thread::scope(|scope| {
        for index in 0..8 {
            scope.spawn(move || assert_eq!(accept(sandbox, &format!("{index:016x}")), 0));
        }
    });
    assert_eq!(sandbox.run(&["baseline"]).stdout.lines().count(), 8);
}

#[test]
fn a_secret_given_for_a_fingerprint_is_not_repeated() {
    let outcome = sandbox!().run(&["guard", "accept", &token(1), "--reason", "x"]);
    assert!(outcome.code == 2 && outcome.stderr.contains("16 hexadecimal") && !outcome.stderr.contains(&token(1)));
}
