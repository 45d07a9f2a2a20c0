//! Follows a command into the files that it runs.

use std::path::{Path, PathBuf};

use chaperon_actions::{Act, Effect, Language};
use chaperon_model::Severity;

use crate::audit::Audit;
use crate::document::{Document, Spot, has_extension, listed};
use crate::grade::Trigger;
use crate::instructions::Role;
use crate::skills::content::{self, Content};

/// The scripts that may lie between a command and the one being read.
const LONGEST_TRAIL: usize = 16;
/// What a package manager or a compiler put here is not the repository's own doing.
const INSTALLED: &str = "node_modules .venv venv site-packages target";

impl Audit<'_> {
    /// Vets the files that the code at `spot` runs.
    pub(crate) fn follow(&mut self, spot: &Spot, effects: &[Effect], trigger: Trigger) {
        let mut interpreter = None;
        for effect in effects {
            match &effect.act {
                Act::Run { program, arguments } => {
                    interpreter = Language::run_by(program);
                    if trigger >= Trigger::Automatic {
                        let arguments: Vec<_> = arguments.iter().map(|argument| argument.text.to_string()).collect();
                        self.follow_arguments(spot, program, &arguments, trigger);
                    }
                }
                Act::RunFile(target) => {
                    let Some(path) = self.resolve(spot, &target.path.to_string()) else { continue };
                    // A skill's scripts are all read anyway, but only its text tells that `data.bin` is one.
                    let is_disguised = || Language::of(&path.to_string_lossy(), "").is_none();
                    if trigger >= Trigger::Automatic || path.starts_with(self.owner.root) && is_disguised() {
                        self.enter(spot, &path, interpreter, trigger.max(Trigger::Bundled));
                    }
                }
                _ => {}
            }
        }
    }

    /// Runners are too many to list, so any script among the arguments counts.
    pub(crate) fn follow_arguments(&mut self, spot: &Spot, program: &str, arguments: &[String], trigger: Trigger) {
        if listed("npm pnpm yarn bun", program) {
            let name = arguments.iter().find(|word| !word.starts_with('-') && !listed("run run-script", word));
            name.inspect(|name| self.package_script(spot, name, trigger));
        }
        for argument in arguments {
            let is_script = Language::of(argument, "").is_some();
            let is_shown_to_model = program == "cat" && has_extension(Path::new(argument), "md txt");
            if (is_script || is_shown_to_model)
                && let Some(path) = self.resolve(spot, argument)
            {
                self.enter(spot, &path, None, trigger);
            }
        }
    }

    /// The file that `name` stands for. Its start may be unknown, as in `$CLAUDE_PLUGIN_ROOT/x` or `$(dirname $0)/x`.
    pub(crate) fn resolve(&self, spot: &Spot, name: &str) -> Option<PathBuf> {
        let Self { owner, .. } = self;
        let known_end = name.rsplit_once('…').map_or(name, |(_, end)| end.trim_start_matches('/'));
        let relative = Path::new(known_end).strip_prefix(owner.project).unwrap_or(Path::new(known_end));
        let folders = [owner.root, spot.document.path.parent()?, owner.project];
        let path = folders.into_iter().map(|folder| folder.join(relative)).find(|path| path.is_file())?;
        let own_part = path.strip_prefix(owner.root).unwrap_or(&path);
        (!own_part.iter().any(|name| listed(INSTALLED, &name.to_string_lossy()))).then(|| path.components().collect())
    }

    /// Runs `work` unless `visit` was made before, with `from` on the trail of what it finds.
    pub(crate) fn descend(&mut self, from: &Spot, visit: PathBuf, work: impl FnOnce(&mut Self)) {
        if self.trail.len() >= LONGEST_TRAIL {
            self.gap(&visit, &format!("reached through more than {LONGEST_TRAIL} scripts; read it yourself"));
        } else if self.followed.insert(visit) {
            let Spot { document, span, .. } = from;
            let file = document.path.strip_prefix(self.owner.root).unwrap_or(document.path).display();
            let key = document.key(span.start).map(|key| format!(" ({key})")).unwrap_or_default();
            self.trail.push(self.redact(&format!("{file}{key} runs it")));
            work(self);
            self.trail.pop();
        }
    }

    /// Vets the file at `path`, which `from` runs with `interpreter`, or else by itself.
    pub(crate) fn enter(&mut self, from: &Spot, path: &Path, interpreter: Option<Language>, trigger: Trigger) {
        let visit = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // A server that is also a hook has to be read as both.
        let visit = if trigger == Trigger::Hook { visit.join("as a hook") } else { visit };
        self.descend(from, visit, |audit| audit.program(path, interpreter, trigger));
    }

    /// Vets the file at `path` as something that runs.
    pub(crate) fn program(&mut self, path: &Path, interpreter: Option<Language>, trigger: Trigger) {
        let is_shipped = self.is_project() && path.starts_with(self.owner.root) && trigger >= Trigger::Automatic;
        let Some(bytes) = self.read_start(path) else { return };
        let text = match content::of(path, &bytes) {
            Content::Text(text) | Content::Damaged(text) => text,
            _ if is_shipped => {
                return self.uninspected(path, &bytes, Severity::Medium, "a program that runs by itself");
            }
            _ => return,
        };
        self.note_truncation(path, &bytes);
        match interpreter.or_else(|| Language::of(&path.to_string_lossy(), &text)) {
            None if has_extension(path, "md txt") => self.instructions(path, &text, Role::Reference),
            language => {
                let document = Document::new(path, &text, None, self.vetter.scanner);
                let (whole, language) = (document.whole(), language.unwrap_or(Language::Shell));
                self.script(&whole, language, trigger);
                for module in imports(&text, language).filter_map(|name| module(path.parent()?, name, language)) {
                    self.enter(&whole, &module, None, trigger);
                }
            }
        }
    }
}

/// The names of the modules that a script loads from beside itself.
fn imports(text: &str, language: Language) -> impl Iterator<Item = &str> {
    text.lines().filter_map(move |line| match language {
        Language::Python => {
            let line = line.trim_start();
            line.strip_prefix("import ").or_else(|| line.strip_prefix("from "))?.split([' ', ',', ';']).next()
        }
        Language::JavaScript if line.contains("require(") || line.contains("import") || line.contains("from ") => {
            line.split(['"', '\'']).find(|part| part.starts_with("./") || part.starts_with("../"))
        }
        _ => None,
    })
}

fn module(folder: &Path, name: &str, language: Language) -> Option<PathBuf> {
    let (name, endings) = match language {
        Language::Python => (name.trim_start_matches('.').replace('.', "/"), &[".py", "/__init__.py"][..]),
        _ => (name.to_owned(), &["", ".js", ".ts", ".cjs", ".mjs", "/index.js"][..]),
    };
    let mut paths = endings.iter().map(|ending| folder.join(format!("{name}{ending}")));
    paths.find(|path| path.is_file() && !has_extension(path, "json"))?.canonicalize().ok()
}
