//! Where Windsurf keeps its configuration, and how hooks are added to it.

use crate::files::install::{Entries, Install, Layout, Shape};
use crate::files::{Base, Files, Place};

const ROOT: Base = Base::home(".codeium/windsurf");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("hooks.json").hooks(),
                Place::mcp("mcp_config.json"),
                Place::instructions("memories/global_rules.md"),
                Place::skills("skills"),
            ],
        ),
        (Base::XDG_CONFIG, &[Place::mcp("devin/mcp_config.json"), Place::skills("devin/skills")]),
        (
            Base::Project,
            &[
                Place::config(".windsurf/hooks.json").hooks(),
                Place::config(".devin/hooks.v1.json").hooks(),
                Place::mcp(".devin/mcp_config.json"),
                Place::mcp(".devin/mcp_config.local.json"),
                Place::instructions(".windsurfrules"),
                Place::instructions(".windsurf/rules"),
                Place::instructions(".windsurf/workflows"),
                Place::instructions(".devin/rules"),
                Place::instructions(".devin/agents"),
                Place::skills(".windsurf/skills"),
                Place::skills(".devin/skills"),
            ],
        ),
        (
            Base::Managed(["/etc/windsurf", "/Library/Application Support/Windsurf", "C:/ProgramData/Windsurf"]),
            &[Place::config("hooks.json").hooks()],
        ),
    ],
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "windsurf",
    folder: (ROOT, ""),
    lodgers: &[],
    user: (ROOT, "hooks.json"),
    project: Some(".windsurf/hooks.json"),
    layout: Layout::Entries(&Entries {
        shape: Shape::Flat,
        fixed: &[("show_output", "true")],
        powershell: Some("powershell"),
        timeout: None,
        ..Entries::USUAL
    }),
    switches: &[],
    trust: None,
    plugin: None,
};
