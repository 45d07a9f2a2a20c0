//! Lists the files that hold session content.

use std::borrow::Cow;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use chaperon_hosts::files::{self, Machine};
use chaperon_hosts::sessions::{Format, Layout, Project, Role, Timeline};
use chaperon_hosts::{HOSTS, Host};
use chaperon_model::Route;
use chaperon_store::Error;
use chaperon_store::files::{CONFIG_LIMIT, TEMPORARY_PREFIX, read_text};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use walkdir::WalkDir;

use crate::Filter;
use crate::recognise::recognise;

/// A file that holds session content.
#[derive(Clone, Debug)]
pub struct StoreFile {
    /// Where it is.
    pub path: PathBuf,
    /// The host that wrote it; none for a file that the user named and no host is known to write.
    pub host: Option<&'static Host>,
    /// How to read it.
    pub format: Format,
    /// What it is to its session.
    pub role: Role,
    /// Whether the host may write its contents back into the user's project. A database says so for each table.
    pub restored: bool,
    /// What its host keeps elsewhere, where it cannot be read.
    pub caveat: Option<&'static str>,
    /// Its size on disk, with its write-ahead log.
    pub size: u64,
    /// When it, or its write-ahead log, last changed.
    pub modified: Timestamp,
    /// The session's id, if the path tells it, and otherwise empty.
    pub session: String,
    /// The session's directory, if it is known without reading the file, and otherwise empty.
    pub project: String,
}

impl StoreFile {
    /// Whether it holds a conversation, the user's or a subagent's, and not only a copy or an attachment.
    pub fn is_transcript(&self) -> bool {
        !matches!(self.role, Role::Side(_))
    }

    /// The route of a tool's output that the host saved apart from the transcript; none for any other file.
    pub(crate) fn saved_output(&self) -> Option<Route> {
        let Role::Side(route @ (Route::ToolResult | Route::CommandOutput)) = self.role else { return None };
        Some(route)
    }

    /// The state to start reading its records in.
    pub fn timeline(&self) -> Timeline {
        Timeline::new(&self.session, &self.project, self.role == Role::Subagent)
    }
}

/// The files that were found, sorted by path.
#[derive(Debug, Default)]
pub struct Listing {
    /// What may hold wanted content. The [`Filter`] must still be applied to what is in them.
    pub files: Vec<StoreFile>,
    /// What exists and cannot be read, and why.
    pub gaps: Vec<(PathBuf, String)>,
}

/// Lists the files in every host's stores, without opening a transcript.
pub fn discover(machine: &Machine, filter: &Filter) -> Listing {
    let mut finder = Finder::new(machine, filter);
    let mut walked = HashSet::default();
    for Root { host, path: root, layouts } in roots(machine).iter().filter(|root| filter.has_host(Some(root.host))) {
        if !walked.insert((host.id, root.canonicalize().unwrap_or_else(|_| root.clone()))) {
            continue;
        }
        let enter = |folder: &Path| below(root, folder, |path| layouts.iter().any(|layout| layout.may_be_in(path)));
        finder.walk(root, enter, |finder, path, is_link| {
            finder.add_from_store(host, root, layouts, path, is_link);
        });
    }
    finder.finish()
}

/// Lists the given files, and every file in the given folders. A file counts as a host's if its path or its records
/// say so. A path that does not exist is an error.
pub fn discover_paths(machine: &Machine, paths: &[PathBuf], filter: &Filter) -> chaperon_store::Result<Listing> {
    let mut finder = Finder::new(machine, filter);
    let (here, anywhere) = (roots(machine), roots(&Machine::isolated(Path::new(""))));
    for given in paths {
        given.symlink_metadata().map_err(Error::io(given))?;
        let given = std::path::absolute(given).map_err(Error::io(given))?;
        if !given.exists() {
            finder.listing.gaps.push((given.clone(), "a symbolic link that leads nowhere; remove it".into()));
        }
        // The files of a folder come one after another, and lie in the same stores.
        let (mut folder, mut stores) = (PathBuf::new(), Vec::new());
        let add = |finder: &mut Finder<'_>, path: &Path, is_link| {
            if let Some(parent) = path.parent().filter(|parent| parent.as_os_str() != folder.as_os_str()) {
                (folder, stores) = (parent.to_owned(), stores_around(parent, &here, &anywhere));
            }
            if stores.iter().any(|(root, top)| finder.add_from_store(root.host, top, &root.layouts, path, is_link)) {
                return;
            }
            if !finder.is_sign_in(path, is_link) {
                finder.add_unknown(path, &anywhere);
            } else if path == given {
                finder.listing.gaps.push((given.clone(), "a host's sign-in store, which is never opened".into()));
            }
        };
        finder.walk(&given, |_| true, add);
    }
    Ok(finder.finish())
}

