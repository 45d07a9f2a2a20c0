//! The page as GitHub-flavoured Markdown. Scanned text is code or is escaped, so it cannot become a link or an image.

use std::io::{self, Write};

use super::charts::{Chart, Timeline};
use super::item::{Item, Prose};
use super::{Page, Section};
use crate::{Assessment, Protection};

/// The length of the longest bar.
const BAR: usize = 20;

/// Writes the page.
pub fn write(out: &mut dyn Write, assessment: &Assessment) -> io::Result<()> {
    let page = Page::new(assessment);
    writeln!(out, "# {}\n\nChaperon report · {}\n", page.headline, escape(&page.byline.join(" · ")))?;
    writeln!(out, "{}\n\n| | | |\n|---|--:|---|", escape(&page.lead.join(" ")))?;
    for tile in &page.tiles {
        writeln!(out, "| {} | **{}** | {} |", tile.label, tile.figure, tile.detail)?;
    }
    for (index, section) in page.sections.iter().enumerate() {
        findings(out, section)?;
        if index == 0 {
            page.timeline.iter().try_for_each(|leaks| timeline(out, leaks))?;
            page.charts.iter().try_for_each(|leaks| chart(out, leaks))?;
        }
    }
    page.protection.iter().try_for_each(|hosts| protection(out, hosts))?;
    coverage(out, &page)
}

fn findings(out: &mut dyn Write, section: &Section) -> io::Result<()> {
    writeln!(out, "\n## {}\n", section.heading)?;
    match (section.serious.is_empty(), section.minor.is_empty()) {
        (true, true) => writeln!(out, "{}.", section.if_empty)?,
        (true, false) => writeln!(out, "Nothing serious.")?,
        (false, _) => writeln!(out, "{}", section.introduction)?,
    }
    section.serious.iter().zip(1..).try_for_each(|(item, rank)| finding(out, item, rank))?;
    if !section.minor.is_empty() {
        writeln!(out, "\n### Minor or doubtful\n")?;
    }
    for item in &section.minor {
        let facts = item.facts.iter().map(|fact| format!(" · {}", prose(&fact.value))).collect::<String>();
        let glimpse = item.glimpse().map(|glimpse| format!(" {}", code(&glimpse))).unwrap_or_default();
        writeln!(out, "- {}: {}{glimpse}{facts} · {}", item.severity, escape(&item.title), code(&item.fingerprint))?;
    }
    Ok(())
}

fn finding(out: &mut dyn Write, item: &Item, rank: usize) -> io::Result<()> {
    let preview = item.preview.iter().map(|preview| format!(" {}", code(preview))).collect::<String>();
    writeln!(out, "\n### {rank}. {}{preview} ({})\n", escape(&item.title), item.severity)?;
    if let Some(excerpt) = &item.excerpt {
        let fence = "`".repeat(longest_backticks(excerpt).max(2) + 1);
        writeln!(out, "{fence}text\n{excerpt}\n{fence}\n")?;
    }
    writeln!(out, "- **Fix:** {}", prose(&item.remedy))?;
    item.chain.iter().try_for_each(|step| writeln!(out, "- **After:** {}", code(step)))?;
    item.facts.iter().try_for_each(|fact| writeln!(out, "- **{}:** {}", fact.label, prose(&fact.value)))?;
    writeln!(out, "- **Rule:** {} · {} · {}", code(&item.rule), code(&item.fingerprint), item.catalogues)
}

fn timeline(out: &mut dyn Write, timeline: &Timeline) -> io::Result<()> {
    writeln!(out, "\n## Timeline of leaks\n\nCredentials first seen, per {}.\n", timeline.period())?;
    writeln!(out, "| From | Leaks | |\n|---|--:|---|")?;
    let mut columns = timeline.columns.iter();
    columns.try_for_each(|it| writeln!(out, "| {} | {} | {} |", it.first_day, it.count, bar(it.count, timeline.peak)))
}

fn chart(out: &mut dyn Write, chart: &Chart) -> io::Result<()> {
    writeln!(out, "\n| {} | Leaks | |\n|---|--:|---|", chart.heading)?;
    for row in &chart.bars {
        writeln!(out, "| {} | {} | {} |", escape(&row.label), row.count, bar(row.count, chart.bars[0].count))?;
    }
    if chart.others > 0 {
        writeln!(out, "| and {} more | | |", chart.others)?;
    }
    Ok(())
}

fn bar(count: usize, peak: usize) -> String {
    "█".repeat((count * BAR.min(peak)).div_ceil(peak))
}

fn protection(out: &mut dyn Write, hosts: &[Protection]) -> io::Result<()> {
    writeln!(out, "\n## Protection\n")?;
    if hosts.is_empty() {
        return writeln!(out, "No agent was found on this machine.");
    }
    for host in hosts {
        let detail =
            if host.detail.is_empty() { String::new() } else { format!(" ({})", prose(&Prose::new(&host.detail))) };
        writeln!(out, "- **{}:** {}{detail}", host.name, host.state.describe())?;
    }
    Ok(())
}

fn coverage(out: &mut dyn Write, page: &Page) -> io::Result<()> {
    writeln!(out, "\n## What was covered\n\n| | Files | Size | Not read | Accepted findings |\n|---|--:|--:|--:|--:|")?;
    for read in &page.read {
        writeln!(out, "| {} | {} | {} | {} | {} |", read.subject, read.files, read.size, read.gaps, read.accepted)?;
    }
    for (heading, gaps) in [("Not read", &page.gaps), ("Scanned as plain text only", &page.partly_understood)] {
        if !gaps.is_empty() {
            writeln!(out, "\n### {heading}\n")?;
        }
        gaps.iter().try_for_each(|(path, reason)| writeln!(out, "- {}: {}", code(path), prose(reason)))?;
    }
    writeln!(out, "\n### Not covered\n")?;
    page.limits.iter().try_for_each(|limit| writeln!(out, "- {limit}"))
}

fn prose(prose: &Prose) -> String {
    prose.0.iter().map(|run| if run.is_code { code(&run.text) } else { escape(&run.text) }).collect()
}

/// One line of `text` as a code span.
fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_backticks(text) + 1);
    let space = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// One line of `text` that does not start its line.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        let starts_link = match character {
            ':' => text[index..].starts_with("://"),
            '.' => text.as_bytes()[index.saturating_sub(3)..index].eq_ignore_ascii_case(b"www"),
            _ => false,
        };
        if starts_link || "\\`*_[]<>|~&#$@".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
