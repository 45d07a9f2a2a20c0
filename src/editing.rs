//! What the commands that change the hosts' files have in common. Trouble with one file does not stop the others.

use std::io::{self, Write};
use std::process::ExitCode;

use chaperon_report::layout::wrap;
use chaperon_secrets::Scanner;
use chaperon_setup::{Change, Site, path_text};

use crate::app::App;
use crate::cli::FAILED;
use crate::terminal;

/// One run of such a command.
pub struct Run<'a> {
    pub site: &'a Site,
    pub out: Output,
    /// Keeps credentials out of the backups.
    pub scanner: Scanner,
    has_failed: bool,
    has_backed_up: bool,
}

/// Standard output that outlives its reader, so that a closed pipe cannot leave the work half done.
pub struct Output(Box<dyn Write>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ignore_closed_pipe(self.0.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        ignore_closed_pipe(self.0.flush())
    }
}

fn ignore_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

impl<'a> Run<'a> {
    pub fn new(app: &App, site: &'a Site) -> Self {
        let scanner = chaperon_store::scanner(&app.dirs, &app.policy_sources().load_or_built_in().0);
        Self { site, scanner, out: Output(Box::new(terminal::styled())), has_failed: false, has_backed_up: false }
    }

    /// Writes a paragraph, which may quote the user's files. It may start with a line break.
    pub fn say(&mut self, text: &str) -> io::Result<()> {
        let lines = text.split('\n').flat_map(|line| wrap(&terminal::safe(line), terminal::width()));
        lines.into_iter().try_for_each(|line| writeln!(self.out, "{line}"))
    }

    pub fn fail(&mut self, message: &str) {
        self.out.flush().ok();
        terminal::error(message);
        self.has_failed = true;
    }

    /// Reports an error and goes on.
    pub fn attempt<T>(&mut self, result: chaperon_store::Result<T>) -> Option<T> {
        result.map_err(|error| self.fail(&error.to_string())).ok()
    }

    pub fn confirm(&mut self, yes: bool) -> anyhow::Result<bool> {
        self.out.flush()?;
        let is_confirmed = terminal::confirm("\nGo ahead?", yes)?;
        if !is_confirmed {
            self.say("Nothing was changed.")?;
        }
        Ok(is_confirmed)
    }

    /// Makes a change, and tells whether the file is now as it should be.
    pub fn apply(&mut self, change: &Change) -> bool {
        let is_done = self.attempt(self.site.apply(change, &self.scanner)).is_some();
        self.has_backed_up |= is_done && !change.is_empty() && self.site.backup(change).exists();
        is_done
    }

    pub fn finish(mut self) -> anyhow::Result<ExitCode> {
        if self.has_backed_up {
            self.say(&format!(
                "Backups, with any credentials masked, are in {}.",
                self.site.show(&self.site.backups())
            ))?;
        }
        self.out.flush()?;
        Ok(if self.has_failed { ExitCode::from(FAILED) } else { ExitCode::SUCCESS })
    }
}

/// The file named with `--policy`, as a hook or a server is to name it. It must be sound, since they depend on it.
pub fn policy_text(app: &App) -> anyhow::Result<Option<String>> {
    let Some(path) = &app.named_policy else { return Ok(None) };
    app.policy()?;
    Ok(Some(path_text(path)?))
}
