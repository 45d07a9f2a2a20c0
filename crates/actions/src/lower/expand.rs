//! Expands words as a shell would, as far as their values are known.

use chaperon_model::Dialect;
use chaperon_shell::{Part, Word};

use super::walk::Walk;
use super::{Lowering, Variable, WORD_COST};
use crate::data::{GAPS, Origin, UNSET};
use crate::knowledge::vendors::is_secret_name;
use crate::path::{self, Machine};
use crate::words::fits;
use crate::{Data, Language, Text};

/// The words that braces may make of one word. Past that, they stay as they are written.
const MOST_ALTERNATIVES: usize = 256;

impl Lowering<'_> {
    pub(crate) fn assign(&mut self, name: Text, values: Vec<Data>, is_exported: bool) {
        self.variables.push(Variable { name, values, is_exported });
    }

    /// The values that this action has given a variable.
    pub(crate) fn assigned(&mut self, name: &str) -> Option<&[Data]> {
        let ignores_case = self.shell.dialect != Dialect::Posix;
        let is_it = |it: &Variable| if ignores_case { it.name.eq_ignore_ascii_case(name) } else { *it.name == *name };
        let found = self.variables.iter().rposition(is_it);
        self.spend(4 * (self.variables.len() - found.unwrap_or(0)));
        Some(&self.variables[found?].values)
    }

    /// A variable's value, be it set by this action, the same on every machine, or unknown.
    pub(crate) fn variable(&mut self, name: &str) -> Data {
        if let Some(values) = self.assigned(name) {
            return Data::join(values, " ");
        }
        if let Ok(position) = name.parse::<usize>() {
            let given = position.checked_sub(1).and_then(|index| self.assigned("@")?.get(index).cloned());
            return given.unwrap_or_else(Data::unknown);
        }
        let home = &self.context.home;
        let is_local = self.shell.machine == Machine::Local;
        match name.to_ascii_uppercase().as_str() {
            "HOME" | "USERPROFILE" | "HOMEPATH" if name != "home" || self.shell.dialect != Dialect::Posix => {
                home.as_str().into()
            }
            "PWD" | "CD" => self.cwd().into(),
            "USER" | "LOGNAME" | "USERNAME" => path::name(home).into(),
            "TMPDIR" | "TEMP" | "TMP" | "RUNNER_TEMP" if name.starts_with(char::is_uppercase) => Data::fixed("/tmp"),
            "CLAUDE_PROJECT_DIR" | "GEMINI_PROJECT_DIR" if is_local => self.context.project.as_str().into(),
            "XDG_CONFIG_HOME" => format!("{home}/.config").into(),
            "XDG_CACHE_HOME" => format!("{home}/.cache").into(),
            "XDG_DATA_HOME" => format!("{home}/.local/share").into(),
            "XDG_STATE_HOME" => format!("{home}/.local/state").into(),
            "CLAUDE_CONFIG_DIR" => format!("{home}/.claude").into(),
            "CODEX_HOME" => format!("{home}/.codex").into(),
            "KUBECONFIG" => format!("{home}/.kube/config").into(),
            "GOOGLE_APPLICATION_CREDENTIALS" => Data::fixed("\0/application_default_credentials.json"),
            "APPDATA" => format!("{home}/AppData/Roaming").into(),
            "LOCALAPPDATA" => format!("{home}/AppData/Local").into(),
            "PROFILE" if self.shell.dialect == Dialect::PowerShell => {
                format!("{home}/Documents/PowerShell/Microsoft.PowerShell_profile.ps1").into()
            }
            "NULL" if self.shell.dialect == Dialect::PowerShell => Data::fixed("/dev/null"),
            "FALSE" if self.shell.dialect == Dialect::PowerShell => Data::fixed("false"),
            "SYSTEMDRIVE" => Data::fixed("C:"),
            "HOMEDRIVE" => Data::default(),
            "SYSTEMROOT" | "WINDIR" => Data::fixed("C:/Windows"),
            "SHELL" | "BASH" => Data::fixed("/bin/sh"),
            "IFS" => Data::fixed(" "),
            "@" | "*" | "#" | "?" | "$" | "!" | "-" | "_" | "RANDOM" | "OLDPWD" => Data::unknown(),
            _ if is_secret_name(name) => Data::fixed(UNSET).marked(Origin::Variable, name),
            _ => Data::fixed(UNSET),
        }
    }
}

