//! Where Gemini CLI keeps its configuration, and how hooks are added to it.

use std::path::Path;

use crate::files::install::{Entries, Fallback, Install, Layout, Plugin, Switch, Trust};
use crate::files::tree::{Liberties, Node};
use crate::files::{Base, Files, Place};

const ROOT: Base = Base::movable("", "GEMINI_CLI_HOME");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config(".gemini/settings.json").hooks().settings().servers(Place::MCP_SERVERS),
                Place::instructions(".gemini/GEMINI.md"),
                Place::instructions(".gemini/commands"),
                Place::instructions(".gemini/agents"),
                Place::skills(".gemini/skills"),
                Place::plugins(".gemini/extensions"),
                Place::sign_in(".gemini/oauth_creds.json"),
                Place::sign_in(".gemini/mcp-oauth-tokens.json"),
                Place::sign_in(".gemini/gemini-credentials.json"),
            ],
        ),
        (
            Base::Project,
            &[
                Place::config(".gemini/settings.json").hooks().settings().servers(Place::MCP_SERVERS),
                Place::instructions("GEMINI.md"),
                Place::instructions(".gemini/system.md"),
                Place::instructions(".gemini/commands"),
                Place::instructions(".gemini/agents"),
                Place::skills(".gemini/skills"),
            ],
        ),
        (
            Base::Managed(["/etc/gemini-cli", "/Library/Application Support/GeminiCli", "C:/ProgramData/gemini-cli"]),
            &[
                Place::config("settings.json").hooks().settings().servers(Place::MCP_SERVERS),
                Place::config("system-defaults.json").hooks().settings().servers(Place::MCP_SERVERS),
            ],
        ),
    ],
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "gemini",
    folder: (ROOT, ".gemini"),
    lodgers: &["antigravity", "antigravity-cli", "config"],
    user: (ROOT, ".gemini/settings.json"),
    project: Some(".gemini/settings.json"),
    layout: Layout::Entries(&Entries {
        fixed: &[("type", r#""command""#), ("name", r#""chaperon""#)],
        timeout: Some(("timeout", 30_000)),
        fallback: Fallback::Succeed,
        project_fallback: Fallback::Succeed,
        liberties: Liberties { comments: true, ..Liberties::NONE },
        ..Entries::USUAL
    }),
    switches: &[
        Switch::new(&["hooksConfig", "enabled"], "false"),
        Switch::new(&["hooksConfig", "disabled"], "chaperon"),
    ],
    trust: Some(Trust { file: (ROOT, ".gemini/trustedFolders.json"), has_project, hooks: None }),
    plugin: Some(Plugin {
        listed_in: None,
        copy: Some((ROOT, ".gemini/extensions/chaperon")),
        hooks: "hooks/hooks.json",
        disabled_by: Some(((ROOT, ".gemini/extensions/extension-enablement.json"), disables_extension)),
    }),
};

/// The longest rule that covers the project decides.
fn has_project(rules: &Node, project: &Path) -> bool {
    let covering = rules.members().iter().filter(|rule| {
        let levels_up = usize::from(rule.text() == Some("TRUST_PARENT"));
        Path::new(&rule.key).ancestors().nth(levels_up).is_some_and(|folder| project.starts_with(folder))
    });
    covering.max_by_key(|rule| rule.key.len()).is_some_and(|rule| rule.text() != Some("DO_NOT_TRUST"))
}

/// The last rule that covers the folder decides: `!` disables, and `*` takes in what is below.
fn disables_extension(enablement: &Node, folder: &Path) -> bool {
    let mut rules = enablement.at(&["chaperon", "overrides"]).items().iter().filter_map(Node::text);
    let deciding = rules.rfind(|rule| {
        let path = rule.trim_start_matches('!');
        path.strip_suffix('*').map_or(folder == path, |path| folder.starts_with(path))
    });
    deciding.is_some_and(|rule| rule.starts_with('!'))
}
