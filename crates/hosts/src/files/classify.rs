//! Says what a path is to the hosts, from its spelling alone.

use std::path::Path;

use super::locate::moved;
use super::place::{APPLICATIONS, fits};
use super::{Base, Kind, Scope};
use crate::{HOSTS, Host};

/// What a path is to a host.
#[derive(Clone, Copy, Debug)]
pub struct Class {
    /// The host that it is named after.
    pub host: &'static Host,
    /// Whose it is.
    pub scope: Scope,
    /// What it is, or what the folder that holds it is.
    pub kind: Kind,
}

/// What the absolute, normalised `path` is: a host's file, one of its folders, or something in such a folder.
///
/// The disk is not read. Letter case and the kind of slash do not matter, the places of every platform count, and a
/// project's file is recognised in any folder.
pub fn classify(path: &Path, home: &Path) -> Option<Class> {
    let mut best: Option<Class> = None;
    visit(path, home, |class, relation| {
        let is_folder = !matches!(class.kind, Kind::Config(_) | Kind::SignIn);
        let fits = relation == Relation::Same || (relation == Relation::Below && is_folder);
        // `~/.claude/settings.json` also looks like the file of a project in the home.
        if fits && best.is_none_or(|best| best.scope == Scope::Project && class.scope != Scope::Project) {
            best = Some(class);
        }
    });
    best
}

/// The places that lie inside `folder`, and would go if it were deleted or be read if it were copied.
pub fn inside(folder: &Path, home: &Path) -> Vec<Class> {
    let mut classes = Vec::new();
    visit(folder, home, |class, relation| classes.extend((relation == Relation::Above).then_some(class)));
    classes
}

/// Whether some host keeps its own tokens in a file of this name. Much cheaper than [`classify`].
pub fn is_sign_in_name(name: &std::ffi::OsStr) -> bool {
    let places = HOSTS.iter().flat_map(|host| host.files.places).flat_map(|(_, places)| *places);
    let mut patterns =
        places.filter(|place| place.kind == Kind::SignIn).filter_map(|place| place.path.rsplit('/').next());
    patterns.any(|pattern| fits(pattern, name.as_encoded_bytes()))
}

/// How a path stands to a place.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Above,
    Same,
    Below,
}

fn visit(path: &Path, home: &Path, mut found: impl FnMut(Class, Relation)) {
    let path: Vec<&[u8]> = names(path).collect();
    let in_home = strip(&path, home);
    for &host in HOSTS {
        for &(base, places) in host.files.places {
            let mut compare = |rest: Option<&[&[u8]]>| {
                let Some(rest) = rest else { return };
                for place in places {
                    if let Some(relation) = relation(rest, place.path) {
                        found(Class { host, scope: base.scope(), kind: place.kind }, relation);
                    }
                }
            };
            let below_home = |folder: &str| in_home.and_then(|rest| strip(rest, Path::new(folder)));
            match base {
                Base::User { folder, moved_by } => {
                    compare(below_home(folder));
                    compare(moved_by.and_then(moved).and_then(|folder| strip(&path, &folder)));
                }
                Base::Applications => APPLICATIONS.into_iter().for_each(|folder| compare(below_home(folder))),
                Base::Managed(folders) => folders.iter().for_each(|folder| compare(strip(&path, Path::new(folder)))),
                Base::Project => (0..path.len()).for_each(|start| compare(Some(&path[start..]))),
            }
        }
    }
}

fn names(path: &Path) -> impl Iterator<Item = &[u8]> {
    path.as_os_str().as_encoded_bytes().split(|byte| matches!(byte, b'/' | b'\\')).filter(|name| !name.is_empty())
}

/// What is left of `path` below `folder`.
fn strip<'a>(path: &'a [&'a [u8]], folder: &Path) -> Option<&'a [&'a [u8]]> {
    names(folder).try_fold(path, |path, name| {
        path.split_first().filter(|(first, _)| first.eq_ignore_ascii_case(name)).map(|(_, rest)| rest)
    })
}

fn relation(path: &[&[u8]], place: &str) -> Option<Relation> {
    // Nearly every comparison ends at the first byte.
    let initial = place.as_bytes()[0];
    if path.first().is_some_and(|name| initial != b'*' && !name[0].eq_ignore_ascii_case(&initial)) {
        return None;
    }
    let mut path = path.iter();
    for pattern in place.split('/') {
        let Some(name) = path.next() else { return Some(Relation::Above) };
        fits(pattern, name).then_some(())?;
    }
    Some(if path.next().is_some() { Relation::Below } else { Relation::Same })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class(path: &str) -> Option<(&'static str, Scope, Kind)> {
        classify(Path::new(path), Path::new("/home/dev")).map(|class| (class.host.id, class.scope, class.kind))
    }

    #[test]
    fn knows_hook_files_in_every_scope_and_spelling() {
        for (path, host, scope) in [
            ("/home/dev/.claude/settings.json", "claude", Scope::User),
            ("/home/dev/app/.Claude/Settings.local.json", "claude", Scope::Project),
            (r"C:\ProgramData\Cursor\hooks.json", "cursor", Scope::Managed),
            ("/home/dev/.copilot/hooks/any.json", "copilot", Scope::User),
            ("/home/dev/.codex/config.toml", "codex", Scope::User),
        ] {
            let found = class(path).unwrap();
            assert_eq!((found.0, found.1, found.2.has_hooks()), (host, scope, true), "{path}");
        }
    }

    #[test]
    fn knows_folders_by_what_is_in_them() {
        assert_eq!(class("/home/dev/.claude/skills/a/run.sh"), Some(("claude", Scope::User, Kind::Skills)));
        assert_eq!(class("/srv/app/lib/AGENTS.md").unwrap().2, Kind::Instructions);
        assert_eq!(class("/home/dev/.codex/auth.json").unwrap().2, Kind::SignIn);
        assert!(class("/home/dev/Library/Application Support/Claude/claude_desktop_config.json").is_some());
    }

    #[test]
    fn leaves_look_alikes_alone() {
        for path in ["/home/dev/app/settings.json", "/home/dev/app/auth.json", "/home/dev/.claude", "/home/dev/skills"]
        {
            assert_eq!(class(path), None, "{path}");
        }
    }

    #[test]
    fn sees_what_a_folder_holds() {
        let holds = |folder: &str, wanted: fn(Kind) -> bool| {
            inside(Path::new(folder), Path::new("/home/dev")).iter().any(|class| wanted(class.kind))
        };
        assert!(holds("/home/dev/.codex", |kind| kind == Kind::SignIn));
        assert!(holds("/home/dev/.copilot/hooks", Kind::has_hooks));
        assert!(holds("/srv/app/.claude", Kind::has_hooks));
        assert!(!holds("/home/dev/.claude/projects", |_| true));
        assert!(!holds("/home/dev/app/src", |_| true));
    }
}
