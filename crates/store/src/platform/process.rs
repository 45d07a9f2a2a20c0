//! Starting a program so that it can be stopped together with everything that it starts.

use std::ffi::OsStr;
use std::io;
use std::process::{Child, Command, ExitStatus};

pub use super::writers::Writers;

/// A child and its descendants.
#[derive(Debug)]
pub struct Family(u32);

impl Family {
    /// Starts `command` in a process group of its own.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let child = command.spawn()?;
        let family = Self(child.id());
        Ok((child, family))
    }

    /// Asks them all to stop.
    pub fn terminate(&self) {
        self.stop(false);
    }

    /// Stops them all.
    pub fn kill(&self) {
        self.stop(true);
    }

    #[cfg(unix)]
    fn stop(&self, force: bool) {
        use rustix::process::{Pid, Signal, kill_process_group};
        if let Some(group) = Pid::from_raw(self.0.cast_signed()) {
            // It fails only when all of them are gone.
            kill_process_group(group, if force { Signal::KILL } else { Signal::TERM }).ok();
        }
    }

    #[cfg(not(unix))]
    fn stop(&self, force: bool) {
        let mut taskkill = Command::new("taskkill");
        taskkill.args(["/T", "/PID", &self.0.to_string()]).args(force.then_some("/F")).output().ok();
    }
}

/// A command for `program`. On Windows that may be a script such as `npx.cmd`, which `Command` does not look for.
pub fn command(program: &OsStr) -> Command {
    let script = || {
        let path = std::env::var_os("PATH").filter(|_| cfg!(windows))?;
        let in_folder = |folder: std::path::PathBuf| {
            ["exe", "cmd", "bat"].map(|kind| folder.join(program).with_added_extension(kind))
        };
        std::env::split_paths(&path).flat_map(in_folder).find(|file| file.is_file())
    };
    script().map_or_else(|| Command::new(program), Command::new)
}

/// Whether one of this user's processes has this id.
#[cfg(unix)]
pub fn is_running(id: u32) -> bool {
    let process = i32::try_from(id).ok().and_then(rustix::process::Pid::from_raw);
    process.is_some_and(|process| rustix::process::test_kill_process(process).is_ok())
}

/// Whether a process has this id, or it cannot be told.
#[cfg(not(unix))]
pub fn is_running(id: u32) -> bool {
    let listed = Command::new("tasklist").args(["/NH", "/FO", "CSV", "/FI", &format!("PID eq {id}")]).output();
    listed.map_or(true, |listed| String::from_utf8_lossy(&listed.stdout).contains(&format!("\"{id}\"")))
}

/// The code that a shell would report: 128 plus the number of the signal, if one ended the program.
pub fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    let code = status.code().or(std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal));
    #[cfg(not(unix))]
    let code = status.code();
    code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}

/// Calls `handler` on another thread, instead of exiting, whenever this process is asked to stop.
#[cfg(unix)]
pub fn on_termination(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    std::thread::spawn(move || signals.forever().for_each(|_| handler()));
    Ok(())
}

/// On Windows a child shares the console, and gets its Ctrl-C too.
#[cfg(not(unix))]
pub fn on_termination(_handler: impl Fn() + Send + 'static) -> io::Result<()> {
    Ok(())
}
