//! Where Antigravity CLI keeps its configuration, and how hooks are added to it.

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
};
