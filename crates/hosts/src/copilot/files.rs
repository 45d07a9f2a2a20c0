//! Where Copilot CLI keeps its configuration, and how hooks are added to it.

use crate::files::{Base, Files, Place};

const ROOT: Base = Base::movable(".copilot", "COPILOT_HOME");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("hooks/*.json").hooks(),
                Place::config("settings.json").hooks().settings(),
                Place::config("config.json").hooks().settings(),
                Place::mcp("mcp-config.json"),
                Place::instructions("copilot-instructions.md"),
                Place::instructions("instructions"),
                Place::instructions("agents"),
                Place::skills("skills"),
                Place::plugins("installed-plugins"),
            ],
        ),
        (Base::XDG_CONFIG, &[Place::sign_in("github-copilot/apps.json"), Place::sign_in("github-copilot/hosts.json")]),
        (
            Base::Project,
            &[
                Place::config(".github/hooks/*.json").hooks(),
                Place::config(".github/copilot/settings.json").hooks().settings(),
                Place::config(".github/copilot/settings.local.json").hooks().settings(),
                Place::mcp(".github/mcp.json"),
                Place::instructions(".github/copilot-instructions.md"),
                Place::instructions(".github/instructions"),
                Place::instructions(".github/prompts"),
                Place::instructions(".github/agents"),
                Place::instructions(".github/chatmodes"),
                Place::skills(".github/skills"),
            ],
        ),
    ],
};
