//! One module for each command: its arguments, and `run`.

use std::process::ExitCode;

use crate::app::App;

pub mod approve;
pub mod assess;
pub mod baseline;
pub mod check;
pub mod completions;
pub mod doctor;
pub mod explain;
pub mod guard;
pub mod log;
pub mod manpages;
pub mod mcp;
pub mod pins;
pub mod policy;
pub mod protect;
pub mod rules;
pub mod run;
pub mod scrub;
pub mod search;
pub mod sessions;
pub mod setup;
pub mod show;
pub mod skills;
pub mod stats;
pub mod unprotect;
pub mod vet;

#[derive(clap::Subcommand)]
pub enum Command {
    Assess(assess::Args),
    Check(check::Args),
    Scrub(scrub::Args),
    Vet(vet::Args),
    Skills(skills::Args),
    Setup(setup::Args),
    Doctor(doctor::Args),
    Guard(guard::Args),
    Explain(explain::Args),
    Rules(rules::Args),
    Approve(approve::Args),
    Baseline(baseline::Args),
    Protect(protect::Args),
    Unprotect(unprotect::Args),
    Run(run::Args),
    Pins(pins::Args),
    Policy(policy::Args),
    Log(log::Args),
    Sessions(sessions::Args),
    Show(show::Args),
    Search(search::Args),
    Stats(stats::Args),
    Mcp(mcp::Args),
    Completions(completions::Args),
    Manpages(manpages::Args),
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        match self {
            Self::Assess(args) => assess::run(args, app),
            Self::Check(args) => check::run(args, app),
            Self::Scrub(args) => scrub::run(args, app),
            Self::Vet(args) => vet::run(args, app),
            Self::Skills(args) => skills::run(args, app),
            Self::Setup(args) => setup::run(args, app),
            Self::Doctor(args) => doctor::run(args, app),
            Self::Guard(args) => guard::run(args, app),
            Self::Explain(args) => explain::run(args, app),
            Self::Rules(args) => rules::run(args, app),
            Self::Approve(args) => approve::run(args, app),
            Self::Baseline(args) => baseline::run(args, app),
            Self::Protect(args) => protect::run(args, app),
            Self::Unprotect(args) => unprotect::run(args, app),
            Self::Run(args) => run::run(args, app),
            Self::Pins(args) => pins::run(args, app),
            Self::Policy(args) => policy::run(args, app),
            Self::Log(args) => log::run(args, app),
            Self::Sessions(args) => sessions::run(args, app),
            Self::Show(args) => show::run(args, app),
            Self::Search(args) => search::run(args, app),
            Self::Stats(args) => stats::run(args, app),
            Self::Mcp(args) => mcp::run(args, app),
            Self::Completions(args) => completions::run(args, app),
            Self::Manpages(args) => manpages::run(args, app),
        }
    }
}
