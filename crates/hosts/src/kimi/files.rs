//! Where Kimi Code keeps its configuration, and how hooks are added to it.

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
};
