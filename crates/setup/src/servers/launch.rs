//! The command of one MCP server, and the gateway's words around it.

use std::path::Path;

use chaperon_hosts::files::tree::{Node, Value};
use chaperon_hosts::files::{is_chaperon, wrapped_launcher};

use super::{Gateway, Standing};
use crate::document::{Document, New, Splice};
use crate::ledger::{Notes, pointer};

/// The servers in the tables at `path`, in which `/` separates keys and `*` is any key.
pub(super) fn launches<'a>(root: &'a Node, path: &str) -> Vec<Launch<'a>> {
    let found = path.split('/').chain(["*"]).fold(vec![(Vec::new(), root)], |found, key| {
        let below = |(keys, node): (Vec<&'a str>, &'a Node)| {
            let members = node.members().iter().filter(move |member| key == "*" || member.key == key);
            members.map(move |member| ([&keys[..], &[&member.key]].concat(), member))
        };
        found.into_iter().flat_map(below).collect()
    });
    let is_server = |node: &Node| ["command", "url", "serverUrl", "httpUrl"].iter().any(|key| node.get(key).exists());
    found.into_iter().filter(|(_, server)| is_server(server)).map(|(keys, server)| Launch::new(keys, server)).collect()
}

/// How one server is started.
pub(super) struct Launch<'a> {
    pub keys: Vec<&'a str>,
    pub server: &'a Node,
    /// The program, where it is not the first of `list`.
    command: Option<&'a Node>,
    /// `args`, or OpenCode's `command`, which is a list.
    list: &'a Node,
    /// The program and its arguments.
    words: Vec<&'a Node>,
}

impl<'a> Launch<'a> {
    fn new(keys: Vec<&'a str>, server: &'a Node) -> Self {
        let command = Some(server.get("command")).filter(|command| command.text().is_some());
        let list = server.get(if command.is_some() { "args" } else { "command" });
        Self { keys, server, command, list, words: command.into_iter().chain(list.items()).collect() }
    }

    fn texts(&self) -> Vec<&'a str> {
        self.words.iter().map(|word| word.text().unwrap_or_default()).collect()
    }

    /// The number of words before the server's own.
    fn wrapper(&self) -> Option<usize> {
        wrapped_launcher(&self.texts()).map(|launcher| self.words.len() - launcher.len())
    }

    pub(super) fn standing(&self) -> Standing {
        let is_remote = self.server.get("type").text().is_some_and(|kind| !["stdio", "local"].contains(&kind));
        match self.texts()[..] {
            [] if !self.server.get("command").exists() => Standing::Remote,
            _ if is_remote => Standing::Remote,
            [] | ["", ..] => Standing::Unfit("its command is empty or not text"),
            [program, ..] if self.wrapper().is_some() => Standing::Protected(program.to_owned()),
            [program, "mcp", ..] if is_chaperon(program) => Standing::Ours,
            _ if self.list.exists() && !matches!(self.list.value, Value::List(_)) => {
                Standing::Unfit("its `args` is not a list")
            }
            // Some hosts hand such a command to a shell, and the gateway would take it for the name of a file.
            [program, ..] if is_command_line(program) => {
                Standing::Unfit("its `command` holds arguments; move them to `args`")
            }
            _ => Standing::Unprotected,
        }
    }

    fn note(&self) -> String {
        pointer(&[&self.keys[..], &["args"]].concat())
    }

    /// The server's own words keep their spelling, and `unwrap` moves them back.
    pub(super) fn wrap(&self, document: &Document, gateway: Gateway<'_>, notes: &mut Notes) -> Vec<Splice> {
        let name = self.server.key.as_str();
        let joined = format!("--name={name}");
        let mut words = vec![gateway.program, "run"];
        match name.as_bytes() {
            [] => {}
            [b'-', ..] => words.push(&joined),
            _ => words.extend(["--name", name]),
        }
        words.extend(gateway.policy.into_iter().flat_map(|policy| ["--policy", policy]).chain(["--"]));
        let mut words: Vec<_> = words.into_iter().map(New::text).collect();
        let Some(command) = self.command else { return vec![document.prepend(self.words[0], &words)] };

        let mut splices = vec![document.replace(command, &words.remove(0))];
        words.push(New::Spelt(document.spelling(command).to_owned()));
        notes.remove(&self.note());
        match self.list.items().first() {
            Some(first) => splices.push(document.prepend(first, &words)),
            None if self.list.exists() => {
                notes.insert(self.note(), document.spelling(self.list).to_owned());
                splices.push(document.replace(self.list, &New::List(words)));
            }
            None => splices.extend(document.add_member(self.server, command, "args", &New::List(words))),
        }
        splices
    }

    pub(super) fn renew(&self, document: &Document, gateway: Gateway<'_>) -> Vec<Splice> {
        let wrapper = &self.words[..self.wrapper().unwrap_or(0)];
        let mut settings = vec![(wrapper[0], gateway.program)];
        let mut splices = Vec::new();
        if let Some(policy) = gateway.policy {
            match wrapper.windows(2).find(|pair| pair[0].text() == Some("--policy")) {
                Some(pair) => settings.push((pair[1], policy)),
                None => {
                    splices.push(document.prepend(wrapper[wrapper.len() - 1], &["--policy", policy].map(New::text)))
                }
            }
        }
        let stale = settings.into_iter().filter(|(word, wanted)| word.text() != Some(wanted));
        splices.extend(stale.map(|(word, wanted)| document.replace(word, &New::text(wanted))));
        splices
    }

    pub(super) fn unwrap(&self, document: &Document, notes: &mut Notes) -> Vec<Splice> {
        let Some(wrapper) = self.wrapper() else { return Vec::new() };
        let program = self.words[wrapper];
        let Some(command) = self.command else { return vec![Document::remove_items_before(self.list, program)] };
        let mut splices = vec![Splice::replace(command.span.clone(), document.spelling(program))];
        match (self.words.get(wrapper + 1), notes.remove(&self.note())) {
            (Some(first), _) => splices.push(Document::remove_items_before(self.list, first)),
            (None, Some(spelling)) => splices.push(Splice::replace(self.list.span.clone(), spelling)),
            (None, None) => splices.extend(document.remove_member(self.server, self.list)),
        }
        splices
    }
}

/// Whether `program` is several words, and not a path with a space in it.
fn is_command_line(program: &str) -> bool {
    let Some((first, _)) = program.split_once(char::is_whitespace) else { return false };
    !Path::new(program).is_file()
        && (!first.contains(['/', '\\']) || Path::new(first).is_file() || program.contains(" -"))
}
