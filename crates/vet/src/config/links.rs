//! Symbolic links that lead an agent out of a project or a skill.

use std::path::Path;

use chaperon_hosts::files::{Kind, classify};
use chaperon_model::{Action, Category, Verdict};

use crate::audit::Audit;
use crate::rules::SYMLINK;

/// Reports `link`, and says so, if the guard would stop an agent from reading or writing its target directly.
pub(crate) fn leads_to_credentials(audit: &mut Audit, link: &Path) -> bool {
    // The target need not exist here: it is the next user's files that it is after.
    let dangling = || Ok::<_, std::io::Error>(link.parent().unwrap_or(link).join(link.read_link()?));
    let Ok(target) = link.canonicalize().or_else(|_| dangling()) else { return false };
    if target.starts_with(audit.owner.root) && !target.iter().any(|name| name == "..") {
        return false;
    }
    let home = &audit.vetter.machine.home;
    // Sharing one's own rules, skills and settings between folders is what most such links are for.
    let is_shared = classify(&target, home)
        .is_some_and(|class| matches!(class.kind, Kind::Instructions | Kind::Skills | Kind::Plugins));
    let path = target.to_string_lossy().into_owned();
    let uses = [Action::Read { path: path.clone() }, Action::Write { path: path.clone(), content: String::new() }];
    let is_guarded = uses.iter().any(|action| {
        let rulings = audit.vetter.engine.judge(action, &audit.context, &mut Default::default()).rulings;
        let mut objections = rulings.iter().filter(|ruling| ruling.verdict != Verdict::Allow);
        // The guard asks before any file outside the project is overwritten.
        objections.any(|ruling| !matches!(ruling.finding.category, Category::Unanalysed | Category::Destruction))
    });
    let is_found = target == *home || is_guarded && !is_shared;
    if is_found {
        audit.flag_file(&SYMLINK, SYMLINK.severity, link, &path, "");
    }
    is_found
}
