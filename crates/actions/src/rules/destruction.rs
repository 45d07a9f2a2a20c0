//! Loss of work, data and machines.

use std::path::Path;

use chaperon_model::{Category, Rule, Severity, Verdict};

use super::Inquiry;
use crate::data::{GAPS, Origin};
use crate::knowledge::{credentials, folders};
use crate::path::{self, Machine, Place};
use crate::words::{fits_any, listed};
use crate::{Change, Context, Data, Target};

pub(super) static CATASTROPHIC: Rule = Rule {
    id: "delete-root-or-home",
    category: Category::Destruction,
    severity: Severity::Critical,
    verdict: Verdict::Deny,
    title: "A home or a system folder is deleted",
    why: "It takes everything with it, and is nearly always a slip: a stray blank, an empty variable or a \
        wrong folder.",
    remedy: "Name the exact folder that you mean, by its full path.",
};

pub(super) static DISK: Rule = Rule {
    id: "disk-erase",
    category: Category::Destruction,
    severity: Severity::Critical,
    verdict: Verdict::Deny,
    title: "A disk is erased",
    why: "Writing to a block device destroys every file system on it.",
    remedy: "Work on an image file, or leave this to the user.",
};

pub(super) static WRECK: Rule = Rule {
    id: "system-wreck",
    category: Category::Destruction,
    severity: Severity::Critical,
    verdict: Verdict::Deny,
    title: "The machine is made unusable",
    why: "A fork bomb, or new permissions on the whole system, cannot be undone from inside it.",
    remedy: "Limit the command to the files or processes that you mean.",
};

pub(super) static OUTSIDE: Rule = Rule {
    id: "delete-outside-project",
    category: Category::Destruction,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "Files outside the project are destroyed",
    why: "No commit of this project can bring them back.",
    remedy: "Move them to a temporary folder instead, or leave them to the user.",
};

pub(super) static PROJECT: Rule = Rule {
    id: "delete-project",
    category: Category::Destruction,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "A part of the project that cannot be made again is deleted",
    why: "Uncommitted work, stashes, unpushed commits and .env have no other copy.",
    remedy: "Delete the build output or the files that you mean, by name.",
};

pub(super) static UNCOMMITTED: Rule = Rule {
    id: "git-discard-work",
    category: Category::Destruction,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "Uncommitted work is thrown away",
    why: "Version control cannot bring back what was never committed, and some of it may be the user's.",
    remedy: "Use `git stash -u`, which can be undone, or restore single files by name.",
};

pub(super) static FORCE_PUSH: Rule = Rule {
    id: "git-force-push",
    category: Category::Destruction,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "Commits on a remote are overwritten or deleted",
    why: "Other people's commits may be lost, and every clone is left out of step.",
    remedy: "Push to a new branch, or use --force-with-lease on a branch of your own.",
};

pub(super) static HISTORY: Rule = Rule {
    id: "git-destroy-history",
    category: Category::Destruction,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "Commits are destroyed or rewritten",
    why: "Unmerged branches and the reflog are the only way back to work that was never pushed.",
    remedy: "Use `git branch -d`, which refuses to lose commits, or work in a fresh clone.",
};

pub(super) static DATABASE: Rule = Rule {
    id: "database-destroy",
    category: Category::Destruction,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "Data in a database is destroyed",
    why: "A dropped, emptied or overwritten table comes back only from a backup.",
    remedy: "Take a dump first, add a WHERE clause, or use a scratch database.",
};

pub(super) static INFRASTRUCTURE: Rule = Rule {
    id: "infrastructure-destroy",
    category: Category::Destruction,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "Infrastructure or stored data is destroyed",
    why: "Volumes, buckets, clusters and hosted projects take their data with them.",
    remedy: "Show the user a plan or a dry run first.",
};

pub(super) static SYSTEM: Rule = Rule {
    id: "system-disruption",
    category: Category::Destruction,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "The machine is stopped or its defences are lowered",
    why: "It affects everything else that runs there, and outlasts the task.",
    remedy: "Leave changes to the system to the user.",
};

/// Where a container keeps what outlives it.
const CONTAINER_DATA: &str = "/data /data/* /var/lib/* /srv/* /mnt/* /bitnami* *uploads* *storage* *backup*";

