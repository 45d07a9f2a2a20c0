//! Where Cursor keeps its configuration, and how hooks are added to it.

use crate::files::install::{Entries, Install, Layout, Plugin, Shape};
use crate::files::{Base, Files, Place};

const ROOT: Base = Base::home(".cursor");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("hooks.json").hooks(),
                Place::mcp("mcp.json"),
                Place::config("cli-config.json").settings(),
                Place::instructions("rules"),
                Place::instructions("commands"),
                Place::instructions("agents"),
                Place::skills("skills"),
                Place::plugins("plugins"),
            ],
        ),
        (Base::XDG_CONFIG, &[Place::sign_in("cursor/auth.json")]),
        (Base::Applications, &[Place::sign_in("Cursor/User/globalStorage/state.vscdb")]),
        (
            Base::Project,
            &[
                Place::config(".cursor/hooks.json").hooks(),
                Place::mcp(".cursor/mcp.json"),
                Place::config(".cursor/cli.json").settings(),
                Place::instructions(".cursorrules"),
                Place::instructions(".cursor/rules"),
                Place::instructions(".cursor/commands"),
                Place::instructions(".cursor/agents"),
                Place::skills(".cursor/skills"),
            ],
        ),
        (
            Base::Managed(["/etc/cursor", "/Library/Application Support/Cursor", "C:/ProgramData/Cursor"]),
            &[Place::config("hooks.json").hooks()],
        ),
    ],
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "cursor-agent",
    folder: (ROOT, ""),
    lodgers: &[],
    user: (ROOT, "hooks.json"),
    project: Some(".cursor/hooks.json"),
    layout: Layout::Entries(&Entries {
        shape: Shape::Flat,
        preamble: Some((&["version"], "1")),
        fixed: &[],
        ..Entries::USUAL
    }),
    switches: &[],
    trust: None,
    plugin: Some(Plugin {
        listed_in: None,
        copy: Some((ROOT, "plugins/local/chaperon")),
        hooks: "hooks/hooks.json",
        disabled_by: None,
    }),
};
