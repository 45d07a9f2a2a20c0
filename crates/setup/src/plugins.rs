//! The plugins and the marketplace of this repository, made from the same hooks as `setup` writes.

use chaperon_hosts::files::install::Layout;
use chaperon_hosts::files::{Format, Scope};
use chaperon_hosts::{Host, antigravity, claude, codex, copilot, cursor, gemini};

use crate::document::{Document, New};
use crate::entries::Editor;
use crate::invocation::{PORTABLE, Wanted};
use crate::ledger::Notes;

/// What the plugin with the guard is called in every host, and the marketplace too.
pub(crate) const NAME: &str = "chaperon";
const DESCRIPTION: &str =
    "Keeps the agent from leaking credentials and destroying work. Needs the chaperon binary on the PATH.";

const RECALL: &str = "chaperon-recall";
const RECALL_DESCRIPTION: &str =
    "Lets the agent search and read your past sessions. What it reads goes to the model provider.";

/// The text of the host's hook file in its plugin.
pub(crate) fn hooks(host: &'static Host) -> Option<String> {
    let Layout::Entries(layout) = host.files.install?.layout else { return None };
    let empty = Document::parse("", Format::Json).ok()?;
    let wired = Editor::new(host, layout, Scope::User).wire(empty, Wanted::default(), &mut Notes::new());
    Some(wired.ok()?.text)
}

/// Every file, by its path in the repository.
pub fn files() -> Vec<(String, String)> {
    let mut files = vec![(".claude-plugin/marketplace.json".to_owned(), marketplace().to_json())];
    let mut add = |folder: &str, path: &str, text: String| files.push((format!("plugins/{folder}/{path}"), text));
    let server = New::table([("command", New::text(PORTABLE)), ("args", New::List(vec![New::text("mcp")]))]);
    let servers = ("mcpServers", New::table([(NAME, server)]));

    // The first three share a folder, in which each host prefers a manifest of its own that names its hooks.
    for (host, folder, manifest_path, servers_path) in [
        (&claude::HOST, NAME, ".claude-plugin/plugin.json", Some(".mcp.json")),
        (&codex::HOST, NAME, ".codex-plugin/plugin.json", Some(".mcp.json")),
        (&copilot::HOST, NAME, "plugin.json", Some(".mcp.json")),
        (&gemini::HOST, "gemini", "gemini-extension.json", None),
        (&antigravity::HOST, "antigravity", "plugin.json", Some("mcp_config.json")),
        (&cursor::HOST, "cursor", ".cursor-plugin/plugin.json", Some("mcp.json")),
    ] {
        let plugin = host.files.install.and_then(|install| install.plugin);
        let Some((plugin, hooks)) = plugin.zip(hooks(host)) else { continue };
        let mut manifest = manifest(NAME, DESCRIPTION);
        manifest.extend((folder == NAME).then(|| ("hooks", New::text(&format!("./{}", plugin.hooks)))));
        match servers_path {
            Some(path) => add(folder, path, New::table([servers.clone()]).to_json()),
            None => manifest.push(servers.clone()),
        }
        add(folder, manifest_path, New::table(manifest).to_json());
        add(folder, plugin.hooks, hooks);
        add(folder, "skills/chaperon-audit/SKILL.md", include_str!("../skills/audit.md").to_owned());
    }

    for path in [".claude-plugin/plugin.json", "gemini-extension.json"] {
        add(RECALL, path, New::table(manifest(RECALL, RECALL_DESCRIPTION)).to_json());
    }
    add(RECALL, "skills/chaperon-recall/SKILL.md", include_str!("../skills/recall.md").to_owned());
    files.sort();
    files.dedup();
    files
}

fn manifest(name: &str, description: &str) -> Vec<(&'static str, New)> {
    vec![
        ("name", New::text(name)),
        ("version", New::text(env!("CARGO_PKG_VERSION"))),
        ("description", New::text(description)),
        ("author", owner()),
        ("license", New::text(env!("CARGO_PKG_LICENSE"))),
    ]
}

/// Codex and Copilot CLI read Claude Code's marketplace too.
fn marketplace() -> New {
    let listing = |(name, description): (&str, &str)| {
        let source = New::text(&format!("./plugins/{name}"));
        New::table([("name", New::text(name)), ("source", source), ("description", New::text(description))])
    };
    New::table([
        ("name", New::text(NAME)),
        ("owner", owner()),
        ("metadata", New::table([("description", New::text("Chaperon's guard, audit and recall"))])),
        ("plugins", New::List([(NAME, DESCRIPTION), (RECALL, RECALL_DESCRIPTION)].map(listing).into())),
    ])
}

fn owner() -> New {
    New::table([("name", New::text("The Chaperon project"))])
}