/// The stores that `folder` lies in, each with its top. One may be in another home than the user's, such as a backup.
fn stores_around<'r>(folder: &Path, here: &'r [Root], anywhere: &'r [Root]) -> Vec<(&'r Root, PathBuf)> {
    let own = here.iter().filter(|root| folder.starts_with(&root.path)).map(|root| (root, root.path.clone()));
    let copied = folder.ancestors().flat_map(|top| {
        let fits = move |root: &&Root| root.path.file_name() == top.file_name() && top.ends_with(&root.path);
        anywhere.iter().filter(fits).map(move |root| (root, top.to_owned()))
    });
    own.chain(copied).collect()
}

/// One place where a store may be.
struct Root {
    host: &'static Host,
    path: PathBuf,
    layouts: Vec<Layout>,
}

fn roots(machine: &Machine) -> Vec<Root> {
    let mut roots = Vec::new();
    for &host in HOSTS {
        for store in (host.sessions.stores)(machine) {
            roots.extend(store.roots.into_iter().map(|path| Root { host, path, layouts: store.layouts.clone() }));
        }
    }
    roots
}

/// Calls `then` with the names that lead from `root` to `path`, without the suffix of a compressed file.
fn below(root: &Path, path: &Path, then: impl FnOnce(&[&str]) -> bool) -> bool {
    let Ok(relative) = path.strip_prefix(root) else { return false };
    let relative = relative.to_string_lossy();
    let plain = [".zst", ".gz"].iter().find_map(|suffix| relative.strip_suffix(suffix)).unwrap_or(&relative);
    then(&Vec::from_iter(plain.split(std::path::is_separator).filter(|name| !name.is_empty())))
}

struct Finder<'a> {
    machine: &'a Machine,
    filter: &'a Filter,
    listing: Listing,
    /// The directory of each session, by the file that lists it.
    projects: HashMap<PathBuf, HashMap<String, String>>,
}

impl<'a> Finder<'a> {
    fn new(machine: &'a Machine, filter: &'a Filter) -> Self {
        Self { machine, filter, listing: Listing::default(), projects: HashMap::default() }
    }

    fn finish(mut self) -> Listing {
        self.listing.files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        self.listing.files.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
        self.listing.gaps.sort();
        self.listing.gaps.dedup();
        self.listing
    }

