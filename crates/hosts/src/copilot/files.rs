//! Where Copilot CLI keeps its configuration, and how hooks are added to it.

use std::path::Path;

use crate::files::install::{Entries, Fallback, Install, Layout, Plugin, Shape, Switch, Trust};
use crate::files::tree::{Liberties, Node};
use crate::files::{Base, Files, Place};

const ROOT: Base = Base::movable(".copilot", "COPILOT_HOME");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("hooks/*.json").hooks(),
                Place::config("settings.json").hooks().settings(),
                Place::config("config.json").hooks().settings(),
                Place::mcp("mcp-config.json"),
                Place::instructions("copilot-instructions.md"),
                Place::instructions("instructions"),
                Place::instructions("agents"),
                Place::skills("skills"),
                Place::plugins("installed-plugins"),
            ],
        ),
        (Base::XDG_CONFIG, &[Place::sign_in("github-copilot/apps.json"), Place::sign_in("github-copilot/hosts.json")]),
        (
            Base::Project,
            &[
                Place::config(".github/hooks/*.json").hooks(),
                Place::config(".github/copilot/settings.json").hooks().settings(),
                Place::config(".github/copilot/settings.local.json").hooks().settings(),
                Place::mcp(".github/mcp.json"),
                Place::instructions(".github/copilot-instructions.md"),
                Place::instructions(".github/instructions"),
                Place::instructions(".github/prompts"),
                Place::instructions(".github/agents"),
                Place::instructions(".github/chatmodes"),
                Place::skills(".github/skills"),
            ],
        ),
    ],
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "copilot",
    folder: (ROOT, ""),
    lodgers: &["hooks"],
    user: (ROOT, "hooks/chaperon.json"),
    project: Some(".github/hooks/chaperon.json"),
    layout: Layout::Entries(&Entries {
        shape: Shape::Flat,
        preamble: Some((&["version"], "1")),
        command: "bash",
        powershell: Some("powershell"),
        timeout: Some(("timeoutSec", 30)),
        fallback: Fallback::Succeed,
        project_fallback: Fallback::Succeed,
        liberties: Liberties::NONE,
        ..Entries::USUAL
    }),
    switches: &[Switch::new(&["disableAllHooks"], "true")],
    trust: Some(Trust { file: (ROOT, "config.json"), has_project, hooks: None }),
    plugin: Some(Plugin {
        listed_in: Some("enabledPlugins"),
        copy: None,
        hooks: "hooks/copilot.json",
        disabled_by: None,
    }),
};

fn has_project(config: &Node, project: &Path) -> bool {
    config.get("trustedFolders").items().iter().filter_map(Node::text).any(|folder| project.starts_with(folder))
}
