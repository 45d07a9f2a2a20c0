//! Finds the hosts' files, the plugins and the links that are within reach.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use chaperon_hosts::files::tree::Node;
use chaperon_hosts::files::{self, Base, Format, Found, Kind, Scope};
use chaperon_hosts::{HOSTS, Host};
use chaperon_model::Gap;
use walkdir::WalkDir;

use crate::audit::gap;
use crate::document::{file_name, listed};
use crate::{Reach, Vetter};

/// Folders that tools fill, and in which no host looks for configuration.
const GENERATED: &str = ".git node_modules .venv venv __pycache__ target .next .gradle .terraform";
/// What marks a folder as a plugin.
pub(crate) const PLUGIN_MARKS: &str =
    ".claude-plugin .codex-plugin .cursor-plugin .kimi-plugin gemini-extension.json kimi.plugin.json";

pub(crate) struct Survey<'p> {
    pub(crate) project: &'p Path,
    /// Each file or folder, with the project, nested project or home that it belongs to.
    pub(crate) found: Vec<(Found, PathBuf)>,
    /// The project's root and the folders in it that have configuration of their own.
    pub(crate) roots: Vec<PathBuf>,
    /// Plugins that are known by their marks or by an installer's record, and not by the folder that holds them.
    pub(crate) plugins: Vec<(PathBuf, Scope, Option<&'static Host>)>,
    /// The folders in which git keeps a repository.
    pub(crate) repositories: Vec<PathBuf>,
    pub(crate) links: Vec<PathBuf>,
    pub(crate) gaps: Vec<Gap>,
}

impl<'p> Survey<'p> {
    pub(crate) fn new(vetter: &Vetter, reach: Reach<'p>) -> Self {
        let (Reach::Machine(project) | Reach::Folder(project)) = reach;
        let (found, roots, plugins, repositories, links, gaps) = Default::default();
        let mut survey = Self { project, found, roots, plugins, repositories, links, gaps };
        let home = &vetter.machine.home;
        let is_named = matches!(reach, Reach::Folder(_));
        if !is_named {
            survey.found.extend(files::of_user(&vetter.machine).into_iter().map(|found| (found, home.clone())));
            survey.add_local_plugins();
        }
        if is_named || project != home {
            // A folder that is no repository may be as large as the disk.
            let depth = if is_named || project.join(".git").exists() { usize::MAX } else { 1 };
            survey.walk(vetter, depth);
        }
        let mut seen = HashSet::new();
        survey.found.retain(|(found, _)| seen.insert(found.path.clone()));
        survey
    }

    /// A plugin that was installed from a folder runs from there.
    fn add_local_plugins(&mut self) {
        let lists = self.found.iter().filter(|(found, _)| file_name(&found.path) == "known_marketplaces.json");
        for (list, _) in lists {
            let text = chaperon_store::files::read_text(&list.path, chaperon_store::files::CONFIG_LIMIT);
            // Whatever is wrong with the file is reported when it is vetted.
            let Some(tree) = text.ok().flatten().and_then(|text| Node::parse(&text, Format::Json).ok()) else {
                continue;
            };
            for source in tree.select("*/source").into_iter().filter(|it| it.get("source").text() == Some("directory"))
            {
                let folder = source.get("path").text().map(PathBuf::from).filter(|folder| folder.is_dir());
                self.plugins.extend(folder.map(|folder| (folder, Scope::User, Some(list.host))));
            }
        }
    }

    fn walk(&mut self, vetter: &Vetter, depth: usize) {
        let bases = HOSTS.iter().flat_map(|host| host.files.places).filter(|(base, _)| matches!(base, Base::Project));
        let places = bases.flat_map(|(_, places)| *places);
        let marks: HashSet<_> = places.filter_map(|place| place.path.split('/').next()).collect();
        self.roots.push(self.project.to_owned());
        let mut entries = WalkDir::new(self.project).min_depth(1).max_depth(depth).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.gaps.push(walk_gap(vetter, error));
                    continue;
                }
            };
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
            let folder = path.parent().unwrap_or(path);
            if marks.contains(&*name) {
                self.roots.push(folder.to_owned());
            } else if listed(PLUGIN_MARKS, &name) {
                self.plugins.push((folder.to_owned(), Scope::Project, None));
            } else if name == ".git" && entry.file_type().is_dir() {
                self.repositories.push(path.to_owned());
            } else if name == "HEAD" && folder.join("objects").is_dir() {
                self.repositories.push(folder.to_owned());
            }
            if entry.path_is_symlink() {
                self.links.push(path.to_owned());
            } else if entry.file_type().is_dir() && listed(GENERATED, &name) {
                entries.skip_current_dir();
            }
        }
        self.roots.sort();
        self.roots.dedup();
        self.plugins.sort_by(|a, b| a.0.cmp(&b.0));
        self.plugins.dedup_by(|later, earlier| later.0.starts_with(&earlier.0));
        for root in &self.roots {
            self.found.extend(files::in_project(root).into_iter().map(|found| (found, root.clone())));
        }
    }

    /// Every folder that holds plugins or is one.
    pub(crate) fn plugin_folders(&self) -> impl Iterator<Item = (&Path, Scope, Option<&'static Host>)> {
        let installed = self.found.iter().map(|(found, _)| found).filter(|found| found.kind == Kind::Plugins);
        let installed = installed.map(|found| (&*found.path, found.scope, Some(found.host)));
        installed.chain(self.plugins.iter().map(|(folder, scope, host)| (&**folder, *scope, *host)))
    }
}

/// The files at or below `root` in order, through links, without the folders that tools fill.
pub(crate) fn files_below(vetter: &Vetter, root: &Path, gaps: &mut Vec<Gap>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| {
        let is_generated = || entry.depth() > 0 && listed(GENERATED, &entry.file_name().to_string_lossy());
        // Links can lead to one folder in exponentially many ways, and one that leads upwards would take in the disk.
        let is_new = |target: PathBuf| !root.starts_with(&target) && seen.insert(target);
        let is_detour = entry.depth() > 0 && entry.path_is_symlink() && !entry.path().canonicalize().is_ok_and(is_new);
        !entry.file_type().is_dir() || !is_generated() && !is_detour
    });
    let mut files = Vec::new();
    for entry in entries {
        match entry {
            Ok(entry) => files.extend((!entry.file_type().is_dir()).then(|| entry.into_path())),
            // A loop leads to what is read anyway, and a dangling link to nothing.
            Err(error) if error.io_error().is_none_or(|cause| cause.kind() == std::io::ErrorKind::NotFound) => {}
            Err(error) => gaps.push(walk_gap(vetter, error)),
        }
    }
    files
}

pub(crate) fn walk_gap(vetter: &Vetter, error: walkdir::Error) -> Gap {
    let path = error.path().map(Path::to_owned).unwrap_or_default();
    let cause = error.into_io_error().unwrap_or_else(|| std::io::Error::other("links form a loop"));
    gap(vetter, &path, &chaperon_store::Error::io(&path)(cause).cause())
}
