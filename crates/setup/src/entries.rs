//! Our hook entries in a host's configuration file: finding, adding, updating and removing them.

use chaperon_hosts::Host;
use chaperon_hosts::files::install::{Entries, Fallback, Shape, Shell};
use chaperon_hosts::files::tree::{Node, SyntaxError, Value};
use chaperon_hosts::files::{Format, Scope};
use chaperon_hosts::hooks::Wire;

use crate::document::{Document, New, Splice};
use crate::invocation::{Invocation, Wanted};
use crate::ledger::{Notes, pointer};

/// Members by which an entry would be skipped, or its verdict not waited for.
const HINDRANCES: [&str; 3] = ["async", "asyncRewake", "if"];

/// Why a file cannot take our entries.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unfit {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("line {line}: expected {expected}")]
    Shape { line: usize, expected: &'static str },
}

/// One of our entries in a file.
pub(crate) struct Entry<'a> {
    pub event: &'a str,
    pub matcher: Option<&'a str>,
    /// The index in the event's list, and the one in the group.
    pub position: (usize, usize),
    pub node: &'a Node,
    pub invocation: Invocation,
    /// From the root down to what goes with it: the entry, or its group if that holds nothing else.
    chain: Vec<&'a Node>,
}

/// The entries of one host in one kind of file.
#[derive(Clone, Copy)]
pub(crate) struct Editor {
    host: &'static Host,
    layout: &'static Entries,
    fallback: Fallback,
}

impl Editor {
    pub(crate) fn new(host: &'static Host, layout: &'static Entries, scope: Scope) -> Self {
        Self { host, layout, fallback: if scope == Scope::Project { layout.project_fallback } else { layout.fallback } }
    }

