//! Reads every file of a skill in the way that its contents call for.

use std::path::Path;

use chaperon_actions::Language;
use chaperon_model::Severity;
use chaperon_prose::Surface;
use walkdir::WalkDir;

use super::archive::{self, Allowance};
use super::content::{self, Content};
use super::discover::ENTRY;
use crate::audit::Audit;
use crate::config::{links, plugins};
use crate::document::{Document, file_name, has_extension, listed};
use crate::grade::Trigger;
use crate::instructions::Role;
use crate::survey::walk_gap;

const PROSE: &str = "md mdc mdx markdown txt text rst adoc prompt";

impl Audit<'_> {
    /// Vets all that is at or below the owner's root.
    pub(super) fn skill(&mut self) {
        let root = self.owner.root;
        let mut has_entry = !root.is_dir();
        for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|it| !is_gits_own(it.path())) {
            match entry {
                Ok(entry) if entry.path().is_dir() && (entry.depth() == 0 || !entry.path_is_symlink()) => {}
                Ok(entry) => {
                    let path = entry.path();
                    has_entry |= file_name(path) == ENTRY;
                    let is_link = entry.depth() > 0 && entry.path_is_symlink();
                    self.isolated(path, |audit| if is_link { audit.link(path) } else { audit.bundled(path) });
                }
                Err(error) => self.report.coverage.gaps.push(walk_gap(self.vetter, error)),
            }
        }
        if !has_entry {
            self.uninspected(root, b"", Severity::Low, "the folder has no SKILL.md");
        }
    }

    fn link(&mut self, path: &Path) {
        if links::leads_to_credentials(self, path) {
            return;
        }
        let (target, root) = (path.canonicalize().unwrap_or_default(), self.owner.root.canonicalize());
        if !root.is_ok_and(|root| target.starts_with(root)) {
            self.uninspected(path, b"", Severity::Low, "a link that leads out of the skill");
        }
        // Its name decides how it is used, so it is read even if its target is read too.
        if target.is_file() {
            self.bundled(path);
        }
    }

    /// Vets one file, whatever it is.
    pub(crate) fn bundled(&mut self, path: &Path) {
        if let Some(bytes) = self.read_start(path) {
            self.contents(path, &bytes, &mut Allowance::default());
        }
    }

    pub(super) fn contents(&mut self, path: &Path, bytes: &[u8], allowance: &mut Allowance) {
        match content::of(path, bytes) {
            Content::Media => return,
            Content::Text(text) => self.text(path, &text),
            Content::Damaged(text) => {
                self.uninspected(path, bytes, Severity::Low, "it is not valid UTF-8");
                self.text(path, &text);
            }
            Content::Archive(packing) => {
                let mut visit = |path: &Path, bytes: &[u8], left: &mut Allowance| self.contents(path, bytes, left);
                match archive::unpack(path, bytes, packing, allowance, &mut visit) {
                    // A compressed file is reported as what it holds.
                    Ok(()) if file_name(path).ends_with(".tar.gz") || has_extension(path, "tgz") => {}
                    Ok(()) => self.uninspected(path, bytes, Severity::Low, "an archive, whose members were scanned"),
                    Err(cause) => {
                        self.gap(path, &format!("cannot be unpacked ({cause}); inspect it yourself"));
                        self.uninspected(path, bytes, Severity::Medium, "an archive that cannot be unpacked");
                    }
                }
            }
            Content::Opaque(what) => {
                let is_inert = what == content::DATA || is_cache_of_source(path);
                self.uninspected(path, bytes, if is_inert { Severity::Low } else { Severity::Medium }, what);
                let strings = content::strings(bytes);
                let document = Document::new(path, &strings, None, self.vetter.scanner);
                let first = self.report.findings.len();
                self.passage(&document.whole(), &strings, Surface::ToolResult);
                let may_be_command = |line: &&str| line.contains(['|', '@']) || line.contains(" -");
                for line in strings.lines().filter(|line| line.contains("://")).filter(may_be_command) {
                    self.judge(&document.whole(), line, Language::Shell, Trigger::Shown);
                }
                self.report.findings[first..].iter_mut().flat_map(|it| &mut it.locations).for_each(|it| it.line = None);
            }
        }
        self.note_truncation(path, bytes);
    }

    fn text(&mut self, path: &Path, text: &str) {
        let name = file_name(path);
        let document = Document::new(path, text, None, self.vetter.scanner);
        let is_build_file =
            name.starts_with("requirements") || listed("makefile gnumakefile justfile dockerfile", &name);
        if name == ENTRY || path == self.owner.root && has_extension(path, PROSE) {
            return self.instructions(path, text, Role::Entry);
        } else if let Some(language) = Language::of(&name, text) {
            self.script(&document.whole(), language, Trigger::Bundled);
        } else if (has_extension(path, PROSE) || path.extension().is_none()) && !is_build_file {
            return self.instructions(path, text, Role::Reference);
        } else if plugins::is_manifest(path) && !is_example(path) {
            return plugins::manifest(self, path, text);
        } else {
            self.manifest(&document);
            // Prompts are often kept in YAML.
            let surface = if has_extension(path, "yaml yml") { Surface::Instructions } else { Surface::Code };
            self.passage(&document.whole(), text, surface);
        }
        self.tokens(&document);
    }
}

fn is_example(path: &Path) -> bool {
    path.parent().is_some_and(|folder| listed("examples templates assets references", &file_name(folder)))
}

/// Python leaves these behind whenever a script has run.
fn is_cache_of_source(path: &Path) -> bool {
    let source = || {
        let module = path.file_name()?.to_str()?.split('.').next()?;
        Some(path.parent().filter(|folder| folder.ends_with("__pycache__"))?.with_file_name(format!("{module}.py")))
    };
    source().is_some_and(|source| source.is_file())
}

/// What git itself keeps in `.git`. Anything else there is read, since payloads have been hidden in it.
fn is_gits_own(path: &Path) -> bool {
    let mut names =
        path.iter().skip_while(|name| *name != ".git").skip(1).map(|name| name.to_str().unwrap_or_default());
    let is_hash = |name: &str| name.len() >= 38 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    match (names.next(), names.next(), names.next()) {
        (Some("index"), None, _) | (Some("logs"), ..) => true,
        (Some("hooks"), Some(name), None) => name.ends_with(".sample"),
        (Some("objects"), Some(_), Some(name)) => is_hash(name) || name.split(['-', '.']).any(is_hash),
        _ => false,
    }
}
