//! Where Codex CLI keeps its configuration, and how hooks are added to it.

use crate::files::{Base, Files, Place};

const ROOT: Base = Base::movable(".codex", "CODEX_HOME");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("hooks.json").hooks(),
                Place::config("config.toml").hooks().settings().servers(&["mcp_servers"]),
                Place::instructions("AGENTS.md"),
                Place::instructions("AGENTS.override.md"),
                Place::instructions("prompts"),
                Place::skills("skills"),
                Place::plugins("plugins/cache"),
                Place::sign_in("auth.json"),
                Place::sign_in(".credentials.json"),
            ],
        ),
        (Base::HOME, &[Place::skills(".agents/skills")]),
        (
            Base::Project,
            &[
                Place::config(".codex/hooks.json").hooks(),
                Place::config(".codex/config.toml").hooks().settings().servers(&["mcp_servers"]),
                Place::instructions("AGENTS.md"),
                Place::instructions("AGENTS.override.md"),
                Place::skills(".codex/skills"),
                Place::skills(".agents/skills"),
            ],
        ),
        (
            Base::Managed(["/etc/codex", "/etc/codex", "C:/ProgramData/OpenAI/Codex"]),
            &[
                Place::config("config.toml").hooks().settings().servers(&["mcp_servers"]),
                Place::config("managed_config.toml").hooks().settings().servers(&["mcp_servers"]),
                Place::config("requirements.toml").hooks().settings(),
                Place::skills("skills"),
            ],
        ),
    ],
};
