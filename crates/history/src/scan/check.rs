//! Credentials, attacks and near misses.

use chaperon_hosts::sessions::{Kind, Role, Timeline};
use chaperon_model::{Report, Route};

use super::ledger::{Ledger, Spot, count_lines};
use super::pass::{self, Goal, Step};
use super::{Scan, injection};
use crate::{Listing, Record, StoreFile};

/// What [`check`] found.
#[derive(Debug)]
pub struct Checked {
    /// The findings, worst first, and what was read.
    pub report: Report,
    /// How many sessions were read.
    pub sessions: u64,
}

/// Finds the credentials, attacks and near misses in the listed files.
pub fn check(listing: &Listing, scan: &Scan<'_>) -> Checked {
    let ledger = Ledger::new(listing, scan);
    pass::run(&ledger, &Check { ledger: &ledger });
    Checked { sessions: ledger.sessions(), report: ledger.into_report() }
}

struct Check<'a> {
    ledger: &'a Ledger<'a>,
}

impl Goal for Check<'_> {
    type State = ();
    const REPORTS_SECRETS: bool = true;

    fn suspects(&self, file: &StoreFile, record: &Record<'_>) -> bool {
        (file.is_transcript() || saved_output(file).is_some()) && chaperon_prose::may_inject(record.bytes)
    }

    fn text(&self, spot: Spot<'_>, timeline: &Timeline) {
        let Some(route) = saved_output(spot.file) else { return };
        let text = String::from_utf8_lossy(spot.record.bytes);
        for (start, finding) in injection::find(self.ledger.scan.scanner, &text) {
            if spot.record.own.contains(&start) {
                let place = self.ledger.place(spot, timeline, route).below(count_lines(&text.as_bytes()[..start]));
                self.ledger.report(finding, place);
            }
        }
    }

    fn entry(&self, _: &mut (), Step { spot, timeline, entry, is_suspect }: Step<'_>) {
        if is_suspect && matches!(entry.kind, Kind::Result | Kind::Context) && entry.route != Route::Stored {
            for string in entry.strings().filter(|string| chaperon_prose::may_inject(string.raw())) {
                for (_, finding) in injection::find(self.ledger.scan.scanner, &string.text().unwrap_or_default()) {
                    self.ledger.report(finding, self.ledger.place_of(spot, timeline, entry));
                }
            }
        }
    }
}

/// The route of a file that holds a tool's output as text.
fn saved_output(file: &StoreFile) -> Option<Route> {
    let Role::Side(route @ (Route::ToolResult | Route::CommandOutput)) = file.role else { return None };
    Some(route)
}
