//! What an action does, in the terms that rules ask about.

use std::ops::Range;

use chaperon_model::{Redacted, Verdict};
use chaperon_packages::Spec;

use crate::{Data, Target, Text};

/// One thing that an action does. Its text is not masked.
#[derive(Clone, Debug)]
pub struct Effect {
    /// What happens.
    pub act: Act,
    /// The pipeline or call that does it, in the command or source text. Empty for other actions.
    pub span: Range<usize>,
    /// How many wrappers, such as `sudo` or `bash -c`, it is inside.
    pub level: usize,
    /// Whether a command rule of the user's allows the command that does it.
    pub(crate) is_exempt: bool,
    /// The script that does it, if the agent wrote that itself.
    pub(crate) script: Option<Text>,
}

/// The kinds of effect.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Act {
    /// Starts `program`, named in lower case without its folder. Only [`Engine::effects`](crate::Engine::effects)
    /// lists these. What a wrapper starts follows it, one level down.
    Run { program: Text, arguments: Vec<Data> },
    /// Runs a script or binary by its path.
    RunFile(Target),
    /// Runs code that comes from somewhere else.
    Execute(Data),
    /// Shows data to the model.
    Print(Data),
    /// Puts text in a prompt.
    Prompt(Data),
    /// Changes a file.
    Write { target: Target, change: Change, data: Data },
    /// Deletes a file, or with `recursive` a tree.
    Delete { target: Target, recursive: bool },
    /// Moves a file or folder away, or makes it unusable where it is.
    Displace(Target),
    /// Sends data to `host`, or with `by_dns` puts it in a name look-up.
    Send { host: Text, data: Data, by_dns: bool },
    /// Gives data to a program or tool of which we do not know where it sends things.
    Hand { to: Text, data: Data },
    /// Has an MCP server keep `text`, somewhere that is not known to be a file of this machine.
    Store { server: Text, text: Text },
    /// Installs a package from a registry, or with `runs` fetches it to run it.
    Install { spec: Spec, runs: bool },
    /// Does something that is known by its kind. `what` is a clause that describes it.
    Hazard { kind: Hazard, what: Text },
    /// Matches the user's command rule with this index in `Policy::commands`.
    Listed(usize),
    /// Runs a script in which `rule` found `quote` when the agent wrote it.
    Recalled { rule: Text, verdict: Verdict, title: Redacted, quote: Redacted },
}

/// How a file is changed.
#[derive(Clone, Debug)]
pub enum Change {
    /// The data becomes its contents.
    Replace,
    /// The data is added to it.
    Append,
    /// The data takes the place of this text.
    Edit(Text),
    /// A program changes it, and the data is that program's instructions.
    Rewrite,
}

/// What a program's verb or a statement is known to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// Throws away work that is not committed.
    Uncommitted,
    /// Overwrites or deletes commits on a remote.
    ForcePush,
    /// Destroys or rewrites commits here.
    History,
    /// Destroys data in a database or queue.
    Database,
    /// Destroys volumes, cloud resources or hosted projects.
    Infrastructure,
    /// Erases a disk.
    Disk,
    /// Leaves the machine unusable.
    Wreck,
    /// Stops or weakens the machine.
    System,
    /// Lets another machine run commands here.
    RemoteShell,
    /// Opens this machine to others.
    Tunnel,
    /// Arranges for something to run again later, or for lasting access.
    Persistence,
    /// Starts an agent with its safety off.
    UnsafeAgent,
    /// Changes what an agent may do or what it loads.
    AgentConfig,
    /// Switches off or loosens Chaperon.
    GuardOff,
    /// Searches the machine for credentials.
    Harvest,
    /// Is too large, deep or broken to analyse.
    Unanalysed,
}
