//! `chaperon setup`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use chaperon_hosts::HOSTS;
use chaperon_hosts::files::tree::Node;
use chaperon_hosts::files::{Format, is_guard_command};
use serde_json::json;

use crate::home::{Home, secret};

const CLAUDE: &str = ".claude/settings.json";
const FOREIGN: &str = r#"{
	"model": "opus",
	"hooks": {
		"PreToolUse": [
			{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint" }] },
			{ "hooks": [{ "type": "command", "command": "chaperon guard --agent claude && notify" }] }
		]
	}
}
"#;

fn every_host() -> String {
    Vec::from_iter(HOSTS.iter().filter(|host| host.hooks.is_some()).map(|host| host.id)).join(",")
}

/// The commands for `sh` in what `setup --print` shows.
fn commands(printed: &str) -> Vec<String> {
    fn collect(node: &Node, found: &mut Vec<String>) {
        found.extend(node.text().filter(|text| node.key != "powershell" && is_guard_command(text)).map(String::from));
        node.children().iter().for_each(|child| collect(child, found));
    }
    let mut found = Vec::new();
    let format = if printed.starts_with('{') { Format::Json } else { Format::Toml };
    collect(&Node::parse(printed, format).unwrap(), &mut found);
    found
}

#[test]
fn wires_every_host_once_and_leaves_nothing_behind() {
    let home = Home::new();
    home.write(CLAUDE, FOREIGN);
    home.write(".kimi-code/config.toml", "# mine\r\ndefault_model = 'k2'\r\n");
    let before = home.snapshot();

    assert!(home.ok(&format!("setup --yes --agent {}", every_host())).contains("passed"));
    let wired = home.snapshot();
    for host in every_host().split(',') {
        let status = home.status(host);
        // Codex waits for the user's trust.
        let expected = if host == "codex" { ("broken", 1) } else { ("enforcing", 0) };
        assert_eq!(
            (status["state"].as_str().unwrap(), status["problems"].as_array().unwrap().len()),
            expected,
            "{status}"
        );
    }
    assert!(!home.ok(&format!("setup --agent {}", every_host())).contains("write"));
    assert_eq!(home.snapshot(), wired);

    home.ok("setup --remove --yes");
    assert_eq!(home.snapshot(), before);
    // A backup goes once the file is as it was.
    assert_eq!(home.files().len(), 2);
}

#[test]
fn finds_hosts_by_their_folder_or_program_and_not_by_a_lodger() {
    let home = Home::new();
    assert!(home.refused("setup --yes").contains("--agent"));
    home.write(".gemini/antigravity-cli/history.jsonl", "");
    home.write(".config/Code/User/settings.json", "{}");
    home.script(".local/bin/codex", "");
    for _ in 0..2 {
        home.ok("setup --yes");
        let hosts = home.chaperon("doctor --format json").json()["hosts"].take();
        let ids: Vec<_> = hosts.as_array().unwrap().iter().map(|host| host["agent"].as_str().unwrap()).collect();
        assert_eq!(ids, ["codex", "vscode", "antigravity"]);
    }
}

