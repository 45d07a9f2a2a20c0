//! Where Antigravity CLI keeps its configuration, and how hooks are added to it.

use crate::files::install::{Entries, Fallback, Install, Layout, Plugin, Shell, Switch};
use crate::files::{Base, Files, Place};

const ROOT: Base = Base::home(".gemini");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("config/hooks.json").hooks(),
                Place::config("antigravity-cli/settings.json").hooks().settings(),
                Place::mcp("config/mcp_config.json"),
                Place::mcp("antigravity/mcp_config.json"),
                Place::skills("config/skills"),
                Place::skills("antigravity-cli/skills"),
                Place::plugins("config/plugins"),
            ],
        ),
        (
            Base::Project,
            &[
                Place::config(".agents/hooks.json").hooks(),
                Place::mcp(".agents/mcp_config.json"),
                Place::instructions(".agents/rules"),
            ],
        ),
    ],
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "agy",
    folder: (ROOT, "antigravity-cli"),
    lodgers: &[],
    user: (ROOT, "config/hooks.json"),
    project: Some(".agents/hooks.json"),
    layout: Layout::Entries(&Entries {
        // The top-level keys name sets of hooks.
        table: "chaperon",
        preamble: Some((&["chaperon", "enabled"], "true")),
        windows_shell: Shell::Cmd,
        fallback: Fallback::Allow,
        project_fallback: Fallback::Allow,
        ..Entries::USUAL
    }),
    switches: &[Switch::new(&["chaperon", "enabled"], "false")],
    trust: None,
    plugin: Some(Plugin {
        listed_in: None,
        copy: Some((ROOT, "config/plugins/chaperon")),
        hooks: "hooks.json",
        disabled_by: None,
    }),
};
