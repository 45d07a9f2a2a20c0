//! Where Claude Code keeps its configuration, and how hooks are added to it.

use crate::files::{Base, Files, Place};

const ROOT: Base = Base::movable(".claude", "CLAUDE_CONFIG_DIR");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("settings.json").hooks().settings(),
                Place::config("settings.local.json").hooks().settings(),
                Place::config("plugins/known_marketplaces.json").settings(),
                Place::instructions("CLAUDE.md"),
                Place::instructions("rules"),
                Place::instructions("commands"),
                Place::instructions("agents"),
                Place::instructions("output-styles"),
                Place::skills("skills"),
                Place::plugins("plugins/cache"),
                Place::sign_in(".credentials.json"),
            ],
        ),
        (
            Base::movable("", "CLAUDE_CONFIG_DIR"),
            &[Place::config(".claude.json").settings().servers(&["mcpServers", "projects/*/mcpServers"])],
        ),
        (
            Base::Project,
            &[
                Place::config(".claude/settings.json").hooks().settings(),
                Place::config(".claude/settings.local.json").hooks().settings(),
                Place::mcp(".mcp.json"),
                Place::instructions("CLAUDE.md"),
                Place::instructions("CLAUDE.local.md"),
                Place::instructions(".claude/CLAUDE.md"),
                Place::instructions(".claude/rules"),
                Place::instructions(".claude/commands"),
                Place::instructions(".claude/agents"),
                Place::instructions(".claude/output-styles"),
                Place::skills(".claude/skills"),
            ],
        ),
        (
            Base::Managed([
                "/etc/claude-code",
                "/Library/Application Support/ClaudeCode",
                "C:/Program Files/ClaudeCode",
            ]),
            &[
                Place::config("managed-settings.json").hooks().settings(),
                Place::config("managed-settings.d/*.json").hooks().settings(),
                Place::mcp("managed-mcp.json"),
                Place::instructions("CLAUDE.md"),
            ],
        ),
    ],
};
