//! The words in which a host says how hooks are added to it, and what keeps them from running.

use std::path::Path;

use super::Base;
use super::tree::{Liberties, Node};

/// A path from its [`Base`], with `/` between names.
pub type At = (Base, &'static str);

/// How the guard is added to a host.
pub struct Install {
    /// What the host's command is called.
    pub program: &'static str,
    /// A folder that the host makes when it is first used.
    pub folder: At,
    /// The names in that folder that belong to other hosts.
    pub lodgers: &'static [&'static str],
    /// The user's file that gets the hooks.
    pub user: At,
    /// The project's, if the host reads one.
    pub project: Option<&'static str>,
    /// What the hooks look like there.
    pub layout: Layout,
    /// The settings that turn hooks off.
    pub switches: &'static [Switch],
    /// What the host must have been told to trust.
    pub trust: Option<Trust>,
    /// How our plugin shows, if there is one for the host.
    pub plugin: Option<Plugin>,
}

/// What hooks look like in a file.
#[derive(Clone, Copy)]
pub enum Layout {
    /// Entries in a configuration file.
    Entries(&'static Entries),
    /// The host has no command hooks, so the file is this script, which calls the binary.
    Shim(&'static str),
}

/// How hook entries are written.
#[derive(Clone, Copy)]
pub struct Entries {
    /// The top-level key that holds them.
    pub table: &'static str,
    /// How they are arranged there.
    pub shape: Shape,
    /// A value, as JSON, that must be there once the table holds an entry.
    pub preamble: Option<(&'static [&'static str], &'static str)>,
    /// The members that every entry has, as JSON.
    pub fixed: &'static [(&'static str, &'static str)],
    /// The key of the command.
    pub command: &'static str,
    /// The key of the command for PowerShell, if that has its own.
    pub powershell: Option<&'static str>,
    /// What runs the command on Windows otherwise.
    pub windows_shell: Shell,
    /// The key of the timeout, and its value in the host's unit. Most hosts let a call through when it runs out.
    pub timeout: Option<(&'static str, u32)>,
    /// The member that makes the host block when the hook fails, as JSON.
    pub fail_closed: Option<(&'static str, &'static str)>,
    /// What keeps the agent working when the binary is missing, in the user's file and in a plugin.
    pub fallback: Fallback,
    /// The same in the project's file.
    pub project_fallback: Fallback,
    /// What the host puts up with in its JSON. Beyond that it skips the file, mostly in silence.
    pub liberties: Liberties,
    /// The only top-level keys that the host puts up with, if it minds.
    pub only_keys: Option<&'static [&'static str]>,
}

impl Entries {
    /// What the imitators of Claude Code have in common.
    pub(crate) const USUAL: Self = Self {
        table: "hooks",
        shape: Shape::Grouped,
        preamble: None,
        fixed: &[("type", r#""command""#)],
        command: "command",
        powershell: None,
        windows_shell: Shell::PowerShell,
        timeout: Some(("timeout", 30)),
        fail_closed: None,
        fallback: Fallback::None,
        project_fallback: Fallback::None,
        liberties: Liberties::ALL,
        only_keys: None,
    };
}

/// How entries are arranged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// `{EVENT: [{matcher, hooks: [ENTRY]}]}`
    Grouped,
    /// `{EVENT: [ENTRY]}`, with the matcher in the entry.
    Flat,
    /// `[ENTRY]`, with the event and the matcher in the entry.
    Listed,
}

/// What reads a hook's command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    /// `sh`, or Git's Bash on Windows.
    Posix,
    /// Windows PowerShell or its successor.
    PowerShell,
    /// `cmd /c`.
    Cmd,
}

/// What follows the guard in a command, for a host that blocks the action when the binary is missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fallback {
    /// The host goes on by itself.
    None,
    /// Success. The guard gives these hosts its verdicts as JSON, so none is lost.
    Succeed,
    /// Antigravity's "no objection".
    Allow,
}

impl Fallback {
    /// Every one, the empty one last.
    pub const ALL: [Self; 3] = [Self::Allow, Self::Succeed, Self::None];

    /// The end of the command, in syntax that the host's shell has on every platform.
    pub fn text(self) -> &'static str {
        match self {
            Self::None => "",
            // Windows PowerShell has no `||`.
            Self::Succeed => "; exit 0",
            // `sh` would drop the quotes of the `echo`, and `cmd` has no `printf`.
            Self::Allow => r#" || printf "{\"decision\":\"allow\"}" || echo {"decision":"allow"}"#,
        }
    }
}

/// A setting that turns hooks off. The project's value overrides the user's, and an administrator's overrides both.
#[derive(Clone, Copy)]
pub struct Switch {
    /// The keys that lead to it.
    pub keys: &'static [&'static str],
    /// What turns hooks off: the value, or an item of the list.
    pub off: &'static str,
    /// Whether only an administrator can set it, and it spares their own hooks.
    pub is_lockdown: bool,
}

impl Switch {
    pub(crate) const fn new(keys: &'static [&'static str], off: &'static str) -> Self {
        Self { keys, off, is_lockdown: false }
    }

    pub(crate) const fn lockdown(keys: &'static [&'static str]) -> Self {
        Self { keys, off: "true", is_lockdown: true }
    }
}

/// Where a host records what the user trusts. Chaperon only ever reads it.
#[derive(Clone, Copy)]
pub struct Trust {
    /// The record.
    pub file: At,
    /// Whether it trusts a project, and so runs the project's hooks.
    pub has_project: HoldsFor,
    /// For a host that also needs each hook to be trusted.
    pub hooks: Option<HookTrust>,
}

/// A host's review of each hook.
#[derive(Clone, Copy)]
pub struct HookTrust {
    /// Whether the record lets a hook run.
    pub has_hook: fn(&Node, &Hook<'_>) -> bool,
    /// What the user does about one that may not.
    pub step: &'static str,
}

/// An entry, as a host tells it from others.
pub struct Hook<'a> {
    /// The file's path, or `PLUGIN:PATH` for a plugin's file.
    pub source: &'a str,
    /// The plugin's folder, if it is a plugin's.
    pub plugin: Option<&'a Path>,
    /// The event.
    pub event: &'a str,
    /// The index of its group, and its own in the group.
    pub position: (usize, usize),
    /// The group's matcher.
    pub matcher: Option<&'a str>,
    /// The entry.
    pub entry: &'a Node,
}

/// How our plugin shows in a host.
#[derive(Clone, Copy)]
pub struct Plugin {
    /// The table of the host's settings that lists it as `chaperon@MARKETPLACE`, if there is one.
    pub listed_in: Option<&'static str>,
    /// Where it is copied to, unless it may run from its source. A name may hold one `*`.
    pub copy: Option<At>,
    /// Its file of hooks.
    pub hooks: &'static str,
    /// A file that can disable it.
    pub disabled_by: Option<(At, HoldsFor)>,
}

/// Whether what a file says holds for a folder.
pub type HoldsFor = fn(&Node, &Path) -> bool;
