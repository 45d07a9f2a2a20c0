//! A throwaway home in which to run the real binary.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// An empty home with a git project in it, removed when dropped.
pub struct Sandbox {
    _root: TempDir,
    /// The program under test.
    pub binary: PathBuf,
    /// The home folder.
    pub home: PathBuf,
    /// The project, `~/project`.
    pub project: PathBuf,
}

/// Creates a [`Sandbox`] for the `chaperon` binary that Cargo built for this test.
#[macro_export]
macro_rules! sandbox {
    () => {
        $crate::Sandbox::new(env!("CARGO_BIN_EXE_chaperon"))
    };
}

impl Sandbox {
    /// Prefer [`sandbox!`](crate::sandbox!).
    pub fn new(binary: &str) -> Self {
        let root = TempDir::new().unwrap();
        let home = root.path().canonicalize().unwrap().join("home");
        let project = home.join("project");
        fs::create_dir_all(project.join(".git")).unwrap();
        Self { _root: root, binary: binary.into(), home, project }
    }

    /// Writes a file below the home, with its folders, and returns its path.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Reads a file below the home.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.home.join(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// Every file below the home, with its contents.
    pub fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let entries = walkdir::WalkDir::new(&self.home).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect()
    }

    /// Any program, set to run in the project with this home and nothing else of the environment but `PATH`.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.project).env_clear().env("HOME", &self.home);
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command
    }

    /// The binary with `args`, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(&self.binary);
        command.args(args);
        command
    }

    /// Runs the binary with nothing on its input.
    pub fn run(&self, args: &[&str]) -> Outcome {
        self.pipe(args, "")
    }

    /// Runs the binary with `input`.
    pub fn pipe(&self, args: &[&str], input: impl AsRef<[u8]>) -> Outcome {
        run(&mut self.command(args), input.as_ref())
    }
}

/// How a run ended.
#[derive(Debug)]
pub struct Outcome {
    /// The exit code; -1 after a signal.
    pub code: i32,
    /// What it printed.
    pub stdout: String,
    /// What it printed as errors.
    pub stderr: String,
}

impl Outcome {
    /// The output as JSON.
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Runs `command` to its end with `input`.
pub fn run(command: &mut Command, input: &[u8]) -> Outcome {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A program may exit without reading its input.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8_lossy_owned);
    Outcome { code: output.status.code().unwrap_or(-1), stdout, stderr }
}
