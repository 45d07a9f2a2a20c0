//! Edits of JSON and TOML as splices of the text, each with an exact inverse.
//!
//! The editors of `jsonc-parser` and `toml_edit` keep comments, but tidy commas, blank lines and line breaks as they
//! go, so what they add cannot be taken out again byte for byte.

mod new;

use std::ops::Range;
use std::path::Path;

use chaperon_hosts::files::Format;
use chaperon_hosts::files::tree::{Node, SyntaxError, Value};
pub(crate) use new::New;
use new::Style;

const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

/// Replaces a range of the text.
pub(crate) struct Splice(Range<usize>, String);

impl Splice {
    pub(crate) fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self(range, text.into())
    }

    fn insert(position: usize, text: impl Into<String>) -> Self {
        Self::replace(position..position, text)
    }

    fn delete(range: Range<usize>) -> Self {
        Self::replace(range, "")
    }
}

/// The syntax of the file at `path`.
pub(crate) fn format_of(path: &Path) -> Format {
    if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) { Format::Toml } else { Format::Json }
}

/// A file's text with its tree.
pub(crate) struct Document {
    pub text: String,
    pub root: Node,
    pub format: Format,
    newline: &'static str,
}

impl Document {
    pub(crate) fn parse(text: impl Into<String>, format: Format) -> Result<Self, SyntaxError> {
        let text = text.into();
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Ok(Self { root: Node::parse(&text, format)?, text, format, newline })
    }

    /// The document after `splices`, which do not overlap. Those at one position apply in their order.
    pub(crate) fn with(&self, mut splices: Vec<Splice>) -> Result<Self, SyntaxError> {
        splices.sort_by_key(|splice| splice.0.start);
        let (mut text, mut done) = (String::new(), 0);
        for Splice(range, new) in &splices {
            text.extend([&self.text[done..range.start], new]);
            done = range.end;
        }
        Self::parse(text + &self.text[done..], self.format)
    }

    /// A value as it is spelt.
    pub(crate) fn spelling(&self, node: &Node) -> &str {
        &self.text[node.span.clone()]
    }

    /// Whether `node` is `value` already, however a string is spelt.
    pub(crate) fn says(&self, node: &Node, value: &New) -> bool {
        let written = value.write(None, self.style(), None);
        self.spelling(node) == written || node.text().is_some_and(|text| new::quote(text) == written)
    }

    /// Whether a list or table is written in brackets of its own, unlike TOML's with headers and dotted keys.
    pub(crate) fn is_bracketed(&self, node: &Node) -> bool {
        let is_inside = |child: &Node| child.span.end < node.span.end;
        self.format == Format::Json
            || match &node.value {
                Value::List(items) => self.spelling(node).starts_with('[') && items.iter().all(is_inside),
                _ => self.spelling(node).starts_with('{'),
            }
    }

    /// Whether a bracketed list or table holds nothing besides its children: no comment.
    pub(crate) fn is_bare(&self, container: &Node) -> bool {
        let starts = container.children().iter().map(|child| child.start).chain([container.span.end - 1]);
        let ends =
            [container.span.start + 1].into_iter().chain(container.children().iter().map(|child| child.span.end));
        ends.zip(starts).all(|(end, start)| self.text[end..start].chars().all(|c| c == ',' || BLANKS.contains(&c)))
    }

    /// Gives a JSON file that has no value its first. [`Self::remove_root`] is the inverse.
    pub(crate) fn add_root(&self, value: &New) -> Splice {
        Splice::insert(self.start(), value.write(None, self.style(), Some(self.newline)) + self.newline)
    }

    pub(crate) fn remove_root(&self) -> Splice {
        Splice::delete(self.root.span.start..self.after_line_break(self.root.span.end))
    }

    /// Writes `value` in the place of a bracketed one.
    pub(crate) fn replace(&self, node: &Node, value: &New) -> Splice {
        Splice::replace(node.span.clone(), value.write(None, self.style(), self.margin(node.start)))
    }