    fn walk(&mut self, root: &Path, enter: impl Fn(&Path) -> bool, mut found: impl FnMut(&mut Self, &Path, bool)) {
        let entries = WalkDir::new(root).follow_links(true).into_iter();
        for entry in entries.filter_entry(|entry| !entry.file_type().is_dir() || enter(entry.path())) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() || is_companion(entry.path()) => {}
                Ok(entry) => found(self, entry.path(), entry.path_is_symlink()),
                // An error without a cause is a link to a folder above, which is being read anyway.
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    match error.into_io_error() {
                        Some(cause) if enter(&path) => self.gap(&path, cause),
                        Some(_) => found(self, &path, true),
                        None => {}
                    }
                }
            }
        }
    }

    fn gap(&mut self, path: &Path, cause: io::Error) {
        if !matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
            self.listing.gaps.push((path.to_owned(), Error::io(path)(cause).cause()));
        }
    }

    /// Whether `path` is, or leads to, a file with a host's own tokens, in this home or any other.
    fn is_sign_in(&self, path: &Path, is_link: bool) -> bool {
        if !is_link && !path.file_name().is_some_and(files::is_sign_in_name) {
            return false;
        }
        let is = |path: &Path| {
            let mut homes = path.ancestors().skip(1).chain([self.machine.home.as_path()]);
            homes.any(|home| files::classify(path, home).is_some_and(|class| class.kind == files::Kind::SignIn))
        };
        is(path) || path.canonicalize().is_ok_and(|target| target != path && is(&target))
    }

    /// Says whether the file is of a kind that the store holds.
    fn add_from_store(
        &mut self,
        host: &'static Host,
        root: &Path,
        kinds: &[Layout],
        path: &Path,
        is_link: bool,
    ) -> bool {
        below(root, path, |names| {
            let Some((layout, session)) = kinds.iter().find_map(|kind| Some((kind, kind.matches(names)?))) else {
                return false;
            };
            // Only a UUID is surely the id that the records give too.
            let is_other_session = session.len() == 36 && !self.filter.has_session(session);
            // A database may hold both sessions and tokens, and its reader tells them apart.
            let is_sign_in = is_link && !matches!(layout.format, Format::Database(_)) && self.is_sign_in(path, is_link);
            if is_other_session || is_sign_in || !self.filter.has_host(Some(host)) {
                return true;
            }
            let Some(mut file) = self.describe(path, layout) else { return true };
            if matches!(layout.format, Format::Encrypted) {
                let reason = format!("{} encrypts the sessions here, so they cannot be read", host.name);
                self.listing.gaps.push((path.parent().unwrap_or(path).to_owned(), reason));
                return true;
            }
            if layout.superseded_by.is_some_and(|name| path.with_file_name(name).exists()) {
                file.role = Role::Side(Route::Stored);
            }
            let project = layout.project.and_then(|find| find(root, names));
            file.project = project.and_then(|project| self.project(project, session)).unwrap_or_default();
            self.listing.files.push(StoreFile { host: Some(host), session: session.to_owned(), ..file });
            true
        })
    }

    fn add_unknown(&mut self, path: &Path, roots: &[Root]) {
        let Some(mut file) = self.describe(path, &Layout::unknown("")) else { return };
        let layouts = roots.iter().flat_map(|root| root.layouts.iter().map(|layout| (root.host, layout)));
        if let Some((host, format)) = recognise(&file, layouts) {
            file = StoreFile { host: Some(host), format, role: Role::Transcript, ..file };
        }
        if self.filter.has_host(file.host) {
            self.listing.files.push(file);
        }
    }

    /// None if the file is older than the filter allows, or cannot be looked at.
    fn describe(&mut self, path: &Path, layout: &Layout) -> Option<StoreFile> {
        let time = |metadata: &Metadata| metadata.modified().ok().and_then(|time| Timestamp::try_from(time).ok());
        let metadata = path.metadata().map_err(|cause| self.gap(path, cause)).ok()?;
        let (mut size, mut modified) = (metadata.len(), time(&metadata));
        if matches!(layout.format, Format::Database(_) | Format::Unknown)
            && let Ok(log) = crate::database::companion(path, "-wal").metadata()
        {
            (size, modified) = (size + log.len(), modified.max(time(&log)));
        }
        let modified = modified.unwrap_or_else(Timestamp::now);
        let Layout { format, role, restored, caveat, .. } = *layout;
        let (path, session, project) = (path.to_owned(), String::new(), String::new());
        let file = StoreFile { path, host: None, format, role, restored, caveat, size, modified, session, project };
        self.filter.has_time(modified).then_some(file)
    }

    fn project(&mut self, project: Project, session: &str) -> Option<String> {
        let (file, read) = match project {
            Project::Named(directory) => return Some(directory),
            Project::Listed { file, read } => (file, read),
        };
        let listed = self.projects.entry(file).or_insert_with_key(|file| {
            read_text(file, CONFIG_LIMIT).ok().flatten().iter().flat_map(|text| read(text)).collect()
        });
        listed.get(session).or(listed.get("")).cloned()
    }
}

/// Whether a file is part of a database beside it, or one that we are writing.
fn is_companion(path: &Path) -> bool {
    let name = path.file_name().map_or(Cow::Borrowed(""), |name| name.to_string_lossy());
    let database = ["-wal", "-shm", "-journal"].iter().find_map(|suffix| name.strip_suffix(suffix));
    name.starts_with(TEMPORARY_PREFIX) || database.is_some_and(|name| path.with_file_name(name).exists())
}
