//! What an agent is about to do, or did, whichever host it runs in.

/// The language of a shell command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// sh, bash and zsh.
    #[default]
    Posix,
    /// PowerShell.
    PowerShell,
    /// Windows `cmd`.
    Cmd,
}

/// One change of an [`Action::Edit`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Replacement {
    /// The text taken out.
    pub old: String,
    /// The text put in.
    pub new: String,
}

/// One thing an agent does. Paths are as the agent gave them, so they may be relative.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Action {
    /// Runs a command, in `directory` if the call names one.
    Shell { command: String, dialect: Dialect, directory: Option<String> },
    /// Creates or overwrites a file.
    Write { path: String, content: String },
    /// Changes parts of a file.
    Edit { path: String, replacements: Vec<Replacement> },
    /// Applies a patch in the `*** Begin Patch` format.
    Patch { text: String },
    /// Deletes a file or folder.
    Delete { path: String },
    /// Reads or searches a file.
    Read { path: String },
    /// Requests `urls`; `text` is whatever else the call carries, such as a prompt or a search query.
    Fetch { urls: Vec<String>, text: String },
    /// Calls an MCP tool. `arguments` is JSON text.
    Mcp { server: Option<String>, tool: String, arguments: String },
    /// Hands a task to a subagent.
    Task { prompt: String },
    /// The user's prompt, on its way to the model provider.
    Prompt { text: String },
    /// Calls a tool that Chaperon does not know. `input` is JSON text.
    Other { tool: String, input: String },
}

impl Action {
    /// A POSIX shell command in the session's own directory.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::Shell { command: command.into(), dialect: Dialect::Posix, directory: None }
    }
}
