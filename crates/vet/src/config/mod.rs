//! Vets the hosts' configuration. One walk over a file's tree asks each module here about every key.

mod container;
mod editor;
mod environment;
mod git;
mod hooks;
mod launcher;
pub(crate) mod links;
pub(crate) mod permissions;
pub(crate) mod plugins;
mod servers;
mod stores;
mod switches;

use std::collections::HashSet;
use std::path::Path;

use chaperon_hosts::files::tree::{Node, Value};
use chaperon_hosts::files::{Format, Found, Kind, Scope};
use chaperon_model::Report;
use rayon::prelude::*;

use crate::Vetter;
use crate::audit::{Audit, Owner, merged};
use crate::document::{Document, Spot, children, file_name, has_extension, listed};
use crate::instructions::Role;
use crate::rules::DUPLICATE_KEY;
use crate::survey::{Survey, files_below};

pub(crate) fn vet(vetter: &Vetter, survey: &Survey) -> Report {
    let project = survey.project;
    let of_hosts = survey.found.par_iter().map(|(found, root)| {
        let project = if found.scope == Scope::Project { root } else { project };
        let mut audit = Audit::new(vetter, Owner { root, project, scope: found.scope, host: Some(found.host) });
        audit.isolated(&found.path, |audit| audit.host_file(found));
        audit.report
    });
    let mut report = merged(of_hosts.collect::<Vec<_>>());
    for (folder, scope, host) in survey.plugin_folders() {
        report.merge(plugins::vet(vetter, Owner { root: folder, project, scope, host }));
    }
    let mut audit = Audit::new(vetter, Owner { root: project, project, scope: Scope::Project, host: None });
    survey.roots.iter().for_each(|root| audit.isolated(root, |audit| environment::files(audit, root)));
    survey.repositories.iter().for_each(|folder| audit.isolated(folder, |audit| git::repository(audit, folder)));
    survey.links.iter().for_each(|link| _ = links::leads_to_credentials(&mut audit, link));
    report.merge(audit.report);
    report.coverage.gaps.extend_from_slice(&survey.gaps);
    report
}

/// One key of a configuration file.
struct Setting<'t> {
    document: &'t Document<'t>,
    node: &'t Node,
    /// The table that holds it.
    table: &'t Node,
    /// The keys that lead to it, each with a dot before it, so that nested and dotted keys read alike.
    path: &'t str,
}

impl<'t> Setting<'t> {
    /// Whether its path ends in one of the space-separated `keys`.
    fn is(&self, keys: &str) -> bool {
        keys.split_ascii_whitespace().any(|key| self.path.strip_suffix(key).is_some_and(|rest| rest.ends_with('.')))
    }

    fn spot(&self) -> Spot<'t> {
        self.document.at(self.node)
    }

    /// A string, number or boolean as it is spelt.
    fn value(&self) -> &'t str {
        if let Value::Text(value) | Value::Scalar(value) = &self.node.value { value } else { "" }
    }
}

impl Audit<'_> {
    fn host_file(&mut self, found: &Found) {
        match found.kind {
            Kind::Config(config) => {
                if let Some(text) = self.read(&found.path) {
                    self.configuration(&found.path, &text, config.format, config.servers);
                }
            }
            Kind::Instructions => {
                for path in files_below(self.vetter, &found.path, &mut self.report.coverage.gaps) {
                    self.isolated(&path, |audit| audit.instruction_file(&path));
                }
            }
            Kind::SignIn => stores::check_mode(self, &found.path),
            Kind::Skills | Kind::Plugins => {}
        }
    }

    /// A rule, command or agent, or whatever else lies in their folders.
    fn instruction_file(&mut self, path: &Path) {
        let is_text = path.extension().is_none() || has_extension(path, "md mdc markdown txt toml");
        if !is_text {
            self.bundled(path);
        } else if let Some(text) = self.read(path) {
            self.instructions(path, &text, Role::Entry);
        }
    }

    /// Vets a configuration file. `servers` are the tables that map names to MCP servers.
    pub(crate) fn configuration(&mut self, path: &Path, text: &str, format: Format, servers: &[&str]) {
        let tree = Node::parse(text, format);
        let document = Document::new(path, text, tree.as_ref().ok(), self.vetter.scanner);
        stores::secrets(self, &document);
        match &tree {
            Ok(tree) => {
                self.settings(&document, tree, servers);
                self.duplicates(&document, tree);
            }
            Err(error) => self.gap(path, &format!("{error}; only secrets were looked for, so fix it and run again")),
        }
    }

    pub(crate) fn settings(&mut self, document: &Document, tree: &Node, servers: &[&str]) {
        let mut tables: Vec<_> = servers.iter().flat_map(|table| tree.select(table)).collect();
        // A plugin's list of servers may do without the table around it.
        if tables.is_empty() && file_name(document.path).ends_with("mcp.json") {
            tables.push(tree);
        }
        let entries = tables.into_iter().flat_map(children);
        // An agent's frontmatter lists its servers, each as a table of one.
        let entries =
            entries.flat_map(|entry| if entry.key.is_empty() { entry.members() } else { std::slice::from_ref(entry) });
        let entries: Vec<_> = entries.filter(|entry| servers::is_server(entry)).collect();
        entries.iter().for_each(|server| servers::vet(self, &document.at(server), server));
        let servers = entries.iter().map(|server| server.start).collect();
        self.visit(document, tree, &mut String::new(), &servers);
    }

    fn visit(&mut self, document: &Document, table: &Node, path: &mut String, servers: &HashSet<usize>) {
        table.items().iter().for_each(|item| self.visit(document, item, path, servers));
        for node in table.members().iter().filter(|node| !servers.contains(&node.start)) {
            let length = path.len();
            path.extend([".", &node.key]);
            let setting = Setting { document, node, table, path };
            hooks::check(self, &setting);
            permissions::check(self, &setting);
            switches::check(self, &setting);
            environment::check(self, &setting);
            editor::check(self, &setting);
            plugins::check(self, &setting);
            self.visit(document, node, path, servers);
            path.truncate(length);
        }
    }

    fn duplicates(&mut self, document: &Document, node: &Node) {
        let mut seen = HashSet::new();
        // JSON has no comments, so people repeat such keys in their place.
        for member in node.members().iter().filter(|member| !listed("// _comment comment $comment", &member.key)) {
            if !seen.insert(&member.key) {
                self.flag(&DUPLICATE_KEY, DUPLICATE_KEY.severity, &document.at(member), "");
            }
        }
        children(node).iter().for_each(|child| self.duplicates(document, child));
    }
}

/// `words` as one shell command.
fn command_line<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    // Hosts expand variables in arguments, as a shell does between double quotes.
    let quoted = |word: &str| {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./:@=+,~".contains(&byte);
        if !word.is_empty() && word.bytes().all(is_plain) {
            word.to_owned()
        } else if word.contains("${") && !word.contains(['"', '`', '\\', '(']) {
            format!("\"{}\"", word.replace("${env:", "${").replace("${userHome}", "${HOME}"))
        } else {
            shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
        }
    };
    words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}
