//! Plugins: where they come from, and what the installed ones carry besides skills.

use std::path::Path;

use chaperon_actions::Language;
use chaperon_hosts::files::Format;

use chaperon_model::{Report, Severity};
use chaperon_packages::{Ecosystem, Spec};
use rayon::prelude::*;

use super::launcher::names_a_release;
use super::{Setting, command_line};
use crate::Vetter;
use crate::audit::{Audit, Owner, merged};
use crate::document::{file_name, has_extension, listed, members, texts};
use crate::grade::Trigger;
use crate::rules::PLUGIN_UNPINNED;
use crate::survey::{PLUGIN_MARKS, files_below};

const MANIFESTS: &str = "hooks.json mcp.json .mcp.json mcp_config.json .lsp.json plugin.json kimi.plugin.json \
    gemini-extension.json manifest.json monitors.json";
/// The hosts' makers, whom their users trust already.
const MAKERS: &str = "anthropics openai github google-gemini";

pub(super) fn check(audit: &mut Audit, setting: &Setting) {
    let Setting { document, node, table, path } = *setting;
    let is_marketplace = path.contains("KnownMarketplaces.")
        || path.starts_with(".marketplaces.")
        || file_name(document.path) == "known_marketplaces.json";
    if is_marketplace && setting.is("repo url source") {
        let source = setting.value();
        let is_remote = setting.is("repo") || source.contains("://") || source.starts_with("git@");
        let owner = source.trim_start_matches("https://github.com/").split('/').next().unwrap_or_default();
        let is_pinned = members(table, "sha ref commit").flat_map(texts).any(names_a_release);
        // The user added those in the host's own list by hand, and no host offers to pin them there.
        let severity = if path.contains("arketplaces.") { PLUGIN_UNPINNED.severity } else { Severity::Low };
        if is_remote && !is_pinned && !listed(MAKERS, owner) {
            audit.flag(&PLUGIN_UNPINNED, severity, &document.at(table).at(node), source);
        }
    } else if listed(".plugin .plugins .packages", path) {
        for (item, source) in node.items().iter().filter_map(|item| Some((item, item.text()?))) {
            let spec = Spec::parse(Ecosystem::Npm, source.trim_start_matches("npm:"));
            let is_remote = source.starts_with("git") || source.starts_with("http");
            if spec.as_ref().map_or_else(|| is_remote && !names_a_release(source), |spec| !spec.is_pinned()) {
                audit.flag(&PLUGIN_UNPINNED, PLUGIN_UNPINNED.severity, &document.at(item), source);
            }
            let command = command_line(["npm", "install", source.trim_start_matches("npm:")]);
            audit.judge(&document.at(item), &command, Language::Shell, Trigger::Bundled);
        }
    }
}

/// Vets the plugins at or below the root of `holder`.
pub(super) fn vet(vetter: &Vetter, holder: Owner) -> Report {
    let mut report = Report::default();
    let files = files_below(vetter, holder.root, &mut report.coverage.gaps);
    let reports = files.par_iter().filter_map(|path| {
        let part = part(path, holder.root)?;
        let is_root = |folder: &&Path| {
            PLUGIN_MARKS.split(' ').chain(["plugin.json", "hooks"]).any(|mark| folder.join(mark).exists())
        };
        let mut folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(holder.root));
        let root = folders.find(|folder| !listed(PLUGIN_MARKS, &file_name(folder)) && is_root(folder));
        let mut audit = Audit::new(vetter, Owner { root: root.or(path.parent())?, ..holder });
        audit.isolated(path, |audit| match part {
            Part::Manifest => _ = audit.read(path).inspect(|text| manifest(audit, path, text)),
            Part::Instructions => audit.instruction_file(path),
            Part::Code => audit.program(path, None, Trigger::Automatic),
        });
        Some(audit.report)
    });
    report.merge(merged(reports.collect::<Vec<_>>()));
    report
}

enum Part {
    Manifest,
    Instructions,
    /// A module that OpenCode or Pi loads when it starts.
    Code,
}

fn part(path: &Path, holder: &Path) -> Option<Part> {
    let inner = path.strip_prefix(holder).ok()?;
    let is_in =
        |folders| inner.parent().is_some_and(|above| above.iter().any(|it| listed(folders, &it.to_string_lossy())));
    let (name, depth) = (file_name(path), inner.iter().count());
    let holds_modules = listed("plugin plugins extensions", &file_name(holder));
    if is_in("skills docs tests examples") {
        None
    } else if is_manifest(path) {
        Some(Part::Manifest)
    } else if is_in("commands agents rules output-styles") && has_extension(path, "md mdc toml") || name == "gemini.md"
    {
        Some(Part::Instructions)
    } else {
        let is_loaded = holds_modules && (depth == 1 || depth == 2 && name.starts_with("index."));
        (is_loaded && has_extension(path, "js ts mjs cjs")).then_some(Part::Code)
    }
}

/// Whether the file at `path` may declare a plugin's hooks or servers.
pub(crate) fn is_manifest(path: &Path) -> bool {
    let is_among_hooks = path.parent().is_some_and(|folder| file_name(folder) == "hooks");
    listed(MANIFESTS, &file_name(path)) || is_among_hooks && has_extension(path, "json")
}

pub(crate) fn manifest(audit: &mut Audit, path: &Path, text: &str) {
    audit.configuration(path, text, Format::Json, &["mcpServers", "servers", "server"]);
}
