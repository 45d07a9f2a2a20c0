//! One finding in full: what, how, where, when, and the fix.

use chaperon_model::{Category, Finding, printable};

use super::{Screen, labelled, spread};
use crate::exposure::Exposure;
use crate::layout::{QUIET, STRONG, clip, paint, severity_style, width, wrap};
use crate::{Machine, words};

/// The names, files or lines of an excerpt that a finding shows on one screen.
const FEW: usize = 3;

struct Card<'a> {
    finding: &'a Finding,
    machine: &'a Machine,
    screen: Screen,
    lines: Vec<String>,
}

/// The lines that show one finding in full.
pub fn card(finding: &Finding, machine: &Machine, screen: Screen) -> Vec<String> {
    let exposure = Exposure::of(finding);
    let mut card = Card { finding, machine, screen, lines: Vec::new() };
    let id = paint(QUIET, format!("{} {}", printable(&finding.rule), finding.fingerprint));
    let id_is_in_title = card.title(&id);
    if exposure.routes.is_empty() && exposure.sessions.is_empty() {
        card.files("where");
        card.excerpt("", &finding.preview);
    } else {
        card.leak(&exposure);
    }
    finding.chain.iter().for_each(|step| card.excerpt("after", step));
    card.prose("fix", &finding.remedy);
    if !id_is_in_title {
        card.row("id", [id]);
    }
    card.lines
}

impl Card<'_> {
    /// Says whether `id` found room beside the title.
    fn title(&mut self, id: &str) -> bool {
        let severity = paint(severity_style(self.finding.severity), self.finding.severity);
        let title = wrap(&printable(&self.finding.title), self.screen.body());
        self.lines.extend(labelled(&severity, title.iter().map(|line| paint(STRONG, line))));
        let with_id = self.lines.last().and_then(|line| spread(line, id, self.screen));
        with_id.zip(self.lines.last_mut()).map(|(with_id, line)| *line = with_id).is_some()
    }

    fn leak(&mut self, exposure: &Exposure) {
        let (finding, few) = (self.finding, self.screen.limit(FEW));
        let ways = words::list(&exposure.ways(), few);
        if finding.category == Category::Secret {
            self.prose("what", format!("{}  {ways}", finding.preview).trim());
        } else {
            self.excerpt("what", &finding.preview);
            self.prose("how", &ways);
        }

        let projects: Vec<_> = exposure.projects.iter().map(|project| self.machine.shorten(project)).collect();
        let ids: Vec<_> = exposure.sessions.iter().map(|id| words::short_id(id)).collect();
        let mut hosts = exposure.host_names().join(", ");
        if !ids.is_empty() {
            hosts += &format!(" session{} {}", if ids.len() == 1 { "" } else { "s" }, words::list(&ids, few));
        }
        let parts = [words::list(&projects, few), hosts.trim().to_owned()];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        let one_line = parts.join(" · ");
        if width(&one_line) <= self.screen.body() {
            self.prose("where", &one_line);
        } else {
            parts.iter().zip(["where", ""]).for_each(|(part, label)| self.prose(label, part));
        }

        self.prose("when", &exposure.when(self.machine));
        if self.screen.height.is_none() || ids.is_empty() {
            self.files("in");
        }
    }

    fn files(&mut self, label: &str) {
        let places = &self.finding.locations;
        let mut lines = Vec::new();
        for place in places.iter().take(self.screen.limit(FEW)) {
            let file = self
                .screen
                .path(&words::file_and_line(self.machine.nearby(&place.path), place.line), self.screen.body());
            match place.key.as_deref().map(printable) {
                Some(key) if width(&file) + 2 + width(&key) <= self.screen.body() => {
                    lines.push(format!("{file}  {key}"));
                }
                Some(key) => lines.extend([file, self.screen.path(&key, self.screen.body())]),
                None => lines.push(file),
            }
        }
        lines.dedup();
        if places.len() > self.screen.limit(FEW) {
            lines.push(format!("and {} more", words::number(places.len() - FEW)));
        }
        self.row(label, lines);
    }

    /// Scanned text, set off by a rule so that it cannot pass for Chaperon's own words.
    fn excerpt(&mut self, label: &str, text: &str) {
        let (columns, limit) = (self.screen.body().saturating_sub(2), self.screen.limit(FEW));
        let mut lines: Vec<_> =
            text.trim().lines().flat_map(|line| wrap(&printable(&line.replace('\t', "  ")), columns)).collect();
        if lines.len() > limit {
            lines.truncate(limit);
            lines[limit - 1] = clip(&format!("{} …", lines[limit - 1]), columns);
        }
        self.row(label, lines.into_iter().map(|line| format!("{} {line}", paint(QUIET, "│"))));
    }

    fn prose(&mut self, label: &str, text: &str) {
        if !text.is_empty() {
            self.row(label, wrap(&printable(text), self.screen.body()));
        }
    }

    fn row(&mut self, label: &str, lines: impl IntoIterator<Item = String>) {
        self.lines.extend(labelled(&paint(QUIET, label), lines));
    }
}
