//! `policy init` and `policy check`.

use std::os::unix::fs::PermissionsExt;

use chaperon_testkit::sandbox;

const POLICY: &str = ".config/chaperon/policy.toml";

#[test]
fn init_writes_a_private_file_that_passes_the_check() {
    let sandbox = sandbox!();
    assert!(sandbox.run(&["policy", "check"]).stdout.contains("built-in policy"));
    assert_eq!(sandbox.run(&["policy", "init", "--preset", "strict"]).code, 0);
    assert!(sandbox.read(POLICY).contains("preset = \"strict\""));
    assert_eq!(sandbox.home.join(POLICY).metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(sandbox.run(&["policy", "check"]).stdout, "~/.config/chaperon/policy.toml: ok\n");
}

#[test]
fn init_loses_no_policy() {
    let sandbox = sandbox!();
    sandbox.write(POLICY, "# mine");
    let refused = sandbox.run(&["policy", "init"]);
    assert!(refused.code == 2 && refused.stderr.contains("--force") && sandbox.read(POLICY) == "# mine");
    assert_eq!(sandbox.run(&["policy", "init", "--force"]).code, 0);
    assert_eq!(sandbox.read(format!("{POLICY}.bak")), "# mine");
}

#[test]
fn check_points_at_each_mistake() {
    let sandbox = sandbox!();
    sandbox.write(POLICY, "[guard]\nhosts = { clade = 'audit' }\n[verdicts]\ngit-force-psuh = 'deny'\n");
    sandbox.write("project/.chaperon.toml", "\n[allow]\nhosts = ['*']\n");
    let outcome = sandbox.run(&["policy", "check"]);
    let expected = "~/.config/chaperon/policy.toml:2: there is no host `clade`; the nearest is `claude`\n\
        ~/.config/chaperon/policy.toml:4: there is no rule `git-force-psuh`; the nearest is `git-force-push`\n\
        ~/project/.chaperon.toml:2: [allow] is ignored: a repository can only tighten the policy\n";
    assert_eq!((outcome.code, &*outcome.stdout), (1, expected));
    assert_eq!(sandbox.run(&["policy", "check", "missing.toml"]).code, 2);
}

#[test]
fn a_policy_works_as_windows_saves_it() {
    let sandbox = sandbox!();
    let text = "\u{feff}# café\r\n[verdicts]\r\ngit-force-push = \"deny\"\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        sandbox.write(POLICY, bytes);
        assert_eq!(sandbox.run(&["policy", "check"]).code, 0);
        assert!(sandbox.run(&["explain", "git push -f"]).stdout.ends_with("Verdict: deny\n"));
    }
}
