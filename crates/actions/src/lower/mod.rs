//! Turns an action into its effects, by following its data without running anything.

mod expand;
mod files;
mod mcp;
mod tools;
mod walk;

use std::ops::Range;

use chaperon_model::Dialect;
use chaperon_policy::Policy;

use crate::data::{GAPS, Origin, SHORTEST_SECRET};
use crate::memory::Note;
use crate::path::Machine;
use crate::{Act, Context, Data, Effect, Hazard, Language, Memory, Text, code, sql};

/// The work that one action may take, in units of about a byte copied. It bounds loops, calls and doubling variables.
const FUEL: usize = 48_000_000;
/// What looking at one word or token costs.
pub(crate) const WORD_COST: usize = 200;
/// What judging one effect costs, besides its text.
const EFFECT_COST: usize = 2_000;
/// How deeply wrappers, scripts, groups and calls may nest in all.
const MAX_DEPTH: usize = 64;

pub(crate) struct Lowering<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) context: &'a Context,
    memory: &'a Memory,
    /// The command or source text that spans refer to.
    pub(crate) root: Text,
    pub(crate) effects: Vec<Effect>,
    /// The files that this action writes.
    pub(crate) written: Vec<Written>,
    pub(crate) lists_programs: bool,
    pub(crate) shell: Shell,
    pub(crate) variables: Vec<Variable>,
    pub(crate) span: Range<usize>,
    pub(crate) level: usize,
    pub(crate) is_exempt: bool,
    /// The agent's own script that is being followed.
    script: Option<Text>,
    fuel: usize,
    depth: usize,
    disk_lookups: usize,
}

pub(crate) struct Written {
    pub(crate) note: Note,
    pub(crate) span: Range<usize>,
}

/// What a child process starts with, and cannot change for its parent.
#[derive(Clone)]
pub(crate) struct Shell {
    /// None while it is still the session's.
    pub(crate) cwd: Option<Text>,
    pub(crate) machine: Machine,
    pub(crate) dialect: Dialect,
    /// A container's folders, and this machine's folders that are mounted there.
    pub(crate) mounts: Vec<(Text, Text)>,
}

pub(crate) struct Variable {
    pub(crate) name: Text,
    pub(crate) values: Vec<Data>,
    pub(crate) is_exported: bool,
}

impl<'a> Lowering<'a> {
    pub(crate) fn new(policy: &'a Policy, context: &'a Context, memory: &'a Memory) -> Self {
        Self {
            policy,
            context,
            memory,
            root: Text::default(),
            effects: Vec::new(),
            written: Vec::new(),
            lists_programs: false,
            shell: Shell { cwd: None, machine: Machine::Local, dialect: Dialect::Posix, mounts: Vec::new() },
            variables: Vec::new(),
            span: 0..0,
            level: 0,
            is_exempt: false,
            script: None,
            fuel: FUEL,
            depth: 0,
            disk_lookups: 0,
        }
    }

    /// Lowers a whole command or script, whose output goes to the model.
    pub(crate) fn source(&mut self, text: Text, language: Language, stdin: &Data) {
        self.root = text.clone();
        self.span = 0..text.len();
        self.interpret(&text.into(), language, &[], stdin, true);
    }

    pub(crate) fn emit(&mut self, act: Act) {
        let cost = match &act {
            Act::Run { .. } | Act::Hazard { kind: Hazard::Unanalysed, .. } => 0,
            // The rules will scan this text.
            Act::Send { data, .. } | Act::Hand { data, .. } | Act::Write { data, .. } => {
                EFFECT_COST + data.literals().map(|(text, _)| text.len()).sum::<usize>()
            }
            _ => EFFECT_COST,
        };
        if cost > 0 && !self.spend(cost) {
            return;
        }
        let (span, script) = (self.span.clone(), self.script.clone());
        self.effects.push(Effect { act, span, level: self.level, is_exempt: self.is_exempt, script });
    }

    pub(crate) fn hazard(&mut self, kind: Hazard, what: impl Into<Text>) {
        self.emit(Act::Hazard { kind, what: what.into() });
    }

    pub(crate) fn print(&mut self, data: &Data) {
        if data.source(Origin::Credentials).or(data.source(Origin::Token)).is_some() {
            self.emit(Act::Print(data.clone()));
        }
    }

    pub(crate) fn send(&mut self, host: Text, data: Data) {
        self.emit(Act::Send { host, data, by_dns: false });
    }

