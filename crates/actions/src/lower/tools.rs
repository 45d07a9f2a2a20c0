//! The effects of each kind of action.

use chaperon_model::Action;

use super::Lowering;
use crate::programs::network;
use crate::{Act, Change, Data, Text};

impl Lowering<'_> {
    pub(crate) fn action(&mut self, action: &Action) {
        match action {
            Action::Shell { command, dialect, directory } => {
                if let Some(directory) = directory {
                    self.change_folder(&self.tool_path(directory));
                }
                self.source(command.as_str().into(), (*dialect).into(), &Data::default());
            }
            Action::Write { path, content } => {
                self.write(&self.tool_path(path), Change::Replace, &content.as_str().into());
            }
            Action::Edit { path, replacements } => {
                let path = self.tool_path(path);
                for change in replacements {
                    self.write(&path, Change::Edit(change.old.as_str().into()), &change.new.as_str().into());
                }
            }
            Action::Patch { text } => self.patch(text),
            Action::Delete { path } => self.delete(&self.tool_path(path), true),
            Action::Read { path } => self.show(&self.tool_path(path)),
            Action::Fetch { urls, text } => {
                urls.iter().for_each(|url| self.fetch(&url.as_str().into()));
                self.emit(Act::Hand { to: Text::fixed("a web tool"), data: text.as_str().into() });
            }
            Action::Mcp { server, tool, arguments } => self.mcp(server.as_deref(), tool, arguments),
            Action::Task { prompt: text } | Action::Prompt { text } => self.emit(Act::Prompt(text.as_str().into())),
            Action::Other { tool, input } => self.unknown_tool(tool, input),
        }
    }

    /// Hosts expand `~` in the paths that their tools are given.
    pub(crate) fn tool_path(&self, path: &str) -> Data {
        let path = path.trim_prefix("file://");
        let in_home = ["~", "$HOME"].into_iter().find_map(|home| path.strip_prefix(home));
        match in_home.filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\'])) {
            Some(rest) => format!("{}{rest}", self.context.home).into(),
            None => path.into(),
        }
    }

    pub(super) fn show(&mut self, path: &Data) {
        let contents = self.search(path);
        self.print(&contents);
    }

    pub(super) fn fetch(&mut self, url: &Data) {
        let page = network::request(self, url, Data::default());
        self.print(&page);
    }

    /// Applies a patch in the `*** Begin Patch` format.
    pub(crate) fn patch(&mut self, text: &str) {
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(" File:"));
            let Some((verb, path)) = header else { continue };
            let mut path = self.tool_path(path.trim());
            let (mut old, mut new) = (String::new(), String::new());
            let is_header = |line: &str| line.trim_start().starts_with("*** ") && line.contains(" File:");
            while let Some(line) = lines.next_if(|line| !is_header(line)) {
                if let Some(added) = line.strip_prefix('+') {
                    new.extend([added, "\n"]);
                } else if let Some(removed) = line.strip_prefix('-') {
                    old.extend([removed, "\n"]);
                } else if let Some(destination) = line.strip_prefix("*** Move to:") {
                    let destination = self.tool_path(destination.trim());
                    crate::programs::files::relocate(self, &std::mem::replace(&mut path, destination), &path);
                }
            }
            match verb {
                "Delete" => self.delete(&path, false),
                "Add" => self.write(&path, Change::Replace, &new.into()),
                _ => self.write(&path, Change::Edit(old.into()), &new.into()),
            }
        }
    }
}
