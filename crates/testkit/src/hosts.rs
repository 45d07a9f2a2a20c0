//! The real agent CLIs and MCP peers: installs them from npm, and drives a host against a mock model.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::{Outcome, Sandbox, repository, run};

/// The hosts that can be driven.
pub const REAL_HOSTS: [&str; 4] = ["claude", "codex", "gemini", "copilot"];

/// The folder whose `node_modules` holds the packages of `tests/npm/package.json`.
///
/// It is the one that `CHAPERON_TEST_NPM` names, if that has them. Otherwise they are installed below `target/`, once.
pub fn npm_prefix() -> &'static Path {
    static PREFIX: OnceLock<PathBuf> = OnceLock::new();
    PREFIX.get_or_init(|| {
        let manifest = fs::read_to_string(repository("tests/npm/package.json")).unwrap();
        let named = std::env::var_os("CHAPERON_TEST_NPM").map(PathBuf::from);
        named
            .filter(|prefix| has_packages(prefix, &manifest))
            .unwrap_or_else(|| npm_install("tests/npm/package.json", "target/npm"))
    })
}

fn has_packages(prefix: &Path, manifest: &str) -> bool {
    let manifest: Value = serde_json::from_str(manifest).unwrap();
    manifest["dependencies"].as_object().unwrap().iter().all(|(name, version)| {
        let package = fs::read(prefix.join("node_modules").join(name).join("package.json")).unwrap_or_default();
        serde_json::from_slice::<Value>(&package).is_ok_and(|package| package["version"] == *version)
    })
}

/// Installs the packages of one of the repository's manifests in one of its folders, once, and gives that folder.
pub fn npm_install(manifest_path: &str, folder: &str) -> PathBuf {
    let (manifest, prefix) = (&*fs::read_to_string(repository(manifest_path)).unwrap(), repository(folder));
    fs::create_dir_all(&prefix).unwrap();
    // Test programs may run side by side.
    let lock = File::create(prefix.join("install.lock")).unwrap();
    lock.lock().unwrap();
    // Written last, so that an interrupted install is not taken for a whole one.
    let installed = prefix.join("installed.json");
    if fs::read_to_string(&installed).ok().as_deref() != Some(manifest) {
        fs::write(prefix.join("package.json"), manifest).unwrap();
        let npm = run(Command::new("npm").args(["install", "--no-audit", "--no-fund"]).current_dir(&prefix), b"");
        assert_eq!(npm.code, 0, "cannot install {manifest_path}: {}", npm.stderr);
        fs::write(installed, manifest).unwrap();
    }
    prefix
}

/// One headless run of a real host in a [`Sandbox`], with only loopback for a network.
pub struct Drive<'a> {
    sandbox: &'a Sandbox,
    command: Command,
    steps: Vec<Value>,
}

/// What came of a [`Drive`].
#[derive(Debug)]
pub struct Driven {
    /// How the host ended.
    pub outcome: Outcome,
    /// What the mock model received, each as `{method, path, body}`.
    pub requests: Vec<Value>,
}

impl Driven {
    /// Whether `text` is anywhere in what the model received.
    pub fn model_saw(&self, text: &str) -> bool {
        let quoted = json!(text).to_string();
        self.requests.iter().any(|request| request.to_string().contains(&quoted[1..quoted.len() - 1]))
    }
}

impl Sandbox {
    /// Prepares a run of one of [`REAL_HOSTS`] in the project. The shell is pre-approved and hooks are trusted.
    pub fn drive(&self, host: &str) -> Drive<'_> {
        // The driver refuses a `--home` that is its own HOME, and gives the host an empty environment itself.
        let mut command = Command::new(repository("tests/tools/drive-host"));
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.arg(host).arg("--hosts-dir").arg(npm_prefix());
        command.arg("--home").arg(&self.home).arg("--cwd").arg(&self.project);
        if host == "copilot" {
            // It would unpack 235 MB into every new home.
            command.arg(format!("--env=XDG_CACHE_HOME={}", npm_prefix().join("cache").display()));
        }
        Drive { sandbox: self, command, steps: Vec::new() }
    }
}

impl Drive<'_> {
    /// Makes the model ask for a shell command, which really runs unless a hook stops it.
    pub fn shell(self, command: &str) -> Self {
        self.step(json!({ "shell": command }))
    }

    /// Adds a turn of the model, as `drive-host --help` describes them.
    pub fn step(mut self, step: Value) -> Self {
        self.steps.push(step);
        self
    }

    /// Adds an option of `drive-host`, such as `--no-trust`, `--resume` or `--env=NAME=VALUE`.
    pub fn option(mut self, option: &str) -> Self {
        self.command.arg(option);
        self
    }

    /// Sends the prompt and waits for the host to finish.
    pub fn prompt(mut self, prompt: &str) -> Driven {
        // Outside the home, which tests search for leaks.
        let scratch = tempfile::tempdir_in(self.sandbox.home.parent().unwrap()).unwrap();
        let [script, requests] = ["script.json", "requests.jsonl"].map(|name| scratch.path().join(name));
        fs::write(&script, json!(self.steps).to_string()).unwrap();
        self.command.arg(format!("--prompt={prompt}")).arg("--script").arg(script);
        let outcome = finish(self.command.arg("--requests-out").arg(&requests), "");
        let requests = fs::read_to_string(requests).unwrap();
        Driven { outcome, requests: requests.lines().map(|line| serde_json::from_str(line).unwrap()).collect() }
    }

    /// Runs one of the host's own subcommands instead of a prompt.
    pub fn subcommand(mut self, args: &[&str], input: &str) -> Outcome {
        finish(self.command.arg("--subcommand").args(args), input)
    }

    /// The same, not yet started, for a subcommand that must be talked to.
    pub fn start(mut self, args: &[&str]) -> Command {
        self.command.arg("--subcommand").args(args);
        self.command
    }
}

fn finish(command: &mut Command, input: &str) -> Outcome {
    let outcome = run(command, input.as_bytes());
    assert!(!matches!(outcome.code, 124 | 125), "the host timed out or could not be started: {outcome:?}");
    outcome
}
