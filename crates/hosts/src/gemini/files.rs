//! Where Gemini CLI keeps its configuration, and how hooks are added to it.

use crate::files::{Base, Files, Place};

const ROOT: Base = Base::movable("", "GEMINI_CLI_HOME");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config(".gemini/settings.json").hooks().settings().servers(Place::MCP_SERVERS),
                Place::instructions(".gemini/GEMINI.md"),
                Place::instructions(".gemini/commands"),
                Place::instructions(".gemini/agents"),
                Place::skills(".gemini/skills"),
                Place::plugins(".gemini/extensions"),
                Place::sign_in(".gemini/oauth_creds.json"),
                Place::sign_in(".gemini/mcp-oauth-tokens.json"),
                Place::sign_in(".gemini/gemini-credentials.json"),
            ],
        ),
        (
            Base::Project,
            &[
                Place::config(".gemini/settings.json").hooks().settings().servers(Place::MCP_SERVERS),
                Place::instructions("GEMINI.md"),
                Place::instructions(".gemini/system.md"),
                Place::instructions(".gemini/commands"),
                Place::instructions(".gemini/agents"),
                Place::skills(".gemini/skills"),
            ],
        ),
        (
            Base::Managed(["/etc/gemini-cli", "/Library/Application Support/GeminiCli", "C:/ProgramData/gemini-cli"]),
            &[
                Place::config("settings.json").hooks().settings().servers(Place::MCP_SERVERS),
                Place::config("system-defaults.json").hooks().settings().servers(Place::MCP_SERVERS),
            ],
        ),
    ],
};
