//! Times every command, hook and MCP tool beside the peers and the floor, and prints Markdown tables.
//!
//! Start it with `bench/run`. A run whose answer is wrong stops the benchmark, so that failing never looks fast.

#![expect(clippy::print_stdout, reason = "the tables are this program's output")]

mod commands;
mod files;
mod gateway;
mod history;
mod hook;
mod inputs;
mod measure;

use std::path::PathBuf;

use chaperon_testkit::{Sandbox, repository};
use clap::{Parser, ValueEnum};

/// Times Chaperon beside its peers
#[derive(Parser)]
#[command(name = "bench/run")]
struct Bench {
    /// What to time [default: everything]
    parts: Vec<Part>,

    /// Also time ten times the usual sizes, which takes 11 GB of disk
    #[arg(long)]
    scale: bool,

    /// Time the hook on the `command` of each line of this JSONL file; may be repeated [default: the tests' cases]
    #[arg(long, value_name = "FILE")]
    commands: Vec<PathBuf>,

    /// Also time this folder of real skills
    #[arg(long, value_name = "FOLDER")]
    skills: Option<PathBuf>,

    /// Seeds the generated histories
    #[arg(long, default_value_t = 1)]
    seed: u32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Hook,
    History,
    Stores,
    Files,
    Gateway,
    Commands,
}

fn main() {
    let bench = Bench::parse();
    for &part in Part::value_variants().iter().filter(|part| bench.parts.is_empty() || bench.parts.contains(part)) {
        match part {
            Part::Hook => hook::run(&bench),
            Part::History => history::run(&bench),
            Part::Stores => history::other_stores(&bench),
            Part::Files => files::run(&bench),
            Part::Gateway => gateway::run(),
            Part::Commands => commands::run(&bench),
        }
    }
}

/// A program that was built beside this one.
fn built(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(name)
}

fn sandbox() -> Sandbox {
    Sandbox::new(built("chaperon").to_str().unwrap())
}

fn peer(path: &str) -> PathBuf {
    repository("target/bench/peers").join(path)
}

fn tirith() -> PathBuf {
    peer("node_modules/@sheeki03/tirith-linux-x64/bin/tirith")
}

fn heading(title: &str, columns: &[&str]) {
    println!("\n### {title}\n");
    row(columns);
    println!("|{}", "---|".repeat(columns.len()));
}

fn row(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}