    /// Adds a last child to a bracketed list or table. [`Self::remove`] is the inverse, except that the blanks of a
    /// container that was empty are lost.
    pub(crate) fn append(&self, container: &Node, key: Option<&str>, value: &New) -> Vec<Splice> {
        let write = |margin| value.write(key, self.style(), margin);
        let close = container.span.end - 1;
        let end = self.before_blanks(close);
        let Some(last) = container.children().last() else {
            let is_packed = !std::ptr::eq(container, &self.root) && self.start_of_line(container.start).is_none();
            let is_on_one_line = self.format == Format::Toml || is_packed;
            if is_on_one_line && !self.spelling(container).contains('\n') {
                return vec![Splice::insert(end, write(None))];
            }
            let outer = format!("{}{}", self.newline, self.indentation(container.start));
            let margin = format!("{outer}{}", self.style().step);
            let child = format!("{margin}{}", write(Some(&margin)));
            return vec![if self.is_bare(container) {
                Splice::replace(end..close, child + &outer)
            } else {
                Splice::insert(end, child)
            }];
        };
        let Some(margin) = self.margin(last.start) else {
            return vec![Splice::insert(last.span.end, format!(", {}", write(None)))];
        };
        let child = format!("{margin}{}", write(Some(margin)));
        match self.gap(last.span.end..close).comma {
            Some(_) => vec![Splice::insert(end, child + ",")],
            None => vec![Splice::insert(last.span.end, ","), Splice::insert(end, child)],
        }
    }

    /// Takes a child out of a bracketed list or table, with its comma.
    pub(crate) fn remove(&self, container: &Node, child: &Node) -> Vec<Splice> {
        let siblings = container.children();
        let previous = siblings.iter().rfind(|sibling| sibling.start < child.start);
        let next = siblings.iter().find(|sibling| sibling.start > child.start);
        let start = self.before_blanks(child.start);
        let before = self.gap(previous.map_or(container.span.start + 1, |node| node.span.end)..start);
        if self.margin(child.start).is_none() && before.comma == Some(start - 1) {
            return vec![Splice::delete(start - 1..child.span.end)];
        }
        let after = self.gap(child.span.end..next.map_or(container.span.end - 1, |node| node.start));
        // What shares the child's last line must not end up in a comment.
        let rest = self.text[child.span.end..].trim_start_matches([' ', '\t', ',']);
        let start = if before.ends_in_comment && !rest.starts_with(['\r', '\n']) { child.start } else { start };
        let comma = after.comma.or(before.comma).map(|comma| Splice::delete(comma..comma + 1));
        [Splice::delete(start..child.span.end)].into_iter().chain(comma).collect()
    }

    /// Puts items before the first of a list that has one. [`Self::remove_items_before`] is the inverse.
    pub(crate) fn prepend(&self, first: &Node, items: &[New]) -> Splice {
        let blank = self.margin(first.start).unwrap_or(" ");
        let items = items.iter().map(|item| format!("{},{blank}", item.write(None, self.style(), None)));
        Splice::insert(first.start, items.collect::<String>())
    }

    pub(crate) fn remove_items_before(list: &Node, kept: &Node) -> Splice {
        Splice::delete(list.items()[0].start..kept.start)
    }

    /// Adds a member to the table that holds `sibling`. [`Self::remove_member`] is the inverse.
    pub(crate) fn add_member(&self, table: &Node, sibling: &Node, key: &str, value: &New) -> Vec<Splice> {
        if self.is_bracketed(table) {
            return self.append(table, Some(key), value);
        }
        // With dotted keys, the new line needs the same start as the sibling's.
        let start = &self.text[self.start_of_line(sibling.start).unwrap_or(self.start())..sibling.start];
        let line = format!("{}{start}{}", self.newline, value.write(Some(key), self.style(), None));
        vec![Splice::insert(self.end_of_line(sibling.span.end), line)]
    }

    pub(crate) fn remove_member(&self, table: &Node, member: &Node) -> Vec<Splice> {
        if self.is_bracketed(table) {
            self.remove(table, member)
        } else {
            vec![self.remove_lines(member.start..member.span.end)]
        }
    }

