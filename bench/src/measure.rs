//! Runs a program, checks its answer and says what it took.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use crate::{built, row};

pub const COLUMNS: [&str; 4] = ["Job", "Wall", "CPU", "Peak memory"];

/// Seconds and bytes.
#[derive(Clone, Copy)]
pub struct Usage {
    pub wall: f64,
    pub cpu: f64,
    pub memory: f64,
}

impl Usage {
    pub fn print(self, job: &str) {
        row(&[job, &time(self.wall), &time(self.cpu), &megabytes(self.memory)]);
    }
}

/// A row of a table: its name, its command, and text that the output must hold.
pub type Job<'a> = (String, Command, &'a str);

/// Prints a row for each job. They take turns, so that a machine whose speed drifts treats all alike.
pub fn in_turns(runs: usize, jobs: &[Job<'_>]) {
    let round = || Vec::from_iter(jobs.iter().map(|(_, command, expected)| once(command, b"", expected)));
    let rounds = Vec::from_iter(std::iter::repeat_with(round).take(runs));
    for (index, (name, ..)) in jobs.iter().enumerate() {
        median(rounds.iter().map(|round| round[index]).collect()).print(name);
    }
}

/// The medians of `runs` runs.
pub fn usage(runs: usize, command: &Command, input: &[u8], expected: &str) -> Usage {
    median((0..runs).map(|_| once(command, input, expected)).collect())
}

/// The run must print `expected`, and not exit with 2.
fn once(command: &Command, input: &[u8], expected: &str) -> Usage {
    let mut measured = Command::new(built("usage"));
    measured.arg(command.get_program()).args(command.get_args()).current_dir(command.get_current_dir().unwrap());
    measured.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let (_, output) = call(&mut measured, input);
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.code() != Some(2) && stdout.contains(expected), "{command:?}: {stdout:.2000}{stderr}");
    let mut figures = stderr.lines().last().unwrap().split(' ').map(|figure| figure.parse().unwrap());
    let [wall, cpu, memory] = std::array::from_fn(|_| figures.next().unwrap());
    Usage { wall, cpu, memory }
}

fn median(runs: Vec<Usage>) -> Usage {
    let of = |figure: fn(&Usage) -> f64| quantile(runs.iter().map(figure).collect(), 0.5);
    Usage { wall: of(|run| run.wall), cpu: of(|run| run.cpu), memory: of(|run| run.memory) }
}

/// One whole process as a host starts it, in seconds. The program must read its input before it writes much.
pub fn call(command: &mut Command, input: &[u8]) -> (f64, Output) {
    let started = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).ok();
    let output = child.wait_with_output().unwrap();
    (started.elapsed().as_secs_f64(), output)
}

pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() as f64 * share) as usize]
}

pub fn time(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

pub fn megabytes(bytes: f64) -> String {
    format!("{:.1} MB", bytes / 1e6)
}