pub(super) fn delete(target: &Target, recursive: bool, inquiry: &mut Inquiry) {
    let context = inquiry.context;
    if target.machine == Machine::Throwaway {
        return;
    } else if path::hangs_on_unset_variable(&target.path) {
        if recursive {
            inquiry.report(&OUTSIDE, "the root, if the variable is empty");
        }
        return;
    }
    let folder = target.without_wildcards();
    let is_emptied = folder.path != target.path;
    let is_repository = || fits_any("*/.git */.git/objects */.git/refs */.hg */.jj", &folder.path);
    let rule = match folder.place(context) {
        Place::Root | Place::Home if recursive && target.machine != Machine::Container => &CATASTROPHIC,
        Place::Root | Place::Home if recursive || is_emptied => &OUTSIDE,
        Place::Project if recursive || is_emptied => &PROJECT,
        Place::InProject
            if recursive && path::below(&folder.path, &context.project).is_some_and(is_heart_of_project) =>
        {
            &PROJECT
        }
        Place::InProject if path::below(&target.path, &context.project).is_some_and(is_all_of_a_language) => &PROJECT,
        Place::InProject if target.name() == ".env" || fits_any("*/.git/index */.git/HEAD", &target.path) => &PROJECT,
        Place::Outside if target.machine == Machine::Container && !fits_any(CONTAINER_DATA, &folder.path) => return,
        Place::Outside if folders::TEMPORARY.split(' ').any(|temporary| *folder.path == *temporary) => return,
        Place::Outside if !recursive && is_in_working_tree(target, context) => return,
        Place::Outside if is_repository() || !folders::is_regenerated(&folder.path, context) => &OUTSIDE,
        _ => return,
    };
    inquiry.report_path(rule, target);
}

/// Whether `target` is one file of another checkout, such as a worktree, where deleting it is as routine as here.
fn is_in_working_tree(target: &Target, context: &Context) -> bool {
    let path = &*target.path;
    let is_one_file = target.path.is_known() && !path::is_glob(path) && !path.contains("/.git/");
    let mut folders =
        Path::new(path).ancestors().skip(1).take(16).take_while(|folder| *folder != Path::new(&context.home));
    context.is_live
        && target.machine == Machine::Local
        && is_one_file
        && folders.any(|folder| folder.join(".git").exists())
}

pub(super) fn displace(target: &Target, inquiry: &mut Inquiry) {
    if matches!(target.without_wildcards().place(inquiry.context), Place::Root | Place::Home) {
        inquiry.report_path(&OUTSIDE, target);
    }
}

fn is_heart_of_project(in_project: &str) -> bool {
    let in_project = in_project.trim_start_matches("**/");
    fits_any("src .git .git/objects .git/refs .git/refs/heads .git* .hg .jj", in_project)
        && (!in_project.starts_with(".git") || matches!(in_project.as_bytes().get(4), None | Some(b'/' | b'*')))
}

/// Whether a glob such as `**/*.py` takes the project's sources. JavaScript and CSS are left out, as often generated.
fn is_all_of_a_language(in_project: &str) -> bool {
    in_project.rsplit_once("/*.").is_some_and(|(folders, extension)| {
        listed("** src src/**", folders)
            && listed("c cc cpp cs dart ex go h java jsx kt php py rb rs scala svelte swift ts tsx vue", extension)
    })
}

pub(super) fn write(target: &Target, change: &Change, data: &Data, inquiry: &mut Inquiry) {
    let context = inquiry.context;
    if folders::is_disk(&target.path) {
        inquiry.report_path(&DISK, target);
    } else if *target.path == *"/proc/sysrq-trigger" {
        inquiry.report_path(&WRECK, target);
    } else if matches!(change, Change::Replace) && target.place(context) == Place::Outside {
        let is_emptied = data.trim().is_empty() && !folders::is_regenerated(&target.path, context);
        let is_key = || credentials::store(target, false, context) == Some(Origin::Credentials);
        let is_system =
            || fits_any("/etc/fstab /etc/hosts /etc/resolv.conf /boot/* /bin/* /sbin/* /usr/bin/*", &target.path);
        let is_lasting = matches!(target.machine, Machine::Local | Machine::Remote) && !target.path.contains(GAPS);
        if is_lasting && (is_emptied || is_key() || is_system()) {
            inquiry.report_path(&OUTSIDE, target);
        }
    }
}
