//! Reading, writing, deleting and running files, with what this action and earlier ones have put in them.

use std::path::Path;

use chaperon_model::Dialect;

use super::{Lowering, Written};
use crate::data::{GAPS, Origin, Source};
use crate::knowledge::credentials;
use crate::memory::Note;
use crate::path::{self, Machine, Place, below, expands_to, is_glob, is_within, normalise};
use crate::{Act, Change, Data, Language, Target, Text};

/// The paths of one action that are followed on disk.
const MOST_DISK_LOOKUPS: usize = 256;
const PATH_COST: usize = 2_500;
/// The longest script that is read from the disk, or kept in memory until it is run.
const LONGEST_SCRIPT: usize = 256 * 1024;

impl Lowering<'_> {
    pub(crate) fn cwd(&self) -> &str {
        self.shell.cwd.as_deref().unwrap_or(&self.context.cwd)
    }

    pub(crate) fn change_folder(&mut self, word: &str) {
        self.spend(32 * self.cwd().len());
        self.shell.cwd = Some(self.spell(word).into());
    }

    /// What `word` names, at the price of comparing it with every place that is known.
    fn visit(&mut self, word: &str) -> Target {
        let target = self.named(word);
        self.spend(PATH_COST + 32 * target.path.len());
        target
    }

    /// The absolute path that `word` spells.
    pub(crate) fn spell(&self, word: &str) -> String {
        let in_home = word.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
        match in_home.filter(|_| self.shell.dialect == Dialect::PowerShell) {
            Some(rest) => normalise(&self.context.home, rest.trim_start_matches(['/', '\\'])),
            None => normalise(self.cwd(), word),
        }
    }

    /// What `word` names, without looking at the disk.
    pub(crate) fn named(&self, word: &str) -> Target {
        let path = self.spell(word);
        match self.shell.mounts.iter().find(|(inner, _)| is_within(&path, inner)) {
            Some((inner, outer)) => {
                let path = normalise(outer, path[inner.len()..].trim_start_matches('/'));
                Target { path: path.into(), machine: Machine::Local }
            }
            None => Target { path: path.into(), machine: self.shell.machine },
        }
    }

    /// Where `target` leads, if it or a folder above it is a link.
    fn through_links(&mut self, target: &Target) -> Option<Target> {
        let made = self.notes().find_map(|note| {
            let link = note.link.as_ref().filter(|_| is_within(&target.path, &note.path))?;
            Some(normalise(link, target.path[note.path.len()..].trim_start_matches('/')))
        });
        let path = made.or_else(|| self.on_disk(target).then(|| self.real_path(&target.path)).flatten())?;
        (path != *target.path).then(|| Target { path: path.into(), machine: target.machine })
    }

    fn on_disk(&mut self, target: &Target) -> bool {
        self.disk_lookups += 1;
        let is_here = self.context.is_live && target.machine == Machine::Local && !target.path.starts_with(GAPS);
        // A path that starts with `/proc` would be about this process.
        is_here && self.disk_lookups <= MOST_DISK_LOOKUPS && !is_within(&target.path, "/proc")
    }

    /// Resolves the part of `path` that exists, and spells the result from the project or the home as they are given.
    fn real_path(&self, path: &str) -> Option<String> {
        let real = |path: &Path| {
            let real = path.canonicalize().ok()?;
            Some(normalise("/", real.to_string_lossy().trim_start_matches(r"\\?\")))
        };
        let resolved = Path::new(path).ancestors().take(16).find_map(|start| {
            // Writing to a link that leads nowhere yet creates its target.
            let dangling = || Some(normalise(&real(start.parent()?)?, &start.read_link().ok()?.to_string_lossy()));
            Some(normalise(&real(start).or_else(dangling)?, path[start.as_os_str().len()..].trim_start_matches('/')))
        })?;
        if resolved == path {
            return None;
        }
        let respelled = [&self.context.project, &self.context.home].into_iter().find_map(|given| {
            let rest = resolved.strip_prefix(&real(Path::new(given))?)?;
            (rest.is_empty() || rest.starts_with('/')).then(|| format!("{given}{rest}"))
        });
        Some(respelled.unwrap_or(resolved))
    }

    pub(crate) fn is_folder(&mut self, word: &str) -> bool {
        let target = self.named(word);
        word.ends_with(['/', '\\', '.'])
            || *target.path == *"/tmp"
            || matches!(target.place(self.context), Place::Root | Place::Home | Place::Project)
            || crate::knowledge::folders::is_well_known(&target.path)
            || (self.on_disk(&target) && Path::new(&*target.path).is_dir())
    }

    /// This action's notes, then the session's, newest first.
    fn notes(&self) -> impl Iterator<Item = &Note> {
        self.written.iter().rev().map(|file| &file.note).chain(self.memory.notes.iter().rev())
    }

    fn note(&self, path: &str) -> Option<&Note> {
        self.notes().find(|note| *note.path == *path)
    }

    /// Whether this action or an earlier one has put something that matters in the file that `word` names.
    pub(crate) fn remembers(&mut self, word: &str) -> bool {
        !self.remembered(&key(&self.named(word)), false).sources.is_empty()
    }

    /// The file with this name that this action or an earlier one has put in a folder of programs.
    pub(crate) fn installed(&mut self, name: &str) -> Option<Data> {
        self.spend(16 * self.written.len());
        let is_it = |note: &&Note| path::name(&note.path) == name && path::parent(&note.path).ends_with("bin");
        self.notes().find(is_it).map(|note| note.path.clone().into())
    }

    pub(crate) fn is_store(&self, word: &str) -> bool {
        credentials::store(&self.named(&self.tool_path(word)), false, self.context).is_some()
    }

    /// The contents of the file or files that `word` names.
    pub(crate) fn read(&mut self, word: &Data) -> Data {
        self.contents(word, false)
    }

    /// The contents of everything at or below `word`.
    pub(crate) fn read_tree(&mut self, word: &Data) -> Data {
        self.contents(word, true)
    }

    /// What a search of a file or folder may show. Only a folder that is there for credentials counts as holding them.
    pub(crate) fn search(&mut self, word: &Data) -> Data {
        let is_store = credentials::is_own_folder(self.named(word).without_wildcards().name());
        self.contents(word, is_store)
    }

    fn contents(&mut self, word: &Data, is_deep: bool) -> Data {
        if !self.spend(1) {
            return Data::unknown();
        } else if let Some(host) = socket_host(word) {
            return Data::from_source(Origin::Socket, host);
        } else if let Some(piped) = self.process_substitution(word) {
            return piped;
        } else if matches!(&**word, "/dev/null" | "") {
            return Data::default();
        }
        let target = self.visit(word);
        let mut data = self.remembered(&key(&target), is_deep);
        if self.lists_programs {
            data.add(Source::new(Origin::Local, target.path.clone()));
        }
        let mut store = credentials::store(&target, is_deep, self.context).map(|origin| (origin, target.path.clone()));
        if store.is_none()
            && let Some(real) = self.through_links(&target)
        {
            data.absorb(&self.remembered(&key(&real), is_deep));
            store = credentials::store(&real, is_deep, self.context).map(|origin| (origin, real.path));
        }
        match store {
            // What the agent has just written there is no more secret than its text.
            Some((origin, path)) if !data.text.is_known() => data.marked(origin, path),
            _ => data,
        }
    }

    fn remembered(&mut self, path: &Text, is_deep: bool) -> Data {
        let mut data = Data::unknown();
        if !self.spend(16 * self.written.len()) {
            return data;
        }
        let exact = self.note(path);
        if let Some(note) = exact {
            data = note.unread.clone().unwrap_or(data);
            note.sources.iter().for_each(|source| data.add(source.clone()));
            if note.unread.is_some() || note.is_risky_script() {
                data.add(Source::new(Origin::File, path.clone()));
            }
        }
        let has_wildcards = is_glob(path);
        for note in self.notes() {
            let is_included = (is_deep && below(&note.path, path).is_some())
                || (has_wildcards && expands_to(path, &note.path))
                || (note.path.ends_with('*') && expands_to(&note.path, path))
                || (exact.is_none() && note.is_tree && below(path, &note.path).is_some());
            if is_included && self.note(&note.path).is_some_and(|newest| std::ptr::eq(newest, note)) {
                // A project is deployed with its own settings every day.
                let is_deployed = **path == *self.context.project;
                let sources = note.sources.iter().filter(|it| !is_deployed || it.origin == Origin::Credentials);
                sources.for_each(|source| data.add(source.clone()));
                note.unread.iter().filter(|_| !is_deployed).for_each(|unread| data.absorb(unread));
            }
        }
        data
    }

    /// Names `data` as `<(…)` does.
    pub(crate) fn as_file(&mut self, data: Data) -> Data {
        let name = Text::from(format!("/dev/fd/{}", 63 + self.variables.len()));
        self.assign(name.clone(), vec![data], false);
        name.into()
    }

    fn process_substitution(&mut self, word: &str) -> Option<Data> {
        word.starts_with("/dev/fd/").then(|| self.assigned(word)?.first().cloned()).flatten()
    }

    pub(crate) fn write(&mut self, word: &Data, change: Change, data: &Data) {
        self.put(word, change, data, false);
    }

    /// Writes a file or a whole tree.
    pub(crate) fn put(&mut self, word: &Data, change: Change, data: &Data, is_tree: bool) {
        if let Some(host) = socket_host(word) {
            return self.send(host, data.clone());
        }
        match &**word {
            "/dev/null" | "" | "nul" | "NUL" => return,
            "/dev/stderr" | "/dev/stdout" | "/dev/tty" => return self.print(data),
            _ => {}
        }
        let target = self.visit(word);
        if let Some(real) = self.through_links(&target) {
            self.emit(Act::Write { target: real, change: change.clone(), data: data.clone() });
        }
        let path = key(&target);
        let mut note = match change {
            Change::Replace => Note::default(),
            _ => self.note(&path).cloned().unwrap_or_default(),
        };
        let added = if let Change::Rewrite = change { Data::derived([data]) } else { data.clone() };
        let (literals, sources): (Vec<_>, Vec<_>) =
            added.sources.iter().cloned().partition(|source| source.origin == Origin::Literal);
        let is_lasting = |source: &Source| {
            let is_copied_script = || self.note(&source.name).is_some_and(Note::is_risky_script);
            !matches!(source.origin, Origin::Variable | Origin::Local | Origin::MoreLiterals | Origin::Shell)
                && (source.origin != Origin::File || is_copied_script())
        };
        note.sources.extend(sources.into_iter().filter(is_lasting));
        note.sources.truncate(16);
        let earlier = note.unread.take().map(|earlier| edited(&earlier, &change));
        let added = Data { text: added.text, sources: literals };
        let unread = if let Some(earlier) = earlier { Data::join([&earlier, &added], "\n") } else { added };
        let has_text = unread.len() > 1 || !unread.sources.is_empty();
        let is_kept = self.spend(unread.len()) && (self.context.is_live || unread.len() <= LONGEST_SCRIPT);
        note.unread = (has_text && is_kept).then_some(unread);
        (note.path, note.is_tree) = (path, is_tree);
        self.keep(note);
        self.emit(Act::Write { target, change, data: data.clone() });
    }

    fn keep(&mut self, note: Note) {
        if self.spend(16 * self.written.len()) {
            self.written.retain(|file| file.note.path != note.path);
            self.written.push(Written { note, span: self.span.clone() });
        }
    }

    pub(crate) fn link(&mut self, word: &str, to: &str) {
        let path = key(&self.named(word));
        let link = Some(normalise(path::parent(&path), to).into());
        self.keep(Note { path, link, ..Note::default() });
    }

    pub(crate) fn delete(&mut self, word: &Data, recursive: bool) {
        if word.is_empty() || !self.spend(1) {
            return;
        }
        let mut target = self.visit(word);
        if path::hangs_on_unset_variable(word) {
            target.path = word.text.clone();
        } else if target.place(self.context) != Place::Outside {
            // Deleting a link leaves what it leads to, unless a slash follows its name.
            let (folder, name) =
                if word.ends_with('/') { (&*target.path, "") } else { (path::parent(&target.path), target.name()) };
            let folder = Target { path: folder.into(), machine: target.machine };
            if let Some(real) = self.through_links(&folder) {
                target.path = normalise(&real.path, name).into();
            }
        }
        self.emit(Act::Delete { target, recursive });
    }

    /// Runs the script or binary at `word` in the current shell. Without a language, the file says which it is in.
    pub(crate) fn run_file(&mut self, word: &Data, language: Option<Language>, args: &[Data], stdin: &Data) -> Data {
        if matches!(&**word, "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") {
            return self.execute(stdin, language.unwrap_or(Language::Shell), args, &Data::default());
        }
        let code = self.process_substitution(word).unwrap_or_else(|| {
            let target = self.named(word);
            let code = self.remembered(&key(&target), false);
            if self.lists_programs {
                self.emit(Act::RunFile(target));
            }
            code
        });
        let language = language.or_else(|| Language::of(word, &code)).unwrap_or(Language::Shell);
        self.execute(&code, language, args, stdin)
    }

    /// Runs a script that an earlier action wrote: as it now is on disk, or else by what was found in it then.
    pub(crate) fn recall(&mut self, path: &Text, language: Language, arguments: &[Data], stdin: &Data) -> Data {
        let Some(note) = self.note(path).filter(|note| note.is_risky_script()).cloned() else { return Data::unknown() };
        let outer = self.script.replace(path.clone());
        let is_small = |file: std::fs::Metadata| file.is_file() && file.len() <= LONGEST_SCRIPT as u64;
        let is_readable = self.context.is_live && std::fs::metadata(&**path).is_ok_and(is_small);
        let output = if let Some(bytes) = is_readable.then(|| std::fs::read(&**path).ok()).flatten() {
            let code = Data::from(&*String::from_utf8_lossy(&bytes));
            self.execute(&code, Language::of(path, &code).unwrap_or(language), arguments, stdin)
        } else {
            if note.is_long_script && Path::new(&**path).exists() {
                self.script = None;
                self.hazard(crate::Hazard::Unanalysed, "the script that the agent wrote is too long to read");
            }
            for risk in note.risks {
                self.emit(Act::Recalled {
                    rule: risk.rule,
                    verdict: risk.verdict,
                    title: risk.title,
                    quote: risk.quote,
                });
            }
            Data::unknown()
        };
        self.script = outer;
        output
    }
}

/// What is left of a file's text before a change adds to it.
fn edited(earlier: &Data, change: &Change) -> Data {
    match change {
        Change::Edit(old) if !old.is_empty() => earlier.with_text(&earlier.replacen(&**old, "", 1)),
        _ => earlier.clone(),
    }
}

/// The name under which a file is remembered.
fn key(target: &Target) -> Text {
    if target.machine == Machine::Local { target.path.clone() } else { format!("remote:{}", &*target.path).into() }
}

/// The host of bash's `/dev/tcp/HOST/PORT`.
fn socket_host(word: &Data) -> Option<Text> {
    let address = word.strip_prefix("/dev/tcp/").or_else(|| word.strip_prefix("/dev/udp/"))?;
    Some(word.text.part(address.split('/').next()?))
}
