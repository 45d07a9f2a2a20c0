//! Where Claude Code keeps its configuration, and how hooks are added to it.

use crate::files::install::{Entries, Fallback, Install, Layout, Plugin, Shell, Switch};
use crate::files::tree::Liberties;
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
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "claude",
    folder: (ROOT, ""),
    lodgers: &[],
    user: (ROOT, "settings.json"),
    project: Some(".claude/settings.json"),
    layout: Layout::Entries(&Entries {
        windows_shell: Shell::Posix,
        fail_closed: Some(("onFailure", r#""block""#)),
        // Copilot CLI runs the project's file too.
        project_fallback: Fallback::Succeed,
        liberties: Liberties { bom: true, ..Liberties::NONE },
        ..Entries::USUAL
    }),
    switches: &[Switch::new(&["disableAllHooks"], "true"), Switch::lockdown(&["allowManagedHooksOnly"])],
    trust: None,
    plugin: Some(Plugin {
        listed_in: Some("enabledPlugins"),
        copy: Some((ROOT, "plugins/cache/*/chaperon/*")),
        hooks: "hooks/claude.json",
        disabled_by: None,
    }),
};
