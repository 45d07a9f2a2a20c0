//! The words in which a host lists its files.

use serde::Serialize;

/// Whose file it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The user's own, for every project.
    User,
    /// A repository's.
    Project,
    /// An administrator's.
    Managed,
}

/// The folder that a path starts from.
#[derive(Clone, Copy, Debug)]
pub enum Base {
    /// A folder below the home, unless an environment variable names another.
    User {
        /// From the home; empty for the home itself.
        folder: &'static str,
        /// The variable that moves it.
        moved_by: Option<&'static str>,
    },
    /// Where desktop applications keep their settings.
    Applications,
    /// The project's root.
    Project,
    /// A system folder, on Linux, macOS and Windows.
    Managed([&'static str; 3]),
}

/// [`Base::Applications`] from the home, on Linux, macOS and Windows.
pub(crate) const APPLICATIONS: [&str; 3] = [".config", "Library/Application Support", "AppData/Roaming"];

impl Base {
    pub(crate) const HOME: Self = Self::home("");
    pub(crate) const XDG_CONFIG: Self = Self::movable(".config", "XDG_CONFIG_HOME");
    pub(crate) const XDG_DATA: Self = Self::movable(".local/share", "XDG_DATA_HOME");

    pub(crate) const fn home(folder: &'static str) -> Self {
        Self::User { folder, moved_by: None }
    }

    pub(crate) const fn movable(folder: &'static str, variable: &'static str) -> Self {
        Self::User { folder, moved_by: Some(variable) }
    }

    /// Whose files are below it.
    pub fn scope(self) -> Scope {
        match self {
            Self::User { .. } | Self::Applications => Scope::User,
            Self::Project => Scope::Project,
            Self::Managed(_) => Scope::Managed,
        }
    }
}

/// The syntax of a configuration file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// JSON, perhaps with comments and trailing commas.
    Json,
    /// TOML.
    Toml,
}

/// What a configuration file may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// Its syntax.
    pub format: Format,
    /// Hooks, or a switch that turns them off.
    pub hooks: bool,
    /// Permissions, environment and other settings.
    pub settings: bool,
    /// The tables that map names to MCP servers. `/` separates keys, and `*` is any key.
    pub servers: &'static [&'static str],
}

/// What is at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A configuration file.
    Config(Config),
    /// Text that the model is told to follow: one file, or a folder of rules, commands or agents.
    Instructions,
    /// A folder with a folder for each skill.
    Skills,
    /// A folder of installed plugins or extensions, at any depth, which may carry code, hooks, servers and skills.
    Plugins,
    /// A file with the host's own sign-in tokens.
    SignIn,
}

impl Kind {
    /// Whether a change here can add a hook or switch one off.
    pub fn has_hooks(self) -> bool {
        matches!(self, Self::Config(Config { hooks: true, .. }))
    }
}

/// A file or folder that a host reads.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// From its [`Base`], with `/` between names. A name may hold one `*`.
    pub path: &'static str,
    /// What is there.
    pub kind: Kind,
}

impl Place {
    /// The usual table of servers.
    pub(crate) const MCP_SERVERS: &[&str] = &["mcpServers"];

    /// A configuration file, whose contents are added with the methods below.
    pub(crate) const fn config(path: &'static str) -> Self {
        let format = if let [.., b'.', b't', b'o', b'm', b'l'] = path.as_bytes() { Format::Toml } else { Format::Json };
        Self { path, kind: Kind::Config(Config { format, hooks: false, settings: false, servers: &[] }) }
    }

    pub(crate) const fn hooks(mut self) -> Self {
        if let Kind::Config(config) = &mut self.kind {
            config.hooks = true;
        }
        self
    }

    pub(crate) const fn settings(mut self) -> Self {
        if let Kind::Config(config) = &mut self.kind {
            config.settings = true;
        }
        self
    }

    pub(crate) const fn servers(mut self, tables: &'static [&'static str]) -> Self {
        if let Kind::Config(config) = &mut self.kind {
            config.servers = tables;
        }
        self
    }

    /// A file that holds only the usual table of servers.
    pub(crate) const fn mcp(path: &'static str) -> Self {
        Self::config(path).servers(Self::MCP_SERVERS)
    }

    pub(crate) const fn instructions(path: &'static str) -> Self {
        Self { path, kind: Kind::Instructions }
    }

    pub(crate) const fn skills(path: &'static str) -> Self {
        Self { path, kind: Kind::Skills }
    }

    pub(crate) const fn plugins(path: &'static str) -> Self {
        Self { path, kind: Kind::Plugins }
    }

    pub(crate) const fn sign_in(path: &'static str) -> Self {
        Self { path, kind: Kind::SignIn }
    }
}

/// Whether one name of a path fits one name of a [`Place`]. Case is ignored, as macOS and Windows ignore it.
pub(super) fn fits(pattern: &str, name: &[u8]) -> bool {
    let Some((start, end)) = pattern.split_once('*') else { return name.eq_ignore_ascii_case(pattern.as_bytes()) };
    name.len() >= start.len() + end.len()
        && name[..start.len()].eq_ignore_ascii_case(start.as_bytes())
        && name[name.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
}