    /// Our entries, in the order of the text.
    pub(crate) fn find<'a>(&self, root: &'a Node) -> Vec<Entry<'a>> {
        let table = root.get(self.layout.table);
        let lists = if self.layout.shape == Shape::Listed { std::slice::from_ref(table) } else { table.members() };
        let mut entries = Vec::new();
        for list in lists {
            for (index, item) in list.items().iter().enumerate() {
                // Hosts with flat lists also accept groups.
                let group = item.get("hooks");
                let nodes = if group.exists() { group.items() } else { std::slice::from_ref(item) };
                for (inner, node) in nodes.iter().enumerate() {
                    let command = node.get(self.layout.command).text();
                    let Some(invocation) = command.and_then(Invocation::parse) else { continue };
                    let mut chain = vec![root, table, list, item];
                    chain.dedup_by(|one, other| std::ptr::eq(*one, *other));
                    chain.extend([group, node].into_iter().filter(|_| nodes.len() > 1));
                    let event = item.get("event").text().unwrap_or(&list.key);
                    let matcher = item.get("matcher").text();
                    entries.push(Entry { event, matcher, position: (index, inner), node, invocation, chain });
                }
            }
        }
        entries
    }

    /// Whether `entry` is called for all that `wire` asks for.
    pub(crate) fn serves(entry: &Entry<'_>, wire: &Wire) -> bool {
        entry.event == wire.event && entry.matcher == wire.matcher
    }

    /// Whether a member of `entry` keeps its verdict from counting.
    pub(crate) fn is_hindered(entry: &Entry<'_>) -> bool {
        HINDRANCES.iter().map(|key| entry.node.get(key)).any(|node| node.exists() && node.scalar() != Some(false))
    }

    /// Leaves exactly one entry, as wanted, for each event. Those in the right place stay there, since Codex trusts a
    /// hook by its position.
    pub(crate) fn wire(
        &self,
        mut document: Document,
        wanted: Wanted<'_>,
        notes: &mut Notes,
    ) -> Result<Document, Unfit> {
        let wanted = Wanted {
            strict: wanted
                .strict
                .or(Some(self.find(&document.root).iter().any(|entry| entry.invocation.options.strict))),
            ..wanted
        };
        if let Some((keys, json)) = self.layout.preamble.filter(|_| !self.has_events(&document.root))
            && !document.root.at(keys).exists()
        {
            document = document.with(add(&document, keys, New::Spelt(json.to_owned()), notes)?)?;
            notes.insert(pointer(keys), String::new());
        }
        for wire in self.host.wiring() {
            let entries = self.find(&document.root);
            let splices = match entries.iter().find(|entry| Self::serves(entry, wire)) {
                Some(entry) => self.update(&document, entry, wire, wanted),
                None => {
                    let misplaced = entries.iter().find(|entry| entry.event == wire.event);
                    let members = self.members(&document, misplaced, wire, wanted);
                    self.add_entry(&document, wire, members, notes)?
                }
            };
            if !splices.is_empty() {
                document = document.with(splices)?;
            }
        }
        self.remove_all(document, notes, |entries| {
            let is_first = |entry: &Entry<'_>, wire| {
                let first = entries.iter().find(|other| Self::serves(other, wire));
                first.is_some_and(|first| std::ptr::eq(first.node, entry.node))
            };
            entries.iter().rposition(|entry| !self.host.wiring().iter().any(|wire| is_first(entry, wire)))
        })
    }

    /// Takes out our entries, and what was only added to hold them.
    pub(crate) fn unwire(&self, document: Document, notes: &mut Notes) -> Result<Document, Unfit> {
        let document = self.remove_all(document, notes, |entries| entries.len().checked_sub(1))?;
        let added =
            |(keys, _): &(&[&str], _)| notes.remove(&pointer(keys)).is_some() && document.root.at(keys).exists();
        let Some((keys, _)) = self.layout.preamble.filter(added).filter(|_| !self.has_events(&document.root)) else {
            return Ok(document);
        };
        let chain: Vec<_> = (0..=keys.len()).map(|depth| document.root.at(&keys[..depth])).collect();
        Ok(document.with(prune(&document, &chain, notes))?)
    }

    fn has_events(&self, root: &Node) -> bool {
        root.get(self.layout.table).members().iter().any(|list| !list.items().is_empty())
    }

    fn remove_all(
        &self,
        mut document: Document,
        notes: &mut Notes,
        choose: impl Fn(&[Entry<'_>]) -> Option<usize>,
    ) -> Result<Document, Unfit> {
        loop {
            let entries = self.find(&document.root);
            let Some(index) = choose(&entries) else { return Ok(document) };
            document = document.with(prune(&document, &entries[index].chain, notes))?;
        }
    }

    /// The members of the entry for `wire`: ours, and what the user has tuned or added in `old`.
    fn members(
        &self,
        document: &Document,
        old: Option<&Entry<'_>>,
        wire: &Wire,
        wanted: Wanted<'_>,
    ) -> Vec<(String, New)> {
        let layout = self.layout;
        let invocation = old.map(|old| &old.invocation);
        let command =
            |shell| New::text(&wanted.command(invocation, &self.host.hook_arguments(wire), shell, self.fallback));
        let spelt = |&(key, json): &(&'static str, &str)| (key, New::Spelt(json.to_owned()));
        let shell = if cfg!(windows) && layout.powershell.is_none() { layout.windows_shell } else { Shell::Posix };

        let mut members = Vec::new();
        members.extend((layout.shape == Shape::Listed).then(|| ("event", New::text(wire.event))));
        members
            .extend(wire.matcher.filter(|_| layout.shape != Shape::Grouped).map(|text| ("matcher", New::text(text))));
        members.extend(layout.fixed.iter().map(spelt));
        members.push((layout.command, command(shell)));
        members.extend(layout.powershell.map(|key| (key, command(Shell::PowerShell))));
        members.extend(layout.timeout.map(|(key, timeout)| (key, New::Spelt(timeout.to_string()))));
        members.extend(layout.fail_closed.iter().filter(|_| wanted.is_strict(invocation)).map(spelt));

        let was_strict = invocation.is_some_and(|old| old.options.strict);
        for member in old.map_or(&[][..], |old| old.node.members()) {
            let key = member.key.as_str();
            let value = New::Spelt(document.spelling(member).to_owned());
            let is_dropped = key == "matcher"
                || HINDRANCES.contains(&key) && member.scalar() != Some(false)
                || was_strict && layout.fail_closed.is_some_and(|(flag, _)| flag == key);
            match members.iter_mut().find(|(ours, _)| *ours == key) {
                Some((_, ours)) if layout.timeout.is_some_and(|(timeout, _)| timeout == key) => *ours = value,
                None if !is_dropped => members.push((key, value)),
                _ => {}
            }
        }
        members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    fn update(&self, document: &Document, entry: &Entry<'_>, wire: &Wire, wanted: Wanted<'_>) -> Vec<Splice> {
        let members = self.members(document, Some(entry), wire, wanted);
        let mut splices = Vec::new();
        let mut has_same_keys = members.len() == entry.node.members().len();
        for (key, value) in &members {
            let old = entry.node.get(key);
            has_same_keys &= old.exists();
            if old.exists() && !document.says(old, value) {
                splices.push(document.replace(old, value));
            }
        }
        if has_same_keys {
            splices
        } else if document.is_bracketed(entry.node) {
            vec![document.replace(entry.node, &New::Table(members))]
        } else {
            vec![document.replace_section(entry.node, &members)]
        }
    }

    fn add_entry(
        &self,
        document: &Document,
        wire: &Wire,
        members: Vec<(String, New)>,
        notes: &mut Notes,
    ) -> Result<Vec<Splice>, Unfit> {
        let keys = [self.layout.table, wire.event];
        let keys = if self.layout.shape == Shape::Listed { &keys[..1] } else { &keys };
        let list = document.root.at(keys);
        if list.exists() && !matches!(list.value, Value::List(_)) {
            return Err(unfit(document, list, "a list of hooks"));
        }
        if document.format == Format::Toml && !(list.exists() && document.is_bracketed(list)) {
            return Ok(vec![document.add_section(self.layout.table, &members)]);
        }
        let mut item = New::Table(members);
        if self.layout.shape == Shape::Grouped {
            let matcher = wire.matcher.map(|matcher| ("matcher", New::text(matcher)));
            item = New::table(matcher.into_iter().chain([("hooks", New::List(vec![item]))]));
        }
        if !list.exists() {
            return add(document, keys, New::List(vec![item]), notes);
        }
        note_if_empty(document, list, keys, notes);
        Ok(document.append(list, None, &item))
    }
}

/// Puts `value` at `keys` in a JSON file, with the tables that lead there.
fn add(document: &Document, keys: &[&str], value: New, notes: &mut Notes) -> Result<Vec<Splice>, Unfit> {
    let nest = |keys: &[&str]| keys.iter().rev().fold(value, |inner, &key| New::table([(key, inner)]));
    let depth = (0..keys.len()).take_while(|&depth| document.root.at(&keys[..depth]).exists()).count();
    for depth in depth..=keys.len() {
        notes.remove(&pointer(&keys[..depth]));
    }
    let Some(depth) = depth.checked_sub(1) else {
        notes.insert(pointer(&[]), String::new());
        return Ok(vec![document.add_root(&nest(keys))]);
    };
    let table = document.root.at(&keys[..depth]);
    if !matches!(table.value, Value::Table(_)) {
        return Err(unfit(document, table, "an object"));
    }
    note_if_empty(document, table, &keys[..depth], notes);
    Ok(document.append(table, Some(keys[depth]), &nest(&keys[depth + 1..])))
}

fn note_if_empty(document: &Document, container: &Node, keys: &[&str], notes: &mut Notes) {
    if container.children().is_empty() && document.is_bare(container) {
        notes.insert(pointer(keys), document.spelling(container).to_owned());
    }
}

/// Removes the last node of `chain`, and the containers that were made for it.
fn prune(document: &Document, chain: &[&Node], notes: &mut Notes) -> Vec<Splice> {
    let [above @ .., container, child] = chain else { return Vec::new() };
    if !document.is_bracketed(container) {
        return if document.is_bracketed(child) {
            document.remove_member(container, child)
        } else {
            vec![document.remove_section(child)]
        };
    }
    if container.children().len() > 1 || !document.is_bare(container) {
        return document.remove(container, child);
    }
    let containers = &chain[..chain.len() - 1];
    let keys: Vec<_> = containers[1..].iter().map(|node| node.key.as_str()).collect();
    match notes.remove(&pointer(&keys)) {
        Some(nothing) if nothing.is_empty() && above.is_empty() => vec![document.remove_root()],
        Some(spelling) => vec![Splice::replace(container.span.clone(), spelling)],
        None if above.is_empty() => vec![Splice::replace(container.span.clone(), "{}")],
        None => prune(document, containers, notes),
    }
}

fn unfit(document: &Document, node: &Node, expected: &'static str) -> Unfit {
    Unfit::Shape { line: 1 + document.text[..node.span.start].matches('\n').count(), expected }
}
