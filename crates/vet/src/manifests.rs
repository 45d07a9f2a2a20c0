//! Build files, which hold commands and name packages in a syntax of their own.

use std::path::Path;

use chaperon_actions::Language;
use chaperon_hosts::files::Format;
use chaperon_hosts::files::tree::Node;

use crate::audit::Audit;
use crate::document::{Document, Spot, file_name, listed, members, texts};
use crate::grade::Trigger;

/// The scripts that `npm install` runs.
const LIFECYCLE: &str = "preinstall install postinstall prepare";

impl Audit<'_> {
    /// Judges the commands and packages in `document`, if it is a build file or a notebook.
    pub(crate) fn manifest(&mut self, document: &Document) {
        let name = file_name(document.path);
        let tree = || Node::parse(document.text, Format::Json).ok();
        if name == "package.json" {
            tree().inspect(|tree| self.package(document, tree));
        } else if name.ends_with(".ipynb") {
            tree().inspect(|tree| self.notebook(document, tree));
        } else if name.starts_with("requirements") && name.ends_with(".txt") {
            self.each_line(document, |line| {
                Some(format!("pip install {}", shlex::try_quote(line.split(' ').next()?).ok()?))
            });
        } else if listed("makefile gnumakefile justfile", &name) || name.ends_with(".mk") {
            self.each_line(document, |line| {
                let recipe = line.strip_prefix(['\t', ' '])?.trim_start().trim_start_matches(['@', '-', '+']);
                Some(recipe.replace("$(HOME)", "$HOME").replace("$$", "$"))
            });
        }
    }

    fn each_line(&mut self, document: &Document, command: impl Fn(&str) -> Option<String>) {
        for line in document.text.lines() {
            if let (Some(command), Some(start)) = (command(line), document.offset_of(line)) {
                self.code(&document.part(start..start + line.len()), &command, Language::Shell, Trigger::Bundled);
            }
        }
    }

    fn package(&mut self, document: &Document, tree: &Node) {
        for script in tree.select("scripts/*") {
            let trigger = if listed(LIFECYCLE, &script.key) { Trigger::Automatic } else { Trigger::Bundled };
            self.code(&document.at(script), script.text().unwrap_or_default(), Language::Shell, trigger);
        }
        for package in members(tree, "dependencies devDependencies optionalDependencies").flat_map(Node::members) {
            let spec = format!("{}@{}", package.key, package.text().unwrap_or_default());
            let command = format!("npm install {}", shlex::try_quote(&spec).unwrap_or_default());
            self.judge(&document.at(package), &command, Language::Shell, Trigger::Bundled);
        }
    }

    fn notebook(&mut self, document: &Document, tree: &Node) {
        for cell in tree.get("cells").items().iter().filter(|cell| cell.get("cell_type").text() == Some("code")) {
            let source: String = texts(cell.get("source")).collect();
            let spot = document.at(cell.get("source"));
            self.code(&spot, &source, Language::Python, Trigger::Bundled);
            for command in source.lines().filter_map(|line| line.trim_start().strip_prefix('!')) {
                self.code(&spot, command, Language::Shell, Trigger::Bundled);
            }
        }
    }

    /// Judges the script `name` of the owner's `package.json`, which `from` runs.
    pub(crate) fn package_script(&mut self, from: &Spot, name: &str, trigger: Trigger) {
        let path = self.owner.root.join("package.json");
        self.descend(from, path.join(Path::new(name).file_name().unwrap_or_default()), |audit| {
            let Some(text) = audit.read(&path) else { return };
            let Ok(tree) = Node::parse(&text, Format::Json) else { return };
            let document = Document::new(&path, &text, Some(&tree), audit.vetter.scanner);
            let names =
                if listed("install i ci", name) { LIFECYCLE.into() } else { format!("pre{name} {name} post{name}") };
            for script in members(tree.get("scripts"), &names) {
                audit.code(&document.at(script), script.text().unwrap_or_default(), Language::Shell, trigger);
            }
        });
    }
}
