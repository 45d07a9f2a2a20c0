//! Where Kimi Code keeps its configuration, and how hooks are added to it.

use crate::files::install::{Entries, Install, Layout, Shape, Shell};
use crate::files::{Base, Files, Place};

const ROOT: Base = Base::movable(".kimi-code", "KIMI_CODE_HOME");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("config.toml").hooks().settings(),
                Place::mcp("mcp.json"),
                Place::instructions("AGENTS.md"),
                Place::skills("skills"),
                Place::plugins("plugins/managed"),
                Place::sign_in("credentials/*.json"),
            ],
        ),
        (Base::Project, &[Place::mcp(".kimi-code/mcp.json"), Place::skills(".kimi-code/skills")]),
    ],
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "kimi",
    folder: (ROOT, ""),
    lodgers: &[],
    user: (ROOT, "config.toml"),
    project: None,
    layout: Layout::Entries(&Entries {
        shape: Shape::Listed,
        // Any key but `event`, `matcher`, `command` and `timeout` keeps the whole file from loading.
        fixed: &[],
        windows_shell: Shell::Cmd,
        ..Entries::USUAL
    }),
    switches: &[],
    trust: None,
    plugin: None,
};
