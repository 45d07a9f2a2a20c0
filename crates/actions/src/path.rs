//! Paths as they are really meant, and how they stand to the project, the home and the system.
//!
//! A path is text with `/` between names, whatever this machine is: a history may come from another platform.

use crate::data::{GAPS, UNSET};
use crate::knowledge::folders::{HOMES, ROOTS, TEMPORARY};
use crate::words::fits;
use crate::{Context, Text};

/// No system takes a longer path.
const LONGEST: usize = 4096;

/// Which machine's files a command touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Machine {
    Local,
    /// Reached through ssh.
    Remote,
    /// A running container, which may hold data.
    Container,
    /// A container that is made for this command.
    Throwaway,
}

/// How a path stands to the folders that matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// The root, a drive, a folder of the system or the folder of all homes.
    Root,
    /// Somebody's home.
    Home,
    /// The project, or a folder that holds it.
    Project,
    InProject,
    /// Below a folder for temporary files.
    Temporary,
    Outside,
    /// Below a folder that is only known at run time.
    Unknown,
}

/// A file, a folder or a glob.
#[derive(Clone, Debug)]
pub struct Target {
    /// Absolute and normalised, unless it starts with something that is only known at run time.
    pub path: Text,
    pub(crate) machine: Machine,
}

impl Target {
    pub(crate) fn name(&self) -> &str {
        name(&self.path)
    }

    pub(crate) fn place(&self, context: &Context) -> Place {
        place(&self.path, self.machine, context)
    }

    /// The folder that a glob such as `dir/*` takes everything from, or else the path itself.
    pub(crate) fn without_wildcards(&self) -> Self {
        let mut path: &str = &self.path;
        while let Some((folder, name)) = path.rsplit_once('/').filter(|(_, name)| matches_everything(name)) {
            path = if folder.is_empty() && !name.is_empty() { "/" } else { folder };
        }
        Self { path: self.path.part(path), machine: self.machine }
    }

    /// The path as people write it.
    pub(crate) fn shown(&self, context: &Context) -> String {
        shown(&self.path, context)
    }
}

pub(crate) fn shown(path: &str, context: &Context) -> String {
    let in_home = below(path, &context.home).map(|rest| format!("~/{rest}"));
    in_home.unwrap_or_else(|| path.to_owned()).replace(GAPS, "…")
}

fn matches_everything(name: &str) -> bool {
    matches!(name, "*" | "**" | ".*" | "*.*" | ".[!.]*" | ".[^.]*" | ".??*" | "..?*" | "?*") || name.starts_with("!(")
}

pub(crate) fn name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(crate) fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None => ".",
    }
}

pub(crate) fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// What is left of `path` below `folder`.
pub(crate) fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}

pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    path == folder || below(path, folder).is_some()
}

pub(crate) fn is_glob(path: &str) -> bool {
    memchr::memchr2(b'*', b'?', path.as_bytes()).is_some()
}

/// Whether a shell would expand `glob` to `path`. `**` is any number of folders, as in what `find` lists.
pub(crate) fn expands_to(glob: &str, path: &str) -> bool {
    let name_fits = |glob: &str, name: &str| fits(glob, name) && (glob.starts_with('.') || !name.starts_with('.'));
    if let Some((folder, rest)) = glob.split_once("/**") {
        return below(path, folder).is_some() && (rest.is_empty() || fits(name(rest), name(path)));
    }
    let mut names = path.split('/');
    glob.split('/').all(|glob| names.next().is_some_and(|name| name_fits(glob, name))) && names.next().is_none()
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.starts_with(GAPS) || has_drive(path)
}

