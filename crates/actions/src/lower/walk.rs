//! Walks a parsed script, passing each command's output to where its pipes and redirects lead.

use chaperon_model::Dialect;
use chaperon_shell::{Assignment, Command, Form, Part, Pipeline, Problem, Redirect, Script, Word};

use super::{Lowering, WORD_COST};
use crate::{Change, Data, Hazard, Text, programs};

pub(super) struct Walk<'w, 'a, 's> {
    pub(super) lowering: &'w mut Lowering<'a>,
    pub(super) code: &'s Data,
    heredocs: &'s [Word<'s>],
    functions: Vec<Function<'s>>,
    /// What the command that is being expanded reads.
    pub(super) stdin: Data,
}

struct Function<'s> {
    name: &'s str,
    body: &'s [Pipeline<'s>],
    is_running: bool,
    has_run: bool,
}

/// Runs `code` and returns what it prints. If that is `shown` to the model, it is printed instead.
pub(super) fn script(
    lowering: &mut Lowering,
    code: &Data,
    dialect: Dialect,
    arguments: &[Data],
    stdin: &Data,
    shown: bool,
) -> Data {
    let Script { body, heredocs, problem } = match dialect {
        Dialect::Posix => chaperon_shell::parse(code),
        Dialect::PowerShell => chaperon_shell::parse_powershell(code),
        Dialect::Cmd => chaperon_shell::parse_cmd(code),
    };
    let why = match problem {
        // A part that is only known at run time may close the quote.
        Some(Problem::Unclosed) if code.text.is_known() => Some("a quote or bracket is never closed"),
        Some(Problem::TooDeep) => Some("it is nested too deeply"),
        Some(Problem::TooLong) => Some("it has too many words"),
        _ => None,
    };
    if let Some(why) = why {
        lowering.hazard(Hazard::Unanalysed, Text::fixed(why));
    }
    let outer = std::mem::replace(&mut lowering.shell.dialect, dialect);
    if !arguments.is_empty() {
        lowering.assign(Text::fixed("@"), arguments.to_vec(), false);
    }
    let mut walk = Walk { lowering, code, heredocs: &heredocs, functions: Vec::new(), stdin: Data::default() };
    let output = walk.list(&body, stdin, shown);
    // A trap, a later command or a caller that sources this may still call these.
    for index in 0..walk.functions.len() {
        if !walk.functions[index].has_run {
            walk.call(index, vec![Data::unknown()], &Data::default());
        }
    }
    lowering.shell.dialect = outer;
    output
}

