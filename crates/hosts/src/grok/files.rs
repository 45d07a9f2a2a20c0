//! Where Grok Build CLI keeps its configuration, and how hooks are added to it.

use crate::files::install::{Entries, Install, Layout};
use crate::files::{Base, Files, Place};

const ROOT: Base = Base::movable(".grok", "GROK_HOME");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("hooks/*.json").hooks(),
                Place::config("config.toml").hooks().settings().servers(&["mcp_servers"]),
                Place::config("managed_config.toml").hooks().settings(),
                Place::config("requirements.toml").hooks().settings(),
                Place::instructions("AGENTS.md"),
                Place::instructions("rules"),
                Place::instructions("commands"),
                Place::skills("skills"),
                Place::plugins("plugins"),
                Place::sign_in("auth.json"),
            ],
        ),
        (
            Base::Project,
            &[
                Place::config(".grok/hooks/*.json").hooks(),
                Place::config(".grok/config.toml").hooks().settings().servers(&["mcp_servers"]),
                Place::instructions("AGENT.md"),
                Place::instructions(".grok/rules"),
                Place::instructions(".grok/commands"),
                Place::skills(".grok/skills"),
                Place::plugins(".grok/plugins"),
            ],
        ),
        (
            Base::Managed(["/etc/grok", "/etc/grok", "C:/ProgramData/grok"]),
            &[
                Place::config("managed_config.toml").hooks().settings(),
                Place::config("requirements.toml").hooks().settings(),
            ],
        ),
    ],
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "grok",
    folder: (ROOT, ""),
    lodgers: &[],
    user: (ROOT, "hooks/chaperon.json"),
    project: Some(".grok/hooks/chaperon.json"),
    layout: Layout::Entries(&Entries::USUAL),
    switches: &[],
    trust: None,
    plugin: None,
};
