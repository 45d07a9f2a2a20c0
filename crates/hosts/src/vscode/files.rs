//! Where VS Code keeps its configuration, and how hooks are added to it.

use crate::files::install::{Entries, Fallback, Install, Layout, Shape, Switch};
use crate::files::{Base, Files, Place};

pub(crate) static FILES: Files = Files {
    places: &[
        (
            Base::Applications,
            &[
                Place::config("Code*/User/settings.json").settings().servers(&["mcp/servers"]),
                Place::config("Code*/User/mcp.json").servers(&["servers"]),
                Place::config("Code*/User/profiles/*/mcp.json").servers(&["servers"]),
                Place::instructions("Code*/User/prompts"),
                Place::config("VSCodium/User/settings.json").settings().servers(&["mcp/servers"]),
                Place::config("VSCodium/User/mcp.json").servers(&["servers"]),
                Place::config("VSCodium/User/profiles/*/mcp.json").servers(&["servers"]),
                Place::instructions("VSCodium/User/prompts"),
            ],
        ),
        (
            Base::Project,
            &[
                Place::config(".vscode/mcp.json").servers(&["servers"]),
                Place::config(".vscode/settings.json").settings().servers(&["mcp/servers"]),
                Place::config(".vscode/tasks.json").settings(),
                Place::config("*.code-workspace").settings().servers(&["settings/mcp/servers"]),
                Place::config(".devcontainer/devcontainer.json")
                    .settings()
                    .servers(&["customizations/vscode/mcp/servers"]),
            ],
        ),
    ],
    install: Some(&INSTALL),
};

/// Copilot CLI reads these folders too, and blocks when a hook fails.
static INSTALL: Install = Install {
    program: "code",
    folder: (Base::Applications, "Code*/User"),
    lodgers: &[],
    user: (Base::HOME, ".copilot/hooks/chaperon-vscode.json"),
    project: Some(".github/hooks/chaperon-vscode.json"),
    layout: Layout::Entries(&Entries {
        shape: Shape::Flat,
        fallback: Fallback::Succeed,
        project_fallback: Fallback::Succeed,
        ..Entries::USUAL
    }),
    switches: &[
        Switch::new(&["chat.useHooks"], "false"),
        Switch::new(&["chat.hookFilesLocations", "~/.copilot/hooks"], "false"),
    ],
    trust: None,
    plugin: None,
};
