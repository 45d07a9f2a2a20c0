//! What Chaperon knows of each agent host: hooks, files and transcripts.
//!
//! A host is one folder with a file for each of the three. To add one, copy the nearest and list it in [`HOSTS`].

pub mod files;
pub mod hooks;
pub mod sessions;

pub mod antigravity;
pub mod claude;
pub mod claude_desktop;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod gemini;
pub mod grok;
pub mod kimi;
pub mod opencode;
pub mod pi;
pub mod vscode;
pub mod windsurf;

/// Every host.
pub static HOSTS: &[&Host] = &[
    &claude::HOST,
    &codex::HOST,
    &gemini::HOST,
    &copilot::HOST,
    &vscode::HOST,
    &cursor::HOST,
    &antigravity::HOST,
    &grok::HOST,
    &windsurf::HOST,
    &kimi::HOST,
    &opencode::HOST,
    &pi::HOST,
    &claude_desktop::HOST,
];

/// A program that runs a coding agent.
pub struct Host {
    /// The name on the command line and in reports.
    pub id: &'static str,
    /// The name that people use.
    pub name: &'static str,
    /// Its configuration.
    pub files: &'static files::Files,
    /// Its hook protocol, if it has hooks.
    pub hooks: Option<&'static hooks::Hooks>,
    /// Its stored sessions.
    pub sessions: &'static sessions::Sessions,
}

impl Host {
    /// The host with this id.
    pub fn by_id(id: &str) -> Option<&'static Self> {
        HOSTS.iter().copied().find(|host| host.id.eq_ignore_ascii_case(id))
    }
}

impl PartialEq for Host {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.id)
    }
}
