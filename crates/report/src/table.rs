//! Rows of cells, for a terminal and for a spreadsheet.

use std::io::{self, Write};

use chaperon_model::printable;

use crate::layout::{QUIET, clip, elide, pad, paint, width};

const GAP: &str = "  ";
/// A column that gives way to others keeps this much.
const NARROWEST: usize = 10;

/// How the cells of a column are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// Whole, to the left.
    Whole,
    /// Whole, to the right.
    Number,
    /// Without its middle if room is short.
    Name,
    /// Without its end if room is short.
    Prose,
}

/// Writes `rows` under their headings, in `room` columns if the cells that must stay whole allow it.
pub fn text(out: &mut dyn Write, columns: &[(&str, Fit)], rows: &[Vec<String>], room: usize) -> io::Result<()> {
    let headings = Vec::from_iter(columns.iter().map(|(heading, _)| heading.to_string()));
    let widest = |index: usize| rows.iter().chain([&headings]).map(|row| width(&printable(&row[index]))).max();
    let mut widths = Vec::from_iter((0..columns.len()).filter_map(widest));
    let excess = (widths.iter().sum::<usize>() + GAP.len() * (columns.len() - 1)).saturating_sub(room);
    for _ in 0..excess {
        // Prose is of little use unless it has more room than a name.
        let claim = |index: usize| match columns[index].1 {
            Fit::Name => Some(widths[index] * 2),
            Fit::Prose => Some(widths[index]),
            Fit::Whole | Fit::Number => None,
        };
        let yielding = (0..columns.len()).filter(|&index| widths[index] > NARROWEST && claim(index).is_some());
        let Some(index) = yielding.max_by_key(|&index| claim(index)) else { break };
        widths[index] -= 1;
    }
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(columns).zip(&widths).map(|((cell, (_, fit)), &room)| match fit {
            Fit::Number => format!("{cell:>room$}"),
            Fit::Name => pad(&elide(&printable(cell), room), room),
            Fit::Whole | Fit::Prose => pad(&clip(&printable(cell), room), room),
        });
        Vec::from_iter(cells).join(GAP).trim_end().to_owned()
    };
    writeln!(out, "{}", paint(QUIET, line(&headings)))?;
    rows.iter().try_for_each(|row| writeln!(out, "{}", line(row)))
}

/// Writes `rows` under their headings as CSV. A cell that a spreadsheet would run as a formula starts with `'`.
pub fn csv(out: &mut dyn Write, headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    let inert = |cell: &String| {
        let quote = if cell.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
        format!("{quote}{}", printable(cell))
    };
    // The writer's own error would hide a closed pipe from the caller.
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(headings)?;
    rows.into_iter().try_for_each(|row| writer.write_record(row.iter().map(inert)))?;
    out.write_all(&writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}