    /// Notes what a program that could send it anywhere is given, the variables exported so far included.
    pub(crate) fn hand(&mut self, to: &str, arguments: &[Data]) {
        let exported = self.variables.iter().rev().take(64).filter(|variable| variable.is_exported);
        let settings = exported.filter_map(|variable| {
            let value = variable.values.first().filter(|value| value.len() >= SHORTEST_SECRET)?;
            Some(Data::from(format!("{}={}", &*variable.name, &**value)))
        });
        let mut given: Vec<Data> = settings.collect();
        if arguments.iter().any(|argument| argument.len() >= SHORTEST_SECRET) {
            given.push(Data::join(arguments, " "));
        }
        if !given.is_empty() {
            self.emit(Act::Hand { to: to.into(), data: Data::join(&given, "\n") });
        }
    }

    /// Takes `cost` from the fuel. Once that is gone the action is reported as unanalysed, and this stays false.
    pub(crate) fn spend(&mut self, cost: usize) -> bool {
        if self.fuel > cost {
            self.fuel -= cost;
        } else {
            self.give_up("it takes too many steps to follow");
        }
        self.fuel > 0
    }

    fn give_up(&mut self, why: &'static str) {
        if std::mem::take(&mut self.fuel) > 0 {
            (self.is_exempt, self.script) = (false, None);
            self.hazard(Hazard::Unanalysed, Text::fixed(why));
        }
    }

    /// Goes one level down, unless that is too deep. Call [`Lowering::ascend`] if it did.
    pub(crate) fn descend(&mut self) -> bool {
        if self.depth == MAX_DEPTH {
            self.give_up("it is nested too deeply");
        }
        self.depth += usize::from(self.fuel > 0);
        self.fuel > 0
    }

    pub(crate) fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Runs `work` as a child process would: its folder and variables are its own.
    pub(crate) fn in_child<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (shell, variables) = (self.shell.clone(), self.variables.len());
        let result = work(self);
        self.shell = shell;
        self.variables.truncate(variables);
        result
    }

    /// Runs `work` on another machine, whose folders and variables are not ours.
    pub(crate) fn on<T>(&mut self, machine: Machine, work: impl FnOnce(&mut Self) -> T) -> T {
        let cwd = if machine == Machine::Remote { self.context.home.as_str().into() } else { Data::unknown().text };
        let shell = Shell { cwd: Some(cwd), machine, dialect: Dialect::Posix, mounts: Vec::new() };
        let saved = (std::mem::replace(&mut self.shell, shell), std::mem::take(&mut self.variables));
        let result = work(self);
        (self.shell, self.variables) = saved;
        result
    }

    /// Runs `code` in the current shell, and returns what it prints.
    pub(crate) fn execute(&mut self, code: &Data, language: Language, arguments: &[Data], stdin: &Data) -> Data {
        // Code with a known start only has data put into it; where that data lands is seen when the code is walked.
        let start = code.trim_start();
        if start.starts_with(GAPS) || code.text.is_known() {
            self.note_execution(code);
        }
        if code.chars().all(|character| character.is_whitespace() || GAPS.contains(&character)) {
            let stored = code.source(Origin::File).map(|file| self.recall(&file.name, language, arguments, stdin));
            return stored.unwrap_or_else(|| stdin.obscured());
        }
        let script = code.source(Origin::File).map(|file| file.name.clone()).or(self.script.clone());
        let outer = std::mem::replace(&mut self.script, script);
        self.level += 1;
        let output = self.interpret(code, language, arguments, stdin, false);
        self.level -= 1;
        self.script = outer;
        output
    }

    /// Notes that `code` is run, if it matters where it comes from.
    pub(crate) fn note_execution(&mut self, code: &Data) {
        if [Origin::Download, Origin::Decoded, Origin::Socket].iter().any(|&origin| code.source(origin).is_some()) {
            self.emit(Act::Execute(code.clone()));
        }
    }

    /// Runs a command line in a new POSIX shell.
    pub(crate) fn run_line(&mut self, line: &Data, stdin: &Data) -> Data {
        self.in_child(|lowering| lowering.execute(line, Language::Shell, &[], stdin))
    }

    fn interpret(&mut self, code: &Data, language: Language, arguments: &[Data], stdin: &Data, shown: bool) -> Data {
        if !self.spend(code.len()) || !self.descend() {
            return Data::unknown();
        }
        let span = self.span.clone();
        let output = match language.dialect() {
            Some(dialect) => walk::script(self, code, dialect, arguments, stdin, shown),
            None if language == Language::Sql => sql::run(self, code),
            None => code::run(self, code, language, stdin, shown),
        };
        self.span = span;
        self.ascend();
        output
    }

    /// Makes `part` the span of the effects to come, if it stands in the action's own text.
    pub(crate) fn point_at(&mut self, part: &str) {
        if let Some(start) = self.root.offset_of(part).filter(|_| !part.is_empty()) {
            self.span = start..start + part.len();
        }
    }
}
