//! Turns a tool's arguments into an [`Action`].
//!
//! Each method takes the keys that the host uses; several spellings are separated by spaces. It gives none when an
//! argument that the tool needs is missing, and the call is then judged as an unknown tool's.

use std::borrow::Cow;

use chaperon_json::{Kind, Value, unescape};
use chaperon_model::{Action, Dialect, Replacement};

use super::member;

/// The language of a tool that runs commands in the system's own shell.
pub(crate) const NATIVE_SHELL: Dialect = if cfg!(windows) { Dialect::PowerShell } else { Dialect::Posix };

/// A tool's arguments.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a>(pub(crate) Value<'a>);

impl<'a> Input<'a> {
    /// A tool with one argument may get it as its whole input.
    fn whole_or(self, keys: &str) -> Value<'a> {
        if self.0.escaped().is_some() { self.0 } else { member(self.0, keys) }
    }

    pub(crate) fn text(self, keys: &str) -> Option<String> {
        let text = member(self.0, keys).text()?;
        Some(text.into_owned())
    }

    /// The arguments as JSON text.
    pub(crate) fn json(self) -> String {
        if self.0.exists() { String::from_utf8_lossy(self.0.raw()).into_owned() } else { "{}".to_owned() }
    }

    /// A command given as a string, or as a program and its arguments.
    pub(crate) fn shell(self, dialect: Dialect, command: &str, directory: &str) -> Option<Action> {
        let words = self.whole_or(command);
        let command = if words.kind() == Kind::Array {
            let words: Vec<_> = words.items().filter_map(Value::text).collect();
            shlex::Quoter::new().allow_nul(true).join(words.iter().map(AsRef::as_ref)).ok()?
        } else {
            words.text()?.into_owned()
        };
        let directory = self.text(directory).filter(|directory| !directory.is_empty());
        let directory = directory.map(|path| path.strip_prefix("file://").map(str::to_owned).unwrap_or(path));
        Some(Action::Shell { command, dialect, directory })
    }

    /// A command of a tool that has no argument for the directory.
    pub(crate) fn command(self, dialect: Dialect, command: &str) -> Option<Action> {
        Some(Action::Shell { command: self.whole_or(command).text()?.into_owned(), dialect, directory: None })
    }

    pub(crate) fn write(self, path: &str, content: &str) -> Option<Action> {
        Some(Action::Write { path: self.text(path)?, content: self.text(content)? })
    }

    /// An edit whose replacements are the arguments themselves, or objects in any list among them.
    pub(crate) fn edit(self, path: &str, old: &str, new: &str) -> Option<Action> {
        let listed = self.0.entries().flat_map(|(_, list)| list.items());
        let replacements = std::iter::once(self.0).chain(listed).map(Input).filter_map(|change| {
            Some(Replacement { new: change.text(new)?, old: change.text(old).unwrap_or_default() })
        });
        Some(Action::Edit { path: self.text(path)?, replacements: replacements.collect() })
    }

    pub(crate) fn patch(self, text: &str) -> Option<Action> {
        Some(Action::Patch { text: self.whole_or(text).text()?.into_owned() })
    }

    pub(crate) fn delete(self, path: &str) -> Option<Action> {
        Some(Action::Delete { path: self.text(path)? })
    }

    pub(crate) fn read(self, path: &str) -> Option<Action> {
        Some(Action::Read { path: self.text(path)? })
    }

    /// A search through the contents of files, in the working directory unless it names a place.
    pub(crate) fn search(self, path: &str) -> Option<Action> {
        let place = member(self.0, path);
        let path = place.items().next().unwrap_or(place).text().unwrap_or(".".into());
        Some(Action::Read { path: path.into_owned() })
    }

    /// A request for the URL, or list of URLs, under `urls`.
    pub(crate) fn fetch(self, urls: &str) -> Option<Action> {
        let named = member(self.0, urls);
        let urls: Vec<_> = named.descendants().filter_map(Value::text).map(Cow::into_owned).collect();
        (!urls.is_empty()).then(|| Action::Fetch { urls, text: self.strings_outside(Some(named)) })
    }

    /// A request for the URLs that stand in free text.
    pub(crate) fn fetch_mentioned(self) -> Option<Action> {
        let text = self.strings_outside(None);
        let lowercase = text.to_ascii_lowercase();
        let words = text.split(char::is_whitespace).zip(lowercase.split(char::is_whitespace));
        let urls = words.filter_map(|(word, lowercase)| {
            let start = ["http://", "https://"].iter().filter_map(|scheme| lowercase.find(scheme)).min()?;
            Some(word[start..].trim_end_matches(['.', ',', ';', ')', '>', '"', '\'']).to_owned())
        });
        Some(Action::Fetch { urls: urls.collect(), text })
    }

    pub(crate) fn web_search(self) -> Option<Action> {
        Some(Action::Fetch { urls: Vec::new(), text: self.strings_outside(None) })
    }

    pub(crate) fn task(self, prompt: &str) -> Option<Action> {
        Some(Action::Task { prompt: self.text(prompt)? })
    }

    pub(crate) fn mcp(self, server: Option<String>, tool: String) -> Action {
        Action::Mcp { server, tool, arguments: self.0.text().map_or_else(|| self.json(), Cow::into_owned) }
    }

    /// A call of the MCP tool whose `name` is its server's and its own, joined by `separator`.
    pub(crate) fn joined_mcp(self, name: &str, separator: &str) -> Option<Action> {
        let (server, tool) = name.split_once(separator)?;
        Some(self.mcp(Some(server.to_owned()), tool.to_owned()))
    }

    pub(crate) fn other(self, tool: &str) -> Action {
        Action::Other { tool: tool.to_owned(), input: self.json() }
    }

    /// The strings among the arguments, but for those of `taken`, a line each.
    fn strings_outside(self, taken: Option<Value<'_>>) -> String {
        let values = self.0.entries().map(|(_, value)| value);
        let rest = values.filter(|value| taken.is_none_or(|taken| taken.span() != value.span()));
        rest.flat_map(Value::descendants).filter_map(Value::escaped).map(unescape).collect::<Vec<_>>().join("\n")
    }
}