    /// Adds a `[[key]]` section to the end of a TOML file. [`Self::remove_section`] is the inverse.
    pub(crate) fn add_section(&self, key: &str, members: &[(String, New)]) -> Splice {
        let section = format!("[[{key}]]{}", self.lines(members));
        let end = self.before_blanks(self.text.len());
        if end == self.start() {
            return Splice::insert(end, section + self.newline);
        }
        Splice::insert(self.end_of_line(end), self.newline.repeat(2) + &section)
    }

    pub(crate) fn replace_section(&self, section: &Node, members: &[(String, New)]) -> Splice {
        Splice::replace(section.span.end..end_of_section(section), self.lines(members))
    }

    pub(crate) fn remove_section(&self, section: &Node) -> Splice {
        let end = end_of_section(section);
        let start = self.before_blanks(section.span.start);
        if start == self.start() {
            // The blank line that parts it from the next section goes too.
            let next = self.text.len() - self.text[end..].trim_start_matches(BLANKS).len();
            return Splice::delete(
                section.span.start..if next < self.text.len() { next } else { self.after_line_break(end) },
            );
        }
        Splice::delete(self.end_of_line(start)..self.end_of_line(end))
    }

    fn lines(&self, members: &[(String, New)]) -> String {
        members
            .iter()
            .map(|(key, value)| self.newline.to_owned() + &value.write(Some(key), self.style(), None))
            .collect()
    }

    /// Deletes the lines that `range` touches.
    fn remove_lines(&self, range: Range<usize>) -> Splice {
        let end = self.end_of_line(range.end);
        Splice::delete(match self.start_of_line(range.start) {
            Some(start) => self.text[..start - 1].trim_end_matches('\r').len()..end,
            None => self.start()..self.after_line_break(end),
        })
    }

    fn style(&self) -> Style<'_> {
        let step = self.root.children().first().map(|first| self.indentation(first.start));
        Style { format: self.format, step: step.filter(|step| !step.is_empty()).unwrap_or("  ") }
    }

    /// Where the text starts, after a byte-order mark.
    fn start(&self) -> usize {
        if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
    }

    fn before_blanks(&self, position: usize) -> usize {
        self.text[..position].trim_end_matches(BLANKS).len()
    }

    /// None on the first line.
    fn start_of_line(&self, position: usize) -> Option<usize> {
        self.text[..position].rfind('\n').map(|line_break| line_break + 1)
    }

    fn end_of_line(&self, position: usize) -> usize {
        self.text[position..].find(['\r', '\n']).map_or(self.text.len(), |length| position + length)
    }

    fn after_line_break(&self, position: usize) -> usize {
        position + if self.text[position..].starts_with(self.newline) { self.newline.len() } else { 0 }
    }

    fn indentation(&self, position: usize) -> &str {
        let line = &self.text[self.start_of_line(position).unwrap_or(0)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The line break and indentation before `position`, if nothing else is before it on its line.
    fn margin(&self, position: usize) -> Option<&str> {
        let before = self.text[..position].trim_end_matches([' ', '\t']).strip_suffix('\n')?;
        Some(&self.text[before.trim_suffix('\r').len()..position])
    }

    /// Reads what stands between two values: blanks, comments, and at most one comma.
    fn gap(&self, range: Range<usize>) -> Gap {
        let mut gap = Gap { comma: None, ends_in_comment: false };
        let mut rest = &self.text[range.clone()];
        while let Some(start) = rest.find([',', '/', '#']) {
            let (closer, opener) = match rest.as_bytes()[start..] {
                [b',', ..] => ("", 1),
                [b'/', b'*', ..] => ("*/", 2),
                _ => ("\n", 1),
            };
            if closer.is_empty() {
                gap.comma = Some(range.end - rest.len() + start);
            }
            let after = rest[start + opener..].split_once(closer).map(|(_, after)| after);
            gap.ends_in_comment = after.is_none();
            rest = after.unwrap_or_default();
        }
        gap
    }
}

fn end_of_section(section: &Node) -> usize {
    section.members().last().map_or(section.span.end, |member| member.span.end)
}

struct Gap {
    comma: Option<usize>,
    /// Whether a comment that runs to the end of its line is still open.
    ends_in_comment: bool,
}