#[test]
fn adds_to_the_users_hooks_in_their_style_and_backs_up_first() {
    let home = Home::new();
    home.write(CLAUDE, FOREIGN);
    home.ok("setup --yes");
    let hooks = home.json(CLAUDE)["hooks"]["PreToolUse"].take();
    let foreign: serde_json::Value = serde_json::from_str(FOREIGN).unwrap();
    assert_eq!(hooks.as_array().unwrap()[..2], foreign["hooks"]["PreToolUse"].as_array().unwrap()[..]);
    let command = format!("{}/chaperon guard --agent claude", home.bin.display());
    assert_eq!(hooks[2], json!({ "hooks": [{ "type": "command", "command": command, "timeout": 30 }] }));
    assert!(home.read(CLAUDE).lines().all(|line| !line.starts_with(' ')));

    let (backup, _) = home.files().into_iter().find(|(_, bytes)| bytes == FOREIGN.as_bytes()).unwrap();
    assert_eq!(backup.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn removal_keeps_what_the_user_changed_since() {
    let home = Home::new();
    home.write(CLAUDE, FOREIGN);
    home.ok("setup --yes");
    let edit = |text: &str| text.replace(r#""opus","#, "\"sonnet\", // cheaper\n\t\"env\": {},");
    home.write(CLAUDE, edit(&home.read(CLAUDE)));
    home.ok("setup --remove --yes");
    assert_eq!(home.read(CLAUDE), edit(FOREIGN));
}

#[test]
fn removal_works_without_our_own_state() {
    let home = Home::new();
    home.write("project/.claude/settings.json", FOREIGN);
    home.ok("setup --yes --scope project --agent claude,copilot");
    fs::remove_dir_all(home.home.join(".local/state")).unwrap();
    home.ok("setup --remove --yes --scope project");
    assert_eq!(home.read("project/.claude/settings.json"), FOREIGN);
    assert!(!home.project.join(".github/hooks/chaperon.json").exists());
}

#[test]
fn keeps_a_link_and_a_mode() {
    let home = Home::new();
    let real = home.write("dotfiles/Zoë's settings.json", "{}");
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    let link = home.link(&real, CLAUDE);
    for (args, is_wired) in [("setup --yes", true), ("setup --remove --yes", false)] {
        home.ok(args);
        assert!(link.is_symlink());
        assert_eq!(
            (real.metadata().unwrap().permissions().mode() & 0o777, home.read(&real) != "{}"),
            (0o640, is_wired)
        );
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone_and_stops_no_other() {
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let token = secret();
    let cut = format!("{{\n\"env\": {{\"KEY\": \"{token}");
    for (contents, cause) in [
        (cut.as_bytes(), "line 2"),
        (b"[]", "line 1: expected an object"),
        (b"{\"hooks\":\n{\"PreToolUse\": {}}}", "line 2: expected a list"),
        (&utf16, "save it as UTF-8"),
    ] {
        let home = Home::new();
        let path = home.write(CLAUDE, contents);
        let message = home.refused("setup --yes --agent claude,cursor");
        assert!(message.contains(CLAUDE) && message.contains(cause) && !message.contains(&token), "{message}");
        assert_eq!(fs::read(path).unwrap(), contents);
        assert_eq!(home.status("cursor")["state"], "enforcing");
    }
}

#[test]
fn refuses_a_fifo_and_a_loop_of_links() {
    let home = Home::new();
    home.link(&home.home.join(CLAUDE), CLAUDE);
    fs::create_dir(home.home.join(".codex")).unwrap();
    assert!(home.program("mkfifo").arg(home.home.join(".codex/hooks.json")).status().unwrap().success());
    let message = home.refused("setup --yes");
    assert!(message.contains("symbolic links") && message.contains("not a regular file"), "{message}");
    assert_eq!(home.chaperon("doctor").code, 1);
}

#[test]
fn changes_nothing_without_consent_or_when_printing() {
    let home = Home::new();
    home.write(CLAUDE, json!({ "env": { "KEY": secret() } }).to_string());
    let before = home.files();
    assert!(home.refused("setup").contains("--yes"));
    let printed = home.ok("setup --print --mode audit");
    assert!(printed.contains("PreToolUse") && !printed.contains("KEY"));
    assert_eq!(home.files(), before);
}

#[test]
fn update_repairs_hooks_and_keeps_what_the_user_tuned() {
    let home = Home::new();
    let old = json!({ "type": "command", "command": "/gone/chaperon guard --log ~/guard.jsonl", "timeout": 7, "statusMessage": "…", "async": true });
    let retired = json!({ "type": "command", "command": "/gone/chaperon guard" });
    let hooks = json!({ "PreToolUse": [{ "matcher": "Bash", "hooks": [old] }], "Stop": [{ "hooks": [retired, { "command": "bell" }] }] });
    home.write(CLAUDE, format!("{:#}", json!({ "hooks": hooks })));
    home.write(".cursor/mcp.json", "{}");

    home.ok("setup --update --yes");
    let hooks = home.json(CLAUDE)["hooks"].take();
    let command = format!("{}/chaperon guard --agent claude --log ~/guard.jsonl", home.bin.display());
    assert_eq!(
        hooks["PreToolUse"],
        json!([{ "hooks": [{ "type": "command", "command": command, "timeout": 7, "statusMessage": "…" }] }])
    );
    assert_eq!(hooks["Stop"], json!([{ "hooks": [{ "command": "bell" }] }]));
    assert_eq!(home.status("claude")["problems"], json!([]));
    assert_eq!(home.status("cursor")["state"], "off");
}

#[test]
fn strict_fails_closed_and_stays_until_it_is_undone() {
    let home = Home::new();
    home.ok("setup --yes --agent claude,gemini,kimi,pi");
    let lenient = home.snapshot();
    home.ok("setup --yes --strict");
    home.ok("setup --yes --update");
    assert_eq!(home.json(CLAUDE)["hooks"]["PreToolUse"][0]["hooks"][0]["onFailure"], "block");
    assert!(commands(&home.read(".gemini/settings.json")).iter().all(|command| command.ends_with("gemini --strict")));
    assert!(["claude", "gemini", "kimi", "pi"].iter().all(|host| home.status(host)["routes"][0]["strict"] == true));
    home.ok("setup --yes --no-strict");
    assert_eq!(home.snapshot(), lenient);
}

#[test]
fn the_mode_goes_into_the_policy_and_leaves_the_hooks_alone() {
    let home = Home::new();
    let states = || ["claude", "cursor"].map(|host| home.status(host)["state"].take());
    home.ok("setup --yes --agent claude,cursor");
    let hooks = home.read(CLAUDE);
    home.ok("setup --yes --mode audit");
    assert_eq!(states(), ["auditing", "auditing"]);
    home.ok("setup --yes --mode enforce --agent claude");
    assert_eq!(states(), ["enforcing", "auditing"]);
    home.ok("setup --yes --mode audit");
    assert_eq!(states(), ["auditing", "auditing"]);
    assert_eq!(home.read(CLAUDE), hooks);

    let policy = "\u{feff}# mine\r\nguard.mode = \"audit\" # for now\r\n";
    home.write(".config/chaperon/policy.toml", policy);
    home.ok("setup --yes --mode enforce");
    assert_eq!(home.read(".config/chaperon/policy.toml"), policy.replace("audit", "enforce"));
}

#[test]
fn a_named_policy_reaches_the_hook_but_no_shared_file() {
    let home = Home::new();
    home.write("project/team.toml", "[guard]\nmode = 'audit'");
    home.ok("setup --yes --agent claude --policy team.toml");
    assert_eq!(home.status("claude")["state"], "auditing");
    assert!(home.refused("setup --yes --scope project --policy team.toml").contains(".chaperon.toml"));
}

#[test]
fn every_written_command_answers_through_a_shell() {
    let home = Home::new();
    for host in HOSTS.iter().filter(|host| host.hooks.is_some() && !["opencode", "pi"].contains(&host.id)) {
        let commands = commands(&home.ok(&format!("setup --print --agent {}", host.id)));
        assert_eq!(commands.len(), host.wiring().len(), "{}", host.id);
        let sample =
            host.hooks.unwrap().samples.lines().find(|sample| !sample.to_lowercase().contains("prompt")).unwrap();
        let command = &commands[1 % commands.len()];
        let [harmless, harmful] = ["ls", "rm -rf ~"].map(|text| home.shell(command, &sample.replace("TEXT", text)));
        assert_eq!((harmless.code, &*harmless.stderr), (0, ""), "{command}");
        assert!(harmful.code == 2 || harmful.stdout.contains("deny"), "{command}: {harmful:?}");
    }
}

#[test]
fn a_projects_hooks_name_no_path_and_block_nothing_without_chaperon() {
    let home = Home::without_chaperon();
    for host in ["claude", "gemini", "copilot", "vscode", "antigravity"] {
        for command in commands(&home.ok(&format!("setup --print --scope project --agent {host}"))) {
            assert!(command.starts_with("chaperon guard"), "{command}");
            let outcome = home.shell(&command, "{}");
            let answer = if host == "antigravity" { r#"{"decision":"allow"}"# } else { "" };
            assert_eq!((outcome.code, &*outcome.stdout), (0, answer), "{command}");
        }
    }
    assert!(home.refused("setup --yes --scope project --agent kimi").contains("--scope"));
    let in_home =
        chaperon_testkit::run(home.start(&home.binary, "setup --yes --scope project").current_dir(&home.home), b"");
    assert!(in_home.stderr.contains("your home"));
}

#[test]
fn follows_the_variables_that_move_a_hosts_folder() {
    let home = Home::new();
    let mut command = home.start(&home.binary, "setup --yes --agent claude,gemini");
    command.env("CLAUDE_CONFIG_DIR", home.home.join("a")).env("GEMINI_CLI_HOME", home.home.join("b"));
    assert_eq!(chaperon_testkit::run(&mut command, b"").code, 0);
    assert!(
        home.read("a/settings.json").contains("PreToolUse")
            && home.read("b/.gemini/settings.json").contains("BeforeTool")
    );
}

#[test]
fn tells_of_codexs_trust_step_and_never_forges_it() {
    let home = Home::new();
    assert!(home.ok("setup --yes --agent codex").contains("/hooks"));
    assert!(!home.home.join(".codex/config.toml").exists());
}

#[test]
fn a_repositorys_link_creates_no_file_elsewhere() {
    let home = Home::new();
    home.link(&home.home.join(".zshenv"), "project/.claude/settings.json");
    assert!(home.refused("setup --yes --scope project --agent claude").contains("remove the link"));
    assert!(!home.home.join(".zshenv").exists());
}

#[test]
fn changes_nothing_that_it_cannot_back_up() {
    let home = Home::new();
    home.write(CLAUDE, FOREIGN);
    home.write(".local/state/chaperon", "not a folder");
    assert!(home.refused("setup --yes").contains("backups"));
    assert_eq!(home.read(CLAUDE), FOREIGN);
}

#[test]
fn finishes_when_nobody_reads_its_output() {
    let home = Home::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(home.start(&home.binary, "setup --yes --agent claude").stdout(writer).status().unwrap().success());
    assert_eq!(home.status("claude")["state"], "enforcing");
}