/// `path` from `folder`, without `.`, `..`, backslashes and doubled slashes.
pub(crate) fn normalise(folder: &str, path: &str) -> String {
    if is_normal(path) {
        return path.to_owned();
    }
    let start = if is_absolute(path) { "" } else { folder };
    let first = if start.is_empty() { path } else { start };
    let has_head = !first.starts_with(['/', '\\']);
    let mut names = start.split('/').chain(path.split(['/', '\\'])).filter(|name| !name.is_empty());
    let mut normal = String::with_capacity(start.len() + path.len() + 1);
    if has_head {
        normal.push_str(names.next().unwrap_or_default());
        if has_drive(&normal) {
            normal.make_ascii_uppercase();
        }
    }
    for name in names {
        match name {
            "." => {}
            ".." => normal.truncate(normal.rfind('/').unwrap_or(normal.len())),
            _ if normal.len() < LONGEST => normal.extend(["/", &name[..name.floor_char_boundary(LONGEST)]]),
            _ => {}
        }
    }
    if normal.is_empty() { "/".to_owned() } else { normal }
}

/// As nearly every path that a host reports is. The loop does not stop early, so that it is vectorised.
fn is_normal(path: &str) -> bool {
    let is_odd = |[first, second]: [u8; 2]| (second == b'\\') | (first == b'/') & matches!(second, b'/' | b'.');
    path.starts_with('/')
        && !path.ends_with('/')
        && path.len() < LONGEST
        && !path.as_bytes().array_windows().fold(false, |has_odd, pair| has_odd | is_odd(*pair))
}

/// `path` without its drive, be that `C:`, or `/mnt/c` or `/c` as Unix shells on Windows spell it.
pub(crate) fn without_drive(path: &str) -> &str {
    if has_drive(path) {
        return &path[2..];
    }
    let rest = path.strip_prefix("/mnt").or_else(|| path.strip_prefix("/cygdrive")).unwrap_or(path);
    match rest.as_bytes() {
        [b'/', b'c'..=b'f'] | [b'/', b'c'..=b'f', b'/', ..] => &rest[2..],
        _ => path.strip_prefix("/private").filter(|rest| rest.starts_with('/')).unwrap_or(path),
    }
}

/// What is left of `path` below this or any other home; empty for a home itself.
pub(crate) fn in_any_home<'p>(path: &'p str, context: &Context) -> Option<&'p str> {
    if path == context.home {
        return Some("");
    }
    below(path, &context.home).or_else(|| {
        let path = without_drive(path);
        let homes = HOMES.split_ascii_whitespace().find_map(|homes| below(path, homes));
        let in_home = homes.filter(|rest| !rest.starts_with(GAPS));
        let in_home = in_home.map(|rest| rest.split_once('/').map_or("", |(_, rest)| rest));
        in_home.or_else(|| below(path, "/root")).or((path == "/root").then_some(""))
    })
}

fn is_system_root(path: &str) -> bool {
    // None is deeper than two folders, which rules out most paths.
    path.bytes().filter(|&byte| byte == b'/').count() <= 2 && ROOTS.lines().any(|root| root.eq_ignore_ascii_case(path))
}

fn place(path: &str, machine: Machine, context: &Context) -> Place {
    let plain = without_drive(path);
    let is_root = |path: &str| path.is_empty() || is_system_root(path);
    let project = &context.project;
    // An agent that is started in the home has no project.
    let has_project = || machine == Machine::Local && *project != context.home && project != "/";
    let in_home = in_any_home(path, context);
    if path.starts_with(GAPS) {
        Place::Unknown
    } else if below(path, project).is_some() && has_project() {
        Place::InProject
    } else if in_home == Some("") {
        Place::Home
    } else if is_root(plain) || below(&context.home, path).is_some() && !TEMPORARY.contains(plain) {
        Place::Root
    } else if is_within(project, path) && has_project() {
        Place::Project
    } else if match in_home {
        Some(rest) => below(rest, "AppData/Local/Temp").or_else(|| below(rest, "tmp")).is_some(),
        None => TEMPORARY.split_ascii_whitespace().any(|folder| below(plain, folder).is_some()),
    } {
        Place::Temporary
    } else {
        Place::Outside
    }
}

/// Whether `word` is the root, or everything in it, once a variable in it turns out to be empty.
pub(crate) fn hangs_on_unset_variable(word: &str) -> bool {
    word.starts_with(UNSET) && word.contains('/') && word.chars().all(|character| "\u{1}/*".contains(character))
}
