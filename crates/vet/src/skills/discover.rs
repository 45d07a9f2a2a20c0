//! Finds the folders that are skills.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use chaperon_hosts::Host;
use chaperon_hosts::files::{Kind, Scope};
use chaperon_model::Gap;

use crate::document::{file_name, has_extension};
use crate::survey::{Survey, files_below};
use crate::{Vetter, frontmatter};

pub(super) const ENTRY: &str = "skill.md";

pub(super) struct Candidate {
    /// Its folder, or its only file.
    pub(super) path: PathBuf,
    entry: PathBuf,
    /// The folder in which it was looked for.
    holder: PathBuf,
    pub(super) source: String,
    pub(super) host: Option<&'static Host>,
}

impl Candidate {
    pub(super) fn name(&self) -> String {
        const LONGEST_FRONTMATTER: u64 = 16 << 10;
        let declared = || {
            let mut start = Vec::new();
            chaperon_store::files::open(&self.entry).ok()??.0.take(LONGEST_FRONTMATTER).read_to_end(&mut start).ok()?;
            frontmatter::parse(&encoding_rs::UTF_8.decode(&start).0)?.tree.get("name").text().map(String::from)
        };
        declared().unwrap_or_else(|| self.path.file_name().unwrap_or_default().to_string_lossy().into_owned())
    }

    /// Its path below the folder that holds it, which names its plugin and marketplace.
    pub(super) fn origin(&self) -> std::borrow::Cow<'_, str> {
        self.path.strip_prefix(&self.holder).unwrap_or(&self.path).to_string_lossy()
    }
}

#[derive(Default)]
pub(super) struct Discovery {
    pub(super) candidates: Vec<Candidate>,
    pub(super) gaps: Vec<Gap>,
    /// Hosts share skills through links.
    seen: HashSet<PathBuf>,
}

impl Discovery {
    pub(super) fn installed(vetter: &Vetter, survey: &Survey, is_wanted: impl Fn(Scope) -> bool) -> Self {
        let mut discovery = Self::default();
        for (found, _) in survey.found.iter().filter(|(found, _)| found.kind == Kind::Skills && is_wanted(found.scope))
        {
            let source = format!("{} {:?}", found.host.id, found.scope).to_lowercase();
            // Pi takes a lone Markdown file for a skill.
            for file in discovery.search(vetter, &found.path, &source, Some(found.host)) {
                if file.parent() == Some(&found.path) && has_extension(&file, "md") && file_name(&file) != "readme.md" {
                    discovery.add(&file, &file, &found.path, &source, Some(found.host));
                }
            }
        }
        for (folder, _, host) in survey.plugin_folders().filter(|&(_, scope, _)| is_wanted(scope)) {
            let source = host.map_or("plugin".to_owned(), |host| format!("{} plugin", host.id));
            discovery.search(vetter, folder, &source, host);
        }
        discovery
    }

    /// A path that holds no `SKILL.md` is taken for one skill, so that whatever is named gets read.
    pub(super) fn named(vetter: &Vetter, paths: &[PathBuf]) -> Self {
        let mut discovery = Self::default();
        for path in paths {
            let path = path.parent().filter(|_| file_name(path) == ENTRY).unwrap_or(path);
            let before = discovery.seen.len();
            let files = discovery.search(vetter, path, "path", None);
            if discovery.seen.len() == before && !files.iter().any(|file| file_name(file) == ENTRY) {
                discovery.add(path, path, path, "path", None);
            }
        }
        discovery
    }

    /// Adds the skills below `holder`, and gives all its files. A skill within a skill is part of that.
    fn search(&mut self, vetter: &Vetter, holder: &Path, source: &str, host: Option<&'static Host>) -> Vec<PathBuf> {
        let files = files_below(vetter, holder, &mut self.gaps);
        let entries = files.iter().filter(|file| file_name(file) == ENTRY);
        let mut skills: Vec<_> = entries.filter_map(|entry| Some((entry.parent()?, entry))).collect();
        skills.sort();
        skills.dedup_by(|inner, outer| inner.0.starts_with(outer.0));
        skills.into_iter().for_each(|(folder, entry)| self.add(folder, entry, holder, source, host));
        files
    }

    fn add(&mut self, path: &Path, entry: &Path, holder: &Path, source: &str, host: Option<&'static Host>) {
        if self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            let (path, entry, holder, source) = (path.into(), entry.into(), holder.into(), source.into());
            self.candidates.push(Candidate { path, entry, holder, source, host });
        }
    }
}