impl<'s> Walk<'_, '_, 's> {
    /// The arguments that `words` become.
    pub(super) fn fields(&mut self, words: &'s [Word<'s>]) -> Vec<Data> {
        let mut fields = Vec::with_capacity(words.len());
        // A `>(…)` reads what the command is given, as with `tee`.
        let stdin = self.stdin.clone();
        for word in words {
            if !self.lowering.spend(WORD_COST) {
                break;
            }
            self.stdin = stdin.clone();
            self.word(word, &mut fields);
        }
        fields
    }

    fn word(&mut self, word: &'s Word<'s>, fields: &mut Vec<Data>) {
        let is_posix = self.lowering.shell.dialect == Dialect::Posix;
        let has_braces = is_posix && word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{')));
        let splits = |part: &Part| {
            matches!(
                part,
                Part::Variable { quoted: false, .. }
                    | Part::Output { quoted: false, .. }
                    | Part::Backquoted { quoted: false, .. }
            )
        };
        if let [Part::Variable { name, operator: "", .. }] = word[..]
            && let Some(values) = self.lowering.assigned(name).filter(|values| values.len() != 1)
        {
            fields.extend_from_slice(values);
            self.lowering.spend(WORD_COST * fields.len());
        } else if word.iter().any(splits) {
            self.split(word, splits, fields);
        } else if has_braces {
            let data = self.text_of(word);
            self.lowering.spend(data.len() * MOST_ALTERNATIVES.min(data.len()));
            fields.extend(alternatives(&data).iter().map(|text| match text.strip_prefix('~') {
                Some(rest) => data.with_text(&format!("{}{rest}", self.lowering.context.home)),
                None => data.with_text(text),
            }));
        } else {
            fields.push(self.text_of(word));
        }
    }

    /// Splits the unquoted expansions of a word at their blanks.
    fn split(&mut self, word: &'s Word<'s>, splits: impl Fn(&Part) -> bool, fields: &mut Vec<Data>) {
        let mut pieces = Vec::new();
        let mut finish = |pieces: &mut Vec<Data>| {
            fields.extend((!pieces.is_empty()).then(|| Data::join(&*pieces, "")));
            pieces.clear();
        };
        for part in word {
            let value = self.part(part);
            if !splits(part) {
                pieces.push(value);
                continue;
            }
            for (index, piece) in value.split([' ', '\t', '\n']).enumerate() {
                if !self.lowering.spend(WORD_COST) {
                    return;
                } else if index > 0 {
                    finish(&mut pieces);
                }
                pieces.extend((!piece.is_empty()).then(|| value.slice(piece)));
            }
        }
        finish(&mut pieces);
    }

    /// A word's value where it is not split: in an assignment, a redirect or a heredoc.
    pub(super) fn text_of(&mut self, word: &'s Word<'s>) -> Data {
        match &word[..] {
            [part] => self.part(part),
            parts => {
                let values = parts.iter().map_while(|part| {
                    let value = self.part(part);
                    self.lowering.spend(value.len() + 1).then_some(value)
                });
                Data::join(&values.collect::<Vec<_>>(), "")
            }
        }
    }

    fn literal(&self, text: &str) -> Data {
        // A gap in nested code is what was put into it from outside.
        let is_inherited = !self.code.sources.is_empty() && text.contains(GAPS);
        if is_inherited { self.code.with_text(text) } else { self.code.text.part(text).into() }
    }

    fn part(&mut self, part: &'s Part<'s>) -> Data {
        let trimmed = |output: Data| output.with_text(output.trim_end_matches('\n'));
        match part {
            Part::Bare(text) => self.literal(text),
            Part::Quoted(text) => self.literal(text),
            Part::Home { user: "root" } => Data::fixed("/root"),
            Part::Home { user: "-" } => Data::unknown(),
            Part::Home { user } => {
                let home = &self.lowering.context.home;
                let is_own = user.is_empty() || *user == path::name(home);
                if is_own { home.as_str().into() } else { format!("/home/{user}").into() }
            }
            Part::Variable { name, operator, operand, .. } => self.parameter(name, operator, operand),
            Part::Output { body, .. } => trimmed(self.substitute(body, &self.stdin.clone())),
            Part::Backquoted { code, .. } => {
                let (code, stdin) = (self.literal(code), self.stdin.clone());
                trimmed(self.lowering.in_child(|lowering| lowering.execute(&code, Language::Shell, &[], &stdin)))
            }
            Part::ReadFrom(body) => {
                let output = self.substitute(body, &Data::default());
                self.lowering.as_file(output)
            }
            Part::WriteTo(body) => {
                self.substitute(body, &self.stdin.clone());
                Data::fixed("/dev/null")
            }
            Part::Arithmetic(word) => {
                self.text_of(word);
                Data::unknown()
            }
        }
    }

    fn parameter(&mut self, name: &str, operator: &str, operand: &'s Word<'s>) -> Data {
        let value = self.lowering.variable(name);
        if operator.is_empty() {
            return value;
        }
        let operand = self.text_of(operand);
        let is_unset = &*value == UNSET || value.is_empty() || (&*value == "\0" && name.parse::<u8>().is_ok());
        let is_plain = value.text.is_known() && operand.text.is_known() && value.len() < 1024;
        let cut = |from_start: bool, longest: bool| {
            let mut cuts: Vec<usize> = (0..=value.len()).filter(|&at| value.is_char_boundary(at)).collect();
            if from_start == longest {
                cuts.reverse();
            }
            let halves = cuts.into_iter().map(|at| value.split_at(at));
            let mut parts = halves.map(|(start, end)| if from_start { (start, end) } else { (end, start) });
            value.with_text(parts.find(|(gone, _)| fits(&operand, gone)).map_or(&value, |(_, kept)| kept))
        };
        match operator {
            ":-" | "-" | ":=" | "=" if is_unset && !operand.is_empty() && value.sources.is_empty() => operand,
            ":-" | "-" | ":=" | "=" => value,
            ":?" | "?" if is_unset => value.with_text("\0"),
            ":?" | "?" => value,
            ":+" | "+" => operand,
            "length" => Data::unknown(),
            "indirect" if is_plain => self.lowering.variable(&value),
            "#" | "##" if is_plain && operand.len() < 64 => cut(true, operator == "##"),
            "%" | "%%" if is_plain && operand.len() < 64 => cut(false, operator == "%%"),
            _ => Data::derived([&value]),
        }
    }
}

/// Expands `a{b,c}` to `ab` and `ac`.
fn alternatives(word: &str) -> Vec<String> {
    let (mut done, mut open) = (Vec::new(), vec![word.to_owned()]);
    while let Some(word) = open.pop() {
        let mut start = None;
        let group = word.bytes().enumerate().find_map(|(at, byte)| {
            start = if byte == b'{' { Some(at) } else { start };
            let start = if byte == b'}' { start.take()? } else { return None };
            word[start..at].contains(',').then_some((start, at))
        });
        match group.filter(|_| done.len() + open.len() < MOST_ALTERNATIVES && word.len() < 4096) {
            Some((start, end)) => {
                let (before, after) = (&word[..start], &word[end + 1..]);
                open.extend(word[start + 1..end].rsplit(',').map(|choice| [before, choice, after].concat()));
            }
            None => done.push(word),
        }
    }
    done
}
