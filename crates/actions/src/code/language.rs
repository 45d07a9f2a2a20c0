//! The languages that code can be in.

use chaperon_model::Dialect;

use crate::path;

/// The language of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// sh, bash and zsh.
    Shell,
    /// PowerShell.
    PowerShell,
    /// Windows `cmd`.
    Cmd,
    /// Python.
    Python,
    /// JavaScript and TypeScript.
    JavaScript,
    /// Ruby.
    Ruby,
    /// Perl.
    Perl,
    /// PHP.
    Php,
    /// SQL.
    Sql,
}

impl Language {
    /// The language of the file at `path`, by the `#!` line of its `text` or else by its extension.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let first_line = text.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
        let named = first_line.split_ascii_whitespace().find_map(|word| Self::run_by(path::name(word)));
        named.or_else(|| Self::named(path::extension(path)))
    }

    /// The language that a file's extension, a code fence or an interpreter names.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "shell" | "console" | "command" => Some(Self::Shell),
            "ps1" | "psm1" => Some(Self::PowerShell),
            "bat" | "batch" => Some(Self::Cmd),
            "pyw" => Some(Self::Python),
            "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" | "javascript" | "typescript" => Some(Self::JavaScript),
            "rb" => Some(Self::Ruby),
            "pl" => Some(Self::Perl),
            "sql" => Some(Self::Sql),
            other => Self::run_by(other),
        }
    }

    /// The language that an interpreter with this name runs.
    pub fn run_by(program: &str) -> Option<Self> {
        match program.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.') {
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" | "csh" | "tcsh" => Some(Self::Shell),
            "pwsh" | "powershell" => Some(Self::PowerShell),
            "cmd" => Some(Self::Cmd),
            "python" | "pythonw" | "py" | "pypy" | "ipython" => Some(Self::Python),
            "node" | "nodejs" | "deno" | "bun" | "tsx" | "ts-node" | "zx" => Some(Self::JavaScript),
            "ruby" => Some(Self::Ruby),
            "perl" => Some(Self::Perl),
            "php" => Some(Self::Php),
            _ => None,
        }
    }

    pub(crate) fn dialect(self) -> Option<Dialect> {
        match self {
            Self::Shell => Some(Dialect::Posix),
            Self::PowerShell => Some(Dialect::PowerShell),
            Self::Cmd => Some(Dialect::Cmd),
            _ => None,
        }
    }
}

impl From<Dialect> for Language {
    fn from(dialect: Dialect) -> Self {
        match dialect {
            Dialect::Posix => Self::Shell,
            Dialect::PowerShell => Self::PowerShell,
            Dialect::Cmd => Self::Cmd,
        }
    }
}
