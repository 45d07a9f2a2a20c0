//! `chaperon vet`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use chaperon_store::Error;
use chaperon_vet::{Reach, Vetter};

use crate::app::App;
use crate::flags::output::{Extra, ScanOutput, Subject};

/// Find risky agent configuration
///
/// Reads the hooks, MCP servers, permissions, plugins and instruction files of every host: yours, your administrator's
/// and the current project's. Nothing that it finds is run.
#[derive(clap::Args)]
pub struct Args {
    /// Read only this folder, to see whether it is safe to open with an agent
    dir: Option<PathBuf>,

    #[command(flatten)]
    output: ScanOutput,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let folder = args.dir.as_deref().map(folder).transpose()?;
    let policy = app.policy()?;
    let scanner = chaperon_store::scanner(&app.dirs, &policy);
    let reach = folder.as_deref().map_or(Reach::Machine(&app.project), Reach::Folder);
    let report = Vetter::new(&policy, &scanner, &app.dirs.home).vet(reach);
    args.output.finish(app, report, Subject::Configuration, Extra::default())
}

fn folder(path: &Path) -> Result<PathBuf, Error> {
    let folder = path.canonicalize().map_err(Error::io(path))?;
    if folder.is_dir() { Ok(folder) } else { Err(Error::invalid(path, "not a folder; name the project that holds it")) }
}
