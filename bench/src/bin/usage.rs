//! Runs `PROGRAM ARGS...`, and ends standard error with its wall seconds, CPU seconds and peak bytes.
//!
//! A child's peak memory starts at its parent's, so the parent has to be this small.

use std::io::{self, Write};
use std::process::{Command, ExitCode};
use std::time::Instant;

use wait4::Wait4;

fn main() -> io::Result<ExitCode> {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let started = Instant::now();
    let ended = Command::new(&words[0]).args(&words[1..]).spawn()?.wait4()?;
    let (wall, used) = (started.elapsed(), ended.rusage);
    writeln!(io::stderr(), "\n{} {} {}", wall.as_secs_f64(), (used.utime + used.stime).as_secs_f64(), used.maxrss)?;
    Ok(ended.status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}
