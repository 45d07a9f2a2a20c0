//! Where Cursor keeps its configuration, and how hooks are added to it.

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
};
