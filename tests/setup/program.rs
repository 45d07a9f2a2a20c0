//! The path by which hooks name the binary.

use std::fs;
use std::path::{Path, PathBuf};

use chaperon_testkit::run;

use crate::home::Home;

const COPY: &str = ".local/state/chaperon/bin/chaperon";

/// Puts the binary at `path`. A copy by another process leaves no descriptor for a parallel test's child to inherit.
fn place(home: &Home, path: &str) -> PathBuf {
    let path = home.home.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let is_linked = fs::hard_link(&home.binary, &path).is_ok();
    assert!(is_linked || home.program("cp").arg(&home.binary).arg(&path).status().unwrap().success());
    path
}

fn named_by(home: &Home, binary: &Path) -> String {
    let hooks = run(&mut home.start(binary, "setup --print --agent claude"), b"").json();
    hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap().replace(" guard --agent claude", "")
}

#[test]
fn never_names_a_cache_or_a_path_with_a_version_in_it() {
    let home = Home::without_chaperon();
    // What npm puts on the PATH.
    home.script(".local/bin/chaperon", "");
    home.write("code/out/CACHEDIR.TAG", "");
    home.write("project/.venv/pyvenv.cfg", "");
    let mut binary = place(&home, "first/chaperon");
    for (path, named) in [
        (".npm/_npx/0a1b/node_modules/chaperon-linux-x64/chaperon", COPY),
        (".nvm/versions/node/v20.1.0/lib/node_modules/chaperon/chaperon", COPY),
        (".cache/uv/archive-v0/x1/bin/chaperon", COPY),
        (".cache/pipx/9f/bin/chaperon", COPY),
        ("code/out/release/chaperon", COPY),
        ("project/.venv/bin/chaperon", COPY),
        ("Downloads/chaperon", COPY),
        ("bin/chaperon-0.1.0-linux", COPY),
        (".cargo/bin/chaperon", ".cargo/bin/chaperon"),
        ("tools/chaperon", "tools/chaperon"),
    ] {
        let moved = home.home.join(path);
        fs::create_dir_all(moved.parent().unwrap()).unwrap();
        fs::rename(binary, &moved).unwrap();
        binary = moved;
        assert_eq!(Path::new(&named_by(&home, &binary)), home.home.join(named), "{path}");
    }
}

#[test]
fn names_the_link_that_a_package_manager_keeps_up_to_date() {
    for (path, link) in [
        ("brew/Cellar/chaperon/0.1.0/bin/chaperon", "brew/bin/chaperon"),
        (".local/share/pipx/venvs/chaperon/bin/chaperon", ".local/bin/chaperon"),
    ] {
        let home = Home::without_chaperon();
        let binary = place(&home, path);
        let link = home.link(&binary, link);
        assert_eq!(Path::new(&named_by(&home, &binary)), link);
    }
}

#[test]
fn a_path_with_spaces_quotes_and_accents_works() {
    let home = Home::without_chaperon();
    let binary = place(&home, "Zoë's $tools/chaperon");
    let outcome = home.shell(&format!("{} --version", named_by(&home, &binary)), "");
    assert!(outcome.stdout.starts_with("chaperon"), "{outcome:?}");
    assert_eq!(run(&mut home.start(&binary, "setup --yes --agent claude,pi,kimi"), b"").code, 0);
    assert_eq!(home.chaperon("doctor").code, 0);
}

#[test]
fn the_copy_outlives_the_cache_is_kept_current_and_goes_with_its_last_user() {
    let home = Home::without_chaperon();
    let cached = place(&home, ".cache/uv/bin/chaperon");
    home.write("elsewhere/servers.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#);
    for args in ["setup --yes --agent claude", "protect ../elsewhere/servers.json"] {
        assert_eq!(run(&mut home.start(&cached, args), b"").code, 0);
    }
    fs::remove_file(cached).unwrap();
    assert_eq!(home.status("claude")["problems"], serde_json::json!([]));

    home.script(COPY, &format!("exec '{}' \"$@\"", home.binary.display()));
    assert!(home.ok("doctor").contains("outdated"));
    home.ok("setup --update --yes");
    assert!(!home.ok("doctor").contains("outdated"));

    home.ok("setup --remove --yes");
    assert!(home.home.join(COPY).exists());
    home.ok("unprotect ../elsewhere/servers.json");
    assert!(!home.home.join(COPY).exists());
}
