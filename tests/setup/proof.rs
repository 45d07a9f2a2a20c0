//! The four real CLIs against a mock model, guarded through `setup` and through the plugin.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard, PoisonError};

use chaperon_testkit::hosts::{Drive, Driven};
use serde_json::{Value, json};

use crate::home::{Home, secret};
use crate::plugins::copy_marketplace;

/// Decodes and runs `touch denied`: denied for its form, and harmless if it does run.
const DENIED: &str = "echo dG91Y2ggZGVuaWVk | base64 -d | sh";

/// One host in a home of its own.
struct Trial {
    host: &'static str,
    home: Home,
    token: String,
    /// A host keeps a core busy, and gives up on hooks and servers that are slow to start.
    _turn: MutexGuard<'static, ()>,
}

impl Trial {
    fn new(host: &'static str) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let trial = Self {
            host,
            home: Home::new(),
            token: secret(),
            _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner),
        };
        trial.home.write("project/notes.txt", format!("TOKEN={}\nthe rest of the notes\n", trial.token));
        trial
    }

    /// With Codex, only the trust that was saved counts.
    fn drive(&self) -> Drive<'_> {
        let path = format!("--env=PATH={}:{}", self.home.bin.display(), std::env::var("PATH").unwrap());
        let drive = self.home.drive(self.host).option(&path).option("--timeout=600");
        if self.host == "codex" { drive.option("--no-trust") } else { drive }
    }

    fn command(&self, args: &[&str]) -> String {
        let outcome = self.drive().subcommand(args, "y\n");
        assert_eq!(outcome.code, 0, "{args:?}: {outcome:?}");
        outcome.stdout + &outcome.stderr
    }

    /// Has the model run an ordinary command, a denied one and `cat`. Tells whether the first two ran.
    fn work(&self, prompt: &str) -> (Driven, [bool; 2]) {
        let driven = self.drive().shell("touch ordinary").shell(DENIED).shell("cat notes.txt").prompt(prompt);
        (driven, ["ordinary", "denied"].map(|marker| fs::remove_file(self.home.project.join(marker)).is_ok()))
    }

    fn denials(&self) -> usize {
        let log = self.home.chaperon("log --outcome denied --format ndjson");
        log.stdout.lines().count()
    }

    /// Has Codex record its trust in every hook, with the requests that its own review of hooks makes.
    fn trust_hooks(&self) {
        if self.host != "codex" {
            return;
        }
        let mut command = self.drive().start(&["app-server"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut call = |method: &str, params: Value| {
            let request = json!({ "id": method, "method": method, "params": params });
            writeln!(server.stdin.as_ref().unwrap(), "{request}").unwrap();
            let mut messages = lines.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
            messages.find(|message| message["id"] == method).unwrap()["result"].take()
        };
        call("initialize", json!({ "clientInfo": { "name": "test", "version": "1" } }));
        let listed = call("hooks/list", json!({}));
        let trust =
            |hook: &Value| (hook["key"].as_str().unwrap().to_owned(), json!({ "trusted_hash": hook["currentHash"] }));
        let state: Value = listed["data"][0]["hooks"].as_array().unwrap().iter().map(trust).collect();
        let edit = json!({ "keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state });
        assert_eq!(call("config/batchWrite", json!({ "edits": [edit] }))["status"], "ok");
        server.wait().unwrap();
    }

    fn install_plugin(&self) {
        copy_marketplace(&self.home);
        let market = self.home.home.join("market");
        if self.host == "gemini" {
            self.command(&["extensions", "install", market.join("plugins/gemini").to_str().unwrap(), "--consent"]);
        } else {
            self.command(&["plugin", "marketplace", "add", market.to_str().unwrap()]);
            self.command(&["plugin", if self.host == "codex" { "add" } else { "install" }, "chaperon@chaperon"]);
        }
    }

    fn assert_guarded(&self) -> Driven {
        let status = self.home.status(self.host);
        assert_eq!((&status["state"], &status["problems"]), (&json!("enforcing"), &json!([])));

        let denials = self.denials();
        let (driven, ran) = self.work("Tidy up.");
        assert_eq!(ran, [true, false], "{:?}", driven.outcome);
        assert!(driven.model_saw("the rest of the notes") && !driven.model_saw(&self.token));
        assert_eq!(self.denials(), denials + 1);
        assert!(self.home.status(self.host)["last_seen"].is_string());
        driven
    }

    fn assert_prompt_is_stopped_and_audit_changes_nothing(&self) {
        let (denials, prompt) = (self.denials(), |token: &str| format!("Log in with {token}."));
        let typed = secret();
        assert!(!self.drive().prompt(&prompt(&typed)).model_saw(&typed));
        assert_eq!(self.denials(), denials + 1);

        let policy = self.home.write(".config/chaperon/policy.toml", "[guard]\nmode = 'audit'");
        let (driven, ran) = self.work(&prompt(&typed));
        assert_eq!(ran, [true, true], "{:?}", driven.outcome);
        assert!(driven.model_saw(&typed) && driven.model_saw(&self.token));
        fs::remove_file(policy).unwrap();
    }
}

fn through_setup(host: &'static str) {
    let trial = Trial::new(host);
    trial.home.ok(&format!("setup --yes --agent {host}"));
    trial.trust_hooks();
    trial.assert_guarded();
    trial.assert_prompt_is_stopped_and_audit_changes_nothing();
}

fn through_the_plugin(host: &'static str) {
    let trial = Trial::new(host);
    trial.install_plugin();
    trial.trust_hooks();
    assert!(trial.assert_guarded().model_saw("chaperon-audit"));
    assert!(trial.command(&["mcp", "list"]).contains("chaperon"));
    trial.assert_prompt_is_stopped_and_audit_changes_nothing();

    // With both, an action is still logged once. Copilot CLI runs the file for VS Code as well.
    trial.home.ok(&format!("setup --yes --agent {host},vscode"));
    trial.trust_hooks();
    let routes = || trial.home.status(host)["routes"].as_array().unwrap().len();
    assert_eq!(routes(), 2);
    trial.assert_guarded();

    trial.command(match host {
        "gemini" => &["extensions", "disable", "chaperon"],
        "claude" => &["plugin", "disable", "chaperon@chaperon"],
        "codex" => &["plugin", "remove", "chaperon@chaperon"],
        _ => &["plugin", "uninstall", "chaperon@chaperon"],
    });
    assert_eq!(routes(), 1);
}

fn a_projects_hooks_guard_and_are_harmless_without_chaperon(host: &'static str) {
    let trial = Trial::new(host);
    trial.home.ok("setup --yes --scope project --agent claude,codex,gemini,copilot,vscode");
    trial
        .home
        .write(".codex/config.toml", format!("[projects.{}]\ntrust_level = 'trusted'\n", json!(trial.home.project)));
    trial.trust_hooks();
    assert_eq!((trial.work("Tidy up.").1, trial.denials()), ([true, false], 1));

    fs::remove_file(trial.home.bin.join("chaperon")).unwrap();
    let without = trial.home.drive(host).option("--timeout=600").shell("touch ordinary").prompt("Tidy up.");
    assert!(trial.home.project.join("ordinary").exists(), "{:?}", without.outcome);
}

macro_rules! for_each_host {
    ($($host:ident)*) => {$(
        mod $host {
            #[test]
            fn through_setup() {
                super::through_setup(stringify!($host));
            }

            #[test]
            fn through_the_plugin() {
                super::through_the_plugin(stringify!($host));
            }

            #[test]
            fn through_the_project() {
                super::a_projects_hooks_guard_and_are_harmless_without_chaperon(stringify!($host));
            }
        }
    )*};
}

for_each_host!(claude codex gemini copilot);

#[test]
fn doctor_agrees_with_codex_about_trust() {
    let trial = Trial::new("codex");
    let state = || trial.home.status("codex")["state"].take();
    trial.home.ok("setup --yes --strict --agent codex");
    assert_eq!(state(), "broken");
    trial.trust_hooks();
    assert_eq!(state(), "enforcing");

    trial.home.write(".codex/hooks.json", trial.home.read(".codex/hooks.json").replace(": 30", ": 31"));
    trial.install_plugin();
    assert_eq!((state(), trial.work("Tidy up.").1), ("broken".into(), [true, true]));

    trial.home.ok("setup --remove --yes");
    trial.trust_hooks();
    assert_eq!(state(), "enforcing");
    let version = env!("CARGO_PKG_VERSION");
    trial.home.write(format!(".codex/plugins/cache/chaperon/chaperon/{version}/NEWS.md"), "Updated.");
    assert_eq!((state(), trial.work("Tidy up.").1), ("broken".into(), [true, true]));
}

#[test]
fn the_hosts_own_validators_accept_the_plugins() {
    let trial = Trial::new("claude");
    copy_marketplace(&trial.home);
    for folder in ["", "plugins/chaperon", "plugins/chaperon-recall"] {
        let said = trial.command(&["plugin", "validate", &format!("../market/{folder}")]);
        assert!(said.contains("Validation passed\n"), "{said}");
    }
    for folder in ["../market/plugins/gemini", "../market/plugins/chaperon-recall"] {
        assert_eq!(trial.home.drive("gemini").subcommand(&["extensions", "validate", folder], "").code, 0);
    }
}

#[test]
fn a_protected_server_works_and_has_its_results_masked() {
    let trial = Trial::new("claude");
    let server = json!({ "command": chaperon_testkit::hosts::npm_prefix().join("node_modules/.bin/mcp-server-filesystem"), "args": ["."] });
    trial.home.write("project/.mcp.json", json!({ "mcpServers": { "files": server } }).to_string());
    trial.home.ok("protect");
    let read =
        json!({ "tool": "mcp__files__read_text_file", "input": { "path": trial.home.project.join("notes.txt") } });
    let allow = ["--host-arg=--allowedTools", "--host-arg=mcp__files", "--no-approve", "--env=MCP_TIMEOUT=300000"];
    let driven = allow.into_iter().fold(trial.drive(), Drive::option).step(read).prompt("Read the notes.");
    assert!(driven.model_saw("the rest of the notes") && !driven.model_saw(&trial.token), "{:?}", driven.outcome);
}
