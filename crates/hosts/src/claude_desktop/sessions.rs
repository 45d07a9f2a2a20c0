//! Where Claude Desktop stores its local sessions, which are in Claude Code's format. Chats stay on the server.

use chaperon_model::Route;

use crate::claude::sessions::TRANSCRIPT;
use crate::files::Machine;
use crate::sessions::{ANY_JSON, Format, Layout, Sessions, Store};

pub(crate) static SESSIONS: Sessions = Sessions { stores };

fn stores(machine: &Machine) -> Vec<Store> {
    const PACKAGED: &str = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude";
    let mut roots = machine.application("Claude");
    roots.extend(machine.moved("LOCALAPPDATA", "AppData/Local").iter().map(|folder| folder.join(PACKAGED)));
    let below = |name| roots.iter().map(|root| root.join(name)).collect::<Vec<_>>();
    let sessions = vec![
        Layout::transcript("*/*/local_*/.claude/projects/*/{session}.jsonl", Format::Lines(&TRANSCRIPT)),
        Layout::subagent("*/*/local_*/.claude/projects/*/{session}/subagents/**/*.jsonl", Format::Lines(&TRANSCRIPT)),
        Layout::text("*/*/local_*/.claude/projects/*/{session}/tool-results/**", Route::ToolResult),
        Layout::unknown("*/*/local_*/.claude/projects/**"),
        Layout::backup("*/*/local_*/.claude/file-history/{session}/**", Format::Text),
        Layout::text("*/*/local_*/.claude/shell-snapshots/**", Route::Environment),
        Layout::side("*/*/local_*/*.jsonl", Format::Lines(&ANY_JSON), Route::Stored),
        Layout::side("*/*/local_*.json", Format::Document(&ANY_JSON), Route::Stored),
    ];
    let logs = [below("logs"), vec![machine.home.join("Library/Logs/Claude")]].concat();
    vec![
        Store { roots: below("local-agent-mode-sessions"), layouts: sessions },
        Store { roots: logs, layouts: vec![Layout::text("mcp*.log", Route::ToolResult)] },
    ]
}