impl<'s> Walk<'_, '_, 's> {
    pub(super) fn list(&mut self, pipelines: &'s [Pipeline<'s>], stdin: &Data, shown: bool) -> Data {
        if !self.lowering.descend() {
            return Data::unknown();
        }
        let span = self.lowering.span.clone();
        let mut outputs = Vec::new();
        for pipeline in pipelines {
            self.lowering.point_at(self.code.get(pipeline.span.clone()).unwrap_or_default());
            let output = self.pipeline(pipeline, stdin);
            if !self.lowering.spend(WORD_COST + output.len()) {
                break;
            } else if shown {
                self.lowering.print(&output);
            } else if !output.is_empty() {
                outputs.push(output);
            }
        }
        self.lowering.span = span;
        self.lowering.ascend();
        Data::join(&outputs, "\n")
    }

    /// Runs a substitution, whose effects are quoted with the command around it.
    pub(super) fn substitute(&mut self, body: &'s [Pipeline<'s>], stdin: &Data) -> Data {
        let (shell, variables) = (self.lowering.shell.clone(), self.lowering.variables.len());
        let output = self.list(body, stdin, false);
        // A PowerShell block shares the scope around it.
        if shell.dialect == Dialect::Posix {
            self.lowering.shell = shell;
            self.lowering.variables.truncate(variables);
        }
        output
    }

    fn pipeline(&mut self, pipeline: &'s Pipeline<'s>, stdin: &Data) -> Data {
        let [first, rest @ ..] = &pipeline.commands[..] else { return Data::default() };
        let mut data = self.command(first, stdin);
        for command in rest {
            if !self.lowering.spend(WORD_COST) {
                break;
            } else if self.lowering.shell.dialect == Dialect::PowerShell {
                self.lowering.assign(Text::fixed("_"), vec![data.clone()], false);
            }
            if self.calls_running_function(command) && self.calls_running_function(first) {
                self.lowering.hazard(Hazard::Wreck, "a function that starts two copies of itself without end");
            }
            data = self.command(command, &data);
        }
        data
    }

    fn calls_running_function(&self, command: &Command) -> bool {
        let Form::Simple { words, .. } = &command.form else { return false };
        let Some([Part::Bare(name)]) = words.first().map(Vec::as_slice) else { return false };
        words.len() == 1 && self.functions.iter().any(|function| function.is_running && function.name == *name)
    }

    fn command(&mut self, command: &'s Command<'s>, stdin: &Data) -> Data {
        if command.redirects.is_empty() {
            return self.form(&command.form, stdin);
        }
        let mut stdin = stdin.clone();
        let mut stdout: Option<(Data, Change)> = None;
        let mut others = Vec::new();
        for redirect in &command.redirects {
            match redirect {
                Redirect::Heredoc(index) => stdin = self.text_of(&self.heredocs[*index]),
                Redirect::Text(word) => stdin = self.text_of(word),
                Redirect::Read { descriptor, target } => {
                    let target = self.text_of(target);
                    if *descriptor == 0 {
                        stdin = if matches!(&*target, "/dev/stdin") { stdin } else { self.lowering.read(&target) };
                    }
                    self.open(*descriptor, target);
                }
                Redirect::Write { descriptor, target, appends } => {
                    let file = (self.output_target(target), if *appends { Change::Append } else { Change::Replace });
                    self.open(*descriptor, file.0.clone());
                    others.extend(if *descriptor == 1 { stdout.replace(file) } else { Some(file) });
                }
                Redirect::Duplicate { descriptor, source } => {
                    let file = self.lowering.assigned(&format!("&{source}")).and_then(|files| files.first().cloned());
                    match (descriptor, file) {
                        (0, Some(file)) => stdin = self.lowering.read(&file),
                        (1, Some(file)) => stdout = Some((file, Change::Append)),
                        _ => {}
                    }
                }
            }
        }
        let output = self.form(&command.form, &stdin);
        for (file, change) in others {
            self.lowering.write(&file, change, &Data::unknown());
        }
        let Some((file, change)) = stdout else { return output };
        let piped = command.redirects.iter().find_map(|redirect| match redirect {
            Redirect::Write { target, descriptor: 1, .. } if let [Part::WriteTo(body)] = &target[..] => Some(body),
            _ => None,
        });
        if let Some(body) = piped {
            return self.substitute(body, &output);
        }
        self.lowering.write(&file, change, &output);
        Data::default()
    }

    fn output_target(&mut self, target: &'s Word<'s>) -> Data {
        if let [Part::WriteTo(_)] = target[..] { Data::fixed("/dev/null") } else { self.text_of(target) }
    }

    /// Remembers which descriptor is a network connection, for a later `<&3`.
    fn open(&mut self, descriptor: u32, file: Data) {
        if file.starts_with("/dev/tcp/") || file.starts_with("/dev/udp/") {
            self.lowering.assign(format!("&{descriptor}").into(), vec![file], false);
        }
    }

    fn form(&mut self, form: &'s Form<'s>, stdin: &Data) -> Data {
        self.stdin = stdin.clone();
        match form {
            Form::Simple { assignments, words } => self.simple(assignments, words, stdin),
            Form::Group { body, subshell: true } => self.substitute(body, stdin),
            Form::Group { body, subshell: false } => self.list(body, stdin, false),
            Form::Loop { variable, items, body } => {
                let mut items = self.fields(items);
                if items.is_empty() {
                    items.push(Data::unknown());
                }
                let outputs = items.into_iter().map_while(|item| {
                    self.lowering.assign(self.code.text.part(variable), vec![item], false);
                    self.lowering.spend(WORD_COST).then(|| self.list(body, stdin, false))
                });
                Data::join(&outputs.collect::<Vec<_>>(), "\n")
            }
            Form::Function { name, body } => {
                if self.lowering.spend(16 * self.functions.len()) {
                    self.functions.push(Function { name, body, is_running: false, has_run: false });
                }
                Data::default()
            }
            Form::Test(words) => {
                self.fields(words);
                Data::default()
            }
            Form::Expression(words) => {
                let values = self.fields(words);
                // An assignment to a property prints nothing.
                if values.get(1).is_some_and(|word| &**word == "=") { Data::default() } else { Data::join(&values, "") }
            }
        }
    }

    fn simple(&mut self, assignments: &'s [Assignment<'s>], words: &'s [Word<'s>], stdin: &Data) -> Data {
        // `$(< file)` is the file.
        if assignments.is_empty() && words.is_empty() {
            return stdin.clone();
        }
        let fields = self.fields(words);
        let program = fields.first().map_or("", |program| &**program);
        let declares = matches!(program, "" | "export" | "local" | "declare" | "typeset" | "readonly");
        let scope = self.lowering.variables.len();
        for assignment in assignments {
            self.assign(assignment, !declares || program == "export" || self.lowering.shell.dialect != Dialect::Posix);
        }
        if declares && !assignments.is_empty() {
            return Data::default();
        }
        let assigned = scope..self.lowering.variables.len();
        self.lowering.spend(16 * self.functions.len());
        let output = match self.functions.iter().rposition(|function| function.name == program && !function.is_running)
        {
            Some(index) => self.call(index, fields[1..].to_vec(), stdin),
            None => programs::run(self.lowering, &fields, stdin),
        };
        if assigned.end <= self.lowering.variables.len() {
            self.lowering.variables.drain(assigned);
        }
        output
    }

    fn assign(&mut self, assignment: &'s Assignment<'s>, is_exported: bool) {
        let mut values = match &assignment.values[..] {
            [value] => vec![self.text_of(value)],
            values => self.fields(values),
        };
        if assignment.appends {
            let earlier = self.lowering.assigned(assignment.name).map(<[Data]>::to_vec).unwrap_or_default();
            values = match (&earlier[..], &values[..]) {
                ([start], [end]) if !end.starts_with('-') => vec![Data::join([start, end], "")],
                _ => [earlier, values].concat(),
            };
            self.lowering.spend(values.iter().map(|value| WORD_COST + value.len()).sum());
        }
        self.lowering.assign(self.code.text.part(assignment.name), values, is_exported);
    }

    fn call(&mut self, index: usize, arguments: Vec<Data>, stdin: &Data) -> Data {
        let outer = self.lowering.assigned("@").map_or_else(|| vec![Data::unknown()], <[Data]>::to_vec);
        self.lowering.assign(Text::fixed("@"), arguments, false);
        (self.functions[index].is_running, self.functions[index].has_run) = (true, true);
        let output = self.list(self.functions[index].body, stdin, false);
        self.functions[index].is_running = false;
        self.lowering.assign(Text::fixed("@"), outer, false);
        output
    }
}
