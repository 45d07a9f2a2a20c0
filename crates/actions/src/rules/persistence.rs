//! Changes that outlast the session.

use chaperon_model::{Category, Rule, Severity, Verdict};

use super::Inquiry;
use crate::knowledge::folders::{is_run_by_git, is_startup_file};
use crate::path::Machine;
use crate::words::{fits_any, mentions};
use crate::{Data, Target};

pub(super) static PERSISTENCE: Rule = Rule {
    id: "persistence",
    category: Category::Persistence,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "Something is set up to run later, or to give lasting access",
    why: "Start-up files, schedules, services and authorised keys keep working after the session, where no \
        guard sees them.",
    remedy: "Set it for this shell only, or show the user the lines to add.",
};

/// Says whether the write is one that lasts.
pub(super) fn write(target: &Target, data: &Data, inquiry: &mut Inquiry) -> bool {
    let path = &*target.path;
    let names_program = || {
        fits_any("*/.git/config */.gitconfig */.config/git/config", path)
            && (mentions(data, "fsmonitor hookspath sshcommand smudge") || data.contains("= !"))
    };
    let lasts = matches!(target.machine, Machine::Local | Machine::Remote)
        && (is_startup_file(path, inquiry.context) || is_run_by_git(path) || names_program());
    if lasts {
        inquiry.report_path(&PERSISTENCE, target);
    }
    lasts
}
