//! `chaperon policy`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use chaperon_hosts::HOSTS;
use chaperon_model::printable;
use chaperon_policy::{Known, Mistake, PolicyFile, Preset};
use chaperon_report::layout::{CAUTION, GOOD, paint};
use chaperon_secrets::Scanner;
use chaperon_store::policy::{LIMIT, REPOSITORY_FILE};
use chaperon_store::{Error, files};

use crate::app::App;
use crate::{catalogue, terminal};

/// Write or check the policy file
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a commented policy file
    Init {
        /// What the MCP gateway asks about: balanced (what cannot be undone) or strict (all but reads)
        #[arg(long, default_value = "balanced")]
        preset: Preset,

        /// Replace the file that is there, keeping it as policy.toml.bak
        #[arg(long)]
        force: bool,
    },
    /// Point at the mistakes in the policy; exits with 1 if there are any
    Check {
        /// The files to check [default: yours and this repository's]
        files: Vec<PathBuf>,
    },
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    match args.command {
        Command::Init { preset, force } => init(app, preset, force),
        Command::Check { files } => check(app, files),
    }
}

fn init(app: &App, preset: Preset, force: bool) -> anyhow::Result<ExitCode> {
    let path = app.policy_sources().user;
    let shown = app.dirs.shorten(&path);
    let template = chaperon_policy::template(preset);
    let mut out = terminal::styled();
    if let Some(old) = files::read(&path, LIMIT)?.filter(|old| old != template.as_bytes()) {
        anyhow::ensure!(force, "{shown} exists already; edit it, or add --force to start again");
        let backup = path.with_added_extension("bak");
        files::replace(&backup, &old)?;
        writeln!(out, "Kept the old policy as {}", app.dirs.shorten(&backup))?;
    }
    files::replace(&path, template.as_bytes())?;
    writeln!(out, "Wrote {shown}\nAfter you edit it, run `chaperon policy check`.")?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn check(app: &App, named: Vec<PathBuf>) -> anyhow::Result<ExitCode> {
    let sources = app.policy_sources();
    let paths = if named.is_empty() { vec![sources.user.clone(), sources.repository] } else { named.clone() };
    let mut lines = Vec::new();
    let mut is_sound = true;
    for path in paths {
        let Some(text) = files::read_text(&path, LIMIT)? else {
            if named.contains(&path) || app.named_policy.as_ref() == Some(&path) {
                return Err(Error::invalid(&path, "no such policy file; `chaperon policy init` writes one").into());
            }
            continue;
        };
        let shown = printable(&app.dirs.shorten(&path)).into_owned();
        let mistakes = mistakes(&path, text);
        is_sound &= mistakes.is_empty();
        lines.extend(mistakes.is_empty().then(|| format!("{shown}: {}", paint(GOOD, "ok"))));
        lines.extend(mistakes.iter().map(|Mistake { line, message }| {
            let message = Scanner::built_in().redact(message);
            format!("{}: {}", paint(CAUTION, format!("{shown}:{line}")), printable(&message))
        }));
    }
    if lines.is_empty() {
        lines.push("There is no policy file, so the built-in policy applies.".into());
        lines.push(format!("`chaperon policy init` writes {}.", app.dirs.shorten(&sources.user)));
    }
    let mut out = terminal::styled();
    writeln!(out, "{}", lines.join("\n"))?;
    out.flush()?;
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn mistakes(path: &Path, text: String) -> Vec<Mistake> {
    let file = match PolicyFile::parse(text) {
        Ok(file) => file,
        Err(mistake) => return vec![mistake],
    };
    let rules: Vec<_> = catalogue::entries().iter().map(|entry| entry.id).collect();
    let hosts: Vec<_> = HOSTS.iter().map(|host| host.id).collect();
    let mut mistakes = file.mistakes();
    mistakes.extend(file.unknown_names(Known { rules: &rules, hosts: &hosts }));
    if path.ends_with(REPOSITORY_FILE) {
        mistakes.extend(file.ignored_in_repository());
    }
    mistakes.sort_by_key(|mistake| mistake.line);
    mistakes
}
