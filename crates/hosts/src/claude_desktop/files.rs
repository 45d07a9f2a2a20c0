//! Where Claude Desktop keeps its configuration.

use crate::files::{Base, Files, Place};

pub(crate) static FILES: Files = Files {
    places: &[
        (
            Base::Applications,
            &[Place::mcp("Claude/claude_desktop_config.json"), Place::plugins("Claude/Claude Extensions")],
        ),
        (
            Base::movable("AppData/Local", "LOCALAPPDATA"),
            &[Place::mcp("Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json")],
        ),
    ],
    install: None,
};
