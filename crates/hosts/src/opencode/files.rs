//! Where OpenCode keeps its configuration, and how hooks are added to it.

use crate::files::install::{Install, Layout};
use crate::files::{Base, Files, Place};

pub(crate) static FILES: Files = Files {
    places: &[
        (
            Base::XDG_CONFIG,
            &[
                Place::config("opencode/opencode.json").settings().servers(&["mcp", "mcp/servers"]),
                Place::config("opencode/opencode.jsonc").settings().servers(&["mcp", "mcp/servers"]),
                Place::instructions("opencode/AGENTS.md"),
                Place::instructions("opencode/agents"),
                Place::instructions("opencode/commands"),
                Place::skills("opencode/skills"),
                Place::plugins("opencode/plugins"),
                Place::plugins("opencode/plugin"),
            ],
        ),
        (Base::XDG_DATA, &[Place::sign_in("opencode/auth.json"), Place::sign_in("opencode/mcp-auth.json")]),
        (
            Base::Project,
            &[
                Place::config("opencode.json").settings().servers(&["mcp", "mcp/servers"]),
                Place::config("opencode.jsonc").settings().servers(&["mcp", "mcp/servers"]),
                Place::instructions(".opencode/agents"),
                Place::instructions(".opencode/commands"),
                Place::skills(".opencode/skills"),
                Place::plugins(".opencode/plugins"),
                Place::plugins(".opencode/plugin"),
            ],
        ),
    ],
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "opencode",
    folder: (Base::XDG_CONFIG, "opencode"),
    lodgers: &[],
    user: (Base::XDG_CONFIG, "opencode/plugins/chaperon.js"),
    project: Some(".opencode/plugins/chaperon.js"),
    layout: Layout::Shim(concat!(include_str!("../hooks/shim.js"), "\n", include_str!("shim.js"))),
    switches: &[],
    trust: None,
    plugin: None,
};
