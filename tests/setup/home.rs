//! A sandbox in which Chaperon is installed, and no agent is until a test says so.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use chaperon_testkit::{Outcome, Sandbox, run, sandbox};
use serde_json::Value;

pub struct Home {
    sandbox: Sandbox,
    /// The only folder on the `PATH`.
    pub bin: PathBuf,
}

impl Deref for Home {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Home {
    pub fn new() -> Self {
        let home = Self::without_chaperon();
        home.link(&home.binary, ".local/bin/chaperon");
        home
    }

    pub fn without_chaperon() -> Self {
        let sandbox = sandbox!();
        Self { bin: sandbox.home.join(".local/bin"), sandbox }
    }

    pub fn link(&self, target: &Path, path: &str) -> PathBuf {
        let path = self.home.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, &path).unwrap();
        path
    }

    pub fn script(&self, path: &str, body: &str) {
        let path = self.write(path, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// `program` with the space-separated `args`, not yet started.
    pub fn start(&self, program: &Path, args: &str) -> Command {
        let mut command = self.program(program);
        command.args(args.split_whitespace()).env("PATH", &self.bin);
        command
    }

    pub fn chaperon(&self, args: &str) -> Outcome {
        run(&mut self.start(&self.binary, args), b"")
    }

    /// Runs a command that must succeed, and gives its output.
    #[track_caller]
    pub fn ok(&self, args: &str) -> String {
        let outcome = self.chaperon(args);
        assert_eq!((outcome.code, &*outcome.stderr), (0, ""), "{args}: {}", outcome.stdout);
        outcome.stdout
    }

    /// Runs a command that must fail, and gives its message.
    #[track_caller]
    pub fn refused(&self, args: &str) -> String {
        let outcome = self.chaperon(args);
        assert_eq!(outcome.code, 2, "{args}: {outcome:?}");
        outcome.stderr
    }

    /// Runs a hook's command as a host does.
    pub fn shell(&self, command: &str, input: &str) -> Outcome {
        run(self.start(Path::new("/bin/sh"), "-c").arg(command), input.as_bytes())
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// What `doctor` says of one host.
    pub fn status(&self, host: &str) -> Value {
        self.chaperon(&format!("doctor --agent {host} --format json")).json()["hosts"][0].take()
    }

    /// Every file and folder that is not Chaperon's own, with the files' contents.
    pub fn snapshot(&self) -> Vec<(PathBuf, Option<String>)> {
        let entries = walkdir::WalkDir::new(&self.home).sort_by_file_name().into_iter();
        let entries = entries.filter_entry(|entry| entry.file_name() != ".local").map(Result::unwrap);
        entries.map(|entry| (entry.path().to_owned(), std::fs::read_to_string(entry.path()).ok())).collect()
    }
}

/// Not one of GitHub, which Copilot CLI hides by itself.
pub fn secret() -> String {
    chaperon_secrets::samples::generate("gitlab-token", &mut fastrand::Rng::new())
}
