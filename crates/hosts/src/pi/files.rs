//! Where Pi keeps its configuration, and how hooks are added to it.

use crate::files::install::{Install, Layout};
use crate::files::{Base, Files, Place};

const ROOT: Base = Base::movable(".pi/agent", "PI_CODING_AGENT_DIR");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("settings.json").settings(),
                Place::mcp("mcp.json"),
                Place::instructions("AGENTS.md"),
                Place::instructions("SYSTEM.md"),
                Place::instructions("APPEND_SYSTEM.md"),
                Place::instructions("prompts"),
                Place::skills("skills"),
                Place::plugins("extensions"),
                Place::sign_in("auth.json"),
            ],
        ),
        (
            Base::Project,
            &[
                Place::config(".pi/settings.json").settings(),
                Place::mcp(".pi/mcp.json"),
                Place::instructions(".pi/SYSTEM.md"),
                Place::instructions(".pi/APPEND_SYSTEM.md"),
                Place::instructions(".pi/prompts"),
                Place::skills(".pi/skills"),
                Place::plugins(".pi/extensions"),
            ],
        ),
    ],
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "pi",
    folder: (ROOT, ""),
    lodgers: &[],
    user: (ROOT, "extensions/chaperon.js"),
    project: Some(".pi/extensions/chaperon.js"),
    layout: Layout::Shim(concat!(include_str!("../hooks/shim.js"), "\n", include_str!("shim.js"))),
    switches: &[],
    trust: None,
    plugin: None,
};
