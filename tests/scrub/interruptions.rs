//! A kill or a full disk leaves every file wholly old or wholly new, and the next scrub finishes the job.
#![cfg(target_os = "linux")]

use chaperon_testkit::{run, sandbox};

use crate::databases::{database, query};
use crate::*;

const ROWS: usize = 60;

/// A transcript, an archive and a database of each journal mode, of different sizes.
fn history() -> Sandbox {
    let (sandbox, mut rng) = (sandbox!(), Rng::with_seed(1));
    let mut lines = |count| -> String {
        (0..count)
            .map(|_| record(SESSION, "/app", &format!("{} {}", samples::fill("{digit:900}", &mut rng), token(1))))
            .collect()
    };
    sandbox.write(format!(".claude/projects/-app/{SESSION}.jsonl"), lines(40));
    sandbox.write(".codex/sessions/rollout.jsonl.zst", zstd::encode_all(lines(40).as_bytes(), 3).unwrap());
    for journal in ["wal", "delete"] {
        let rows: String = lines(ROWS).lines().map(|line| format!("INSERT INTO notes VALUES ('{line}');")).collect();
        let sql = format!("BEGIN; CREATE TABLE notes(body); {rows} COMMIT; PRAGMA wal_checkpoint(TRUNCATE)");
        database(&sandbox, &format!(".codex/{journal}.sqlite"), journal, &sql);
    }
    age(&sandbox);
    sandbox
}

/// Checks what an interrupted scrub left, then that another clears it. Returns how many files were new.
fn assert_whole_and_finish(sandbox: &Sandbox, before: &[(PathBuf, Vec<u8>)]) -> usize {
    let (secret, mut new) = (token(1), 0);
    // Opening a database recovers it, and that is for the next scrub to do.
    let copy = sandbox!();
    for (path, bytes) in stores(sandbox) {
        let is_leftover = path.file_name().unwrap().to_string_lossy().starts_with(".chaperon");
        assert!(!is_leftover || !holders(sandbox, &secret).contains(&path), "{}", path.display());
        copy.write(path.strip_prefix(&sandbox.home).unwrap(), bytes);
    }
    for (path, old) in before {
        let decode =
            |bytes: &[u8]| String::from_utf8(zstd::decode_all(bytes).unwrap_or_else(|_| bytes.to_owned())).unwrap();
        let path = copy.home.join(path.strip_prefix(&sandbox.home).unwrap());
        match path.extension().unwrap().to_str().unwrap() {
            "sqlite" => {
                let rows =
                    query(&path, &format!("SELECT count(*) || ' ' || sum(instr(body, '{secret}') > 0) FROM notes"));
                assert!([format!("{ROWS} {ROWS}"), format!("{ROWS} 0")].contains(&rows), "{rows}");
                assert_eq!(query(&path, "PRAGMA integrity_check"), "ok");
                new += usize::from(rows.ends_with(" 0"));
            }
            "jsonl" | "zst" => {
                let (old, now) = (decode(old), decode(&fs::read(&path).unwrap()));
                assert!(now == old || now == old.replace(&secret, &mask_of(&secret)), "{}", path.display());
                new += usize::from(now != old);
            }
            _ => {}
        }
    }
    let outcome = scrub(sandbox, &[]);
    assert!(outcome.code == 0 && holders(sandbox, &secret).is_empty(), "{outcome:?}");
    assert!(stores(sandbox).iter().all(|(path, _)| !path.to_string_lossy().contains(".chaperon")));
    new
}

/// The system kills a process at the write that would take a file past its limit.
#[test]
fn a_kill_in_the_middle_of_any_file_loses_nothing() {
    let mut progress = Vec::new();
    for blocks in (10..200).step_by(25) {
        let sandbox = history();
        let before = stores(&sandbox);
        let script = format!("ulimit -c 0; ulimit -f {blocks}; exec \"$0\" scrub --yes");
        let killed = run(sandbox.program("sh").args(["-c", &script]).arg(&sandbox.binary), b"").code == -1;
        progress.push((killed, assert_whole_and_finish(&sandbox, &before)));
    }
    assert!(progress.contains(&(true, 0)) && progress.iter().any(|&(killed, new)| killed && new > 0), "{progress:?}");
}

/// The nth change to the stores' folders is the signal, so the kills fall between the steps too.
#[test]
fn a_kill_between_any_two_steps_loses_nothing() {
    for changes in 1..10 {
        let sandbox = history();
        let before = stores(&sandbox);
        let state =
            || Vec::from_iter(walkdir::WalkDir::new(&sandbox.home).into_iter().flatten().map(|file| file.into_path()));
        let mut child = sandbox.command(&["scrub", "--yes"]).stdout(std::process::Stdio::null()).spawn().unwrap();
        let (mut last, mut seen) = (state(), 0);
        while seen < changes && child.try_wait().unwrap().is_none() {
            let now = state();
            seen += usize::from(now != last);
            last = now;
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_whole_and_finish(&sandbox, &before);
    }
}

#[test]
fn a_full_disk_loses_nothing() {
    // The home is copied to a file system of its own, scrubbed there, and copied back.
    const SCRIPT: &str = r#"set -e; disk="$HOME/../disk"; mkdir "$disk"; mount -t tmpfs -o size=2m none "$disk"
        cp -a "$HOME/." "$disk"; head -c "$1"K /dev/zero > "$disk/room"; cat /dev/zero > "$disk/filler" || rm "$disk/room"
        HOME="$disk" "$0" scrub --yes || status=$?
        rm -r "$HOME/.claude" "$HOME/.codex"; cp -a "$disk/.claude" "$disk/.codex" "$HOME"; exit ${status:-0}"#;
    let mut progress = Vec::new();
    for room in ["0", "32", "64", "96", "128", "1024"] {
        let sandbox = history();
        let before = stores(&sandbox);
        let mut unshare = sandbox.program("unshare");
        let outcome =
            run(unshare.args(["--map-root-user", "--mount", "sh", "-c", SCRIPT]).arg(&sandbox.binary).arg(room), b"");
        assert!(outcome.code == 0 || outcome.code == 2 && outcome.stdout.contains("free some space"), "{outcome:?}");
        progress.push(assert_whole_and_finish(&sandbox, &before));
    }
    assert!(matches!(progress[..], [0, .., 4]) && progress.iter().any(|new| (1..4).contains(new)), "{progress:?}");
}
