//! The common forms of Windows `cmd`.

use crate::cursor::{Cursor, is_name_byte};
use crate::{Assignment, Command, Form, Part, Pipeline, Redirect, Script, Word};

/// Parses a `cmd` command line or batch file.
pub fn parse_cmd(text: &str) -> Script<'_> {
    let mut cursor = Cursor::new(text);
    let mut body = Vec::new();
    loop {
        cursor.take_while(|byte| byte.is_ascii_whitespace() || matches!(byte, b'&' | b'|' | b'(' | b')' | b'@'));
        let start = cursor.at;
        let is_remark = cursor.rest().get(..4).is_some_and(|word| word.eq_ignore_ascii_case(b"rem "));
        if cursor.peek().is_none() {
            return cursor.finish(body, Vec::new());
        } else if is_remark || cursor.sees(":") {
            cursor.take_until(b'\n');
            continue;
        }
        let mut commands = vec![command(&mut cursor)];
        while !cursor.sees("||") && cursor.eat("|") {
            commands.push(command(&mut cursor));
        }
        body.push(Pipeline { commands, span: cursor.span(start) });
    }
}

fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'&' | b'|' | b'<' | b'>' | b'(' | b')')
}

fn skip_blanks(cursor: &mut Cursor) {
    cursor.take_while(|byte| byte.is_ascii_whitespace() && byte != b'\n');
}

fn command<'a>(cursor: &mut Cursor<'a>) -> Command<'a> {
    let (mut words, mut redirects) = (Vec::new(), Vec::new());
    loop {
        cursor.count();
        skip_blanks(cursor);
        if cursor.eat("2>&1") {
            continue;
        }
        let descriptor = if cursor.sees("2>") && cursor.eat("2") { 2 } else { 1 };
        if let Some(operator) = [">>", ">", "<"].into_iter().find(|operator| cursor.eat(operator)) {
            skip_blanks(cursor);
            let target = word(cursor);
            redirects.push(match operator {
                "<" => Redirect::Read { descriptor: 0, target },
                _ => Redirect::Write { descriptor, target, appends: operator == ">>" },
            });
        } else if cursor.peek().is_none_or(ends_word) {
            break;
        } else {
            words.push(word(cursor));
        }
    }
    words.drain(..condition_length(&words).min(words.len()));
    let assignments = Vec::from_iter(assignment(&mut words));
    Command { form: Form::Simple { assignments, words }, redirects }
}

fn is(word: Option<&Word>, keyword: &str) -> bool {
    matches!(word.map(Vec::as_slice), Some([Part::Bare(text)]) if text.eq_ignore_ascii_case(keyword))
}

/// How many words of `if [not] exist PATH`, `if A==B`, `do`, `else` or `call` stand before the command.
fn condition_length(words: &[Word]) -> usize {
    if !is(words.first(), "if") {
        return usize::from(["do", "else", "call"].iter().any(|keyword| is(words.first(), keyword)));
    }
    let test = 1 + usize::from(is(words.get(1), "not"));
    test + 1 + usize::from(["exist", "defined", "errorlevel"].iter().any(|keyword| is(words.get(test), keyword)))
}

/// Takes the words of `set NAME=value`.
fn assignment<'a>(words: &mut Vec<Word<'a>>) -> Option<Assignment<'a>> {
    let Part::Bare(first) = words.get(1).filter(|_| is(words.first(), "set"))?.first()? else { return None };
    let (name, start) = first.split_once('=')?;
    let mut value = words.swap_remove(1);
    value[0] = Part::Bare(start);
    words.clear();
    Some(Assignment { name, appends: false, values: vec![value] })
}

fn word<'a>(cursor: &mut Cursor<'a>) -> Word<'a> {
    let mut parts = Vec::new();
    let mut quoted = false;
    while let Some(byte) = cursor.peek().filter(|&byte| byte != b'\n' && (quoted || !ends_word(byte))) {
        cursor.count();
        let start = cursor.at;
        if cursor.eat("\"") {
            quoted = !quoted;
        } else if !quoted && cursor.eat("^") {
            parts.push(Part::Quoted(cursor.take_character().into()));
        } else if byte == b'%' && cursor.eat("%") {
            let name = cursor.take_while(is_name_byte);
            parts.push(if !name.is_empty() && cursor.eat("%") {
                Part::Variable { name, operator: "", operand: Vec::new(), quoted: true }
            } else {
                Part::Bare(cursor.since(start))
            });
        } else {
            let ends = |byte| matches!(byte, b'"' | b'%' | b'\n') || (!quoted && (byte == b'^' || ends_word(byte)));
            parts.push(Part::Bare(cursor.take_while(|byte| !ends(byte))));
        }
    }
    parts
}
