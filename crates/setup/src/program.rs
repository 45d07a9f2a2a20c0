//! A path to the native binary that lasts, for hooks and wrapped servers to name.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use chaperon_hosts::HOSTS;
use chaperon_hosts::files::Scope;
use chaperon_store::{Error, Result, files};

use crate::Site;
use crate::hooks::HookFile;
use crate::invocation::PORTABLE;
use crate::site::is_same_file;

/// Folders whose contents are cleaned away, or move with the next version of Chaperon or of Node.js.
const PASSING: &str = "tmp temp .cache cache caches _npx node_modules downloads cellar installs .nvm fnm_multishells";

/// Where the binary is to be found from now on.
pub struct Program {
    /// The path that lasts.
    pub path: PathBuf,
    /// The running binary, if it is in no lasting place and must be copied to `path`.
    pub source: Option<PathBuf>,
}

impl Program {
    /// Chooses a path for the running binary. A launcher for Node.js or Python is never that: it has started this one.
    pub fn locate(site: &Site) -> Result<Self> {
        let running = running()?;
        // A package manager moves its link on an upgrade, so the link outlasts what it points to.
        let mut candidates = site.machine.programs(PORTABLE);
        candidates.push(site.dirs.home.join(".local/bin").join(file_name()));
        let homebrew = running.ancestors().find(|folder| folder.ends_with("Cellar"));
        candidates.extend(homebrew.map(|cellar| cellar.with_file_name("bin").join(file_name())));
        candidates.extend([copy_path(site), running.clone()]);
        let is_lasting = |path: &PathBuf| *path == copy_path(site) || lasts(site, path);
        Ok(match candidates.into_iter().find(|path| is_same_file(path, &running) && is_lasting(path)) {
            Some(path) => Self { path, source: None },
            None => Self { path: copy_path(site), source: Some(running) },
        })
    }

    /// Whether the copy is missing, or of another build.
    pub fn needs_copying(&self) -> bool {
        self.source.as_ref().is_some_and(|source| !has_same_bytes(source, &self.path))
    }

    /// Makes the copy, if one is needed.
    pub fn install(&self) -> Result<()> {
        let Some(source) = self.source.as_ref().filter(|_| self.needs_copying()) else { return Ok(()) };
        files::replace_with(&self.path, |copy| {
            io::copy(&mut File::open(source)?, copy)?;
            files::make_executable(copy)
        })
    }

    /// Deletes the copy once no hook or server names it, as far as the files that are found by themselves tell.
    pub fn remove_unused_copy(site: &Site) {
        let copy = copy_path(site);
        let is_named = |file: HookFile| {
            file.invocations().map_or(true, |hooks| hooks.iter().any(|hook| Path::new(&hook.program) == copy))
        };
        if copy.exists()
            && !HOSTS.iter().filter_map(|host| HookFile::new(site, host, Scope::User)).any(is_named)
            && !crate::servers::any_names(site, &copy)
        {
            fs::remove_file(&copy).and_then(|()| fs::remove_dir(copy.with_file_name(""))).ok();
        }
    }
}

/// `path` as a host's configuration spells it. Every shell of Windows takes forward slashes.
pub fn path_text(path: &Path) -> Result<String> {
    let text = path.to_str().ok_or_else(|| Error::invalid(path, "its name is not UTF-8; move it to one that is"))?;
    Ok(if cfg!(windows) { text.trim_start_matches(r"\\?\").replace('\\', "/") } else { text.to_owned() })
}

pub(crate) fn running() -> Result<PathBuf> {
    std::env::current_exe().and_then(fs::canonicalize).map_err(Error::io(Path::new(PORTABLE)))
}

/// Among Chaperon's own files, which the guard keeps agents from changing.
pub(crate) fn copy_path(site: &Site) -> PathBuf {
    site.dirs.state.join("bin").join(file_name())
}

fn file_name() -> String {
    format!("{PORTABLE}{}", std::env::consts::EXE_SUFFIX)
}

/// Whether a binary at `path` can be counted on to stay, under a name by which our hooks are recognised.
pub(crate) fn lasts(site: &Site, path: &Path) -> bool {
    let is_passing = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default();
        PASSING.split(' ').any(|passing| name.eq_ignore_ascii_case(passing))
            || folder == std::env::temp_dir()
            || folder == "/nix/store"
            // Cargo, uv and pipx tag their caches, and the second marks a virtual environment.
            || ["CACHEDIR.TAG", "pyvenv.cfg", ".rustc_info.json"].iter().any(|tag| folder.join(tag).exists())
    };
    path.file_name() == Some(OsStr::new(&file_name()))
        && !path.ancestors().skip(1).take_while(|folder| !is_same_file(folder, &site.dirs.home)).any(is_passing)
}

/// Whether the file is a script that starts the binary, which costs each call the start of an interpreter.
pub(crate) fn is_launcher(path: &Path) -> bool {
    let mut start = [0; 2];
    let is_script = files::open(path)
        .ok()
        .flatten()
        .is_some_and(|(mut file, _)| file.read_exact(&mut start).is_ok() && start == *b"#!");
    is_script || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cmd"))
}

pub(crate) fn has_same_bytes(one: &Path, other: &Path) -> bool {
    const PIECE: usize = 128 << 10;
    let size = |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len());
    let compare = || {
        let (mut one, mut other) = (BufReader::with_capacity(PIECE, File::open(one)?), File::open(other)?);
        let mut theirs = vec![0; PIECE];
        loop {
            let ours = one.fill_buf()?;
            let length = ours.len();
            other.read_exact(&mut theirs[..length])?;
            if length == 0 || *ours != theirs[..length] {
                return io::Result::Ok(length == 0);
            }
            one.consume(length);
        }
    };
    size(one).is_some() && size(one) == size(other) && compare().unwrap_or(false)
}
