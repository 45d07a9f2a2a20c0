//! Where OpenCode keeps its configuration, and how hooks are added to it.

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
};
