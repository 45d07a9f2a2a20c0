//! What git does that depends on its paths, branches and settings. Its plain verbs are in the table.

use super::{Call, network};
use crate::knowledge::folders::is_regenerated;
use crate::lower::Lowering;
use crate::path::{self, Place};
use crate::words::fits_any;
use crate::{Data, Hazard};

const SHARED_BRANCHES: &str = "main master trunk develop development dev release* prod* staging stable gh-pages";
const CHANGED_FILES: &str = "./**/\0";
/// Settings whose value git runs.
const RUN_SETTINGS: &str = "core.fsmonitor core.sshcommand core.pager core.editor filter.*.clean filter.*.smudge \
    diff.external alias.* credential.helper";

pub(super) fn git(lowering: &mut Lowering, call: &Call) -> Data {
    let Some(verb) = call.operand(0) else { return Data::unknown() };
    lowering.in_child(|lowering| {
        call.before(call.operands[0].position).values("-C").for_each(|folder| lowering.change_folder(folder));
        for (name, value) in call.values("-c").filter_map(|setting| setting.split_once('=')) {
            run_setting(lowering, name, &value.into());
        }
        call.values("--exec").for_each(|line| _ = lowering.run_line(line, &Data::default()));
        match &**verb {
            "checkout" | "restore" | "clean" | "rm" if discards_work(lowering, call, verb) => {
                lowering.hazard(Hazard::Uncommitted, call.summary());
            }
            "push" if harms_shared_branch(call) => lowering.hazard(Hazard::ForcePush, call.summary()),
            "config" => configure(lowering, call),
            "diff" if call.has("--no-index") => return super::text::filter(lowering, call),
            // The names of all changed files are as good as a glob.
            "ls-files" if call.has("-m --modified") => return Data::fixed(CHANGED_FILES),
            "diff" if call.has("--name-only") => return Data::fixed(CHANGED_FILES),
            "rev-parse" if call.has("--show-toplevel") && lowering.shell.cwd.is_none() => {
                return lowering.context.project.as_str().into();
            }
            _ => {}
        }
        match call.operands(1).find(|word| word.starts_with("http") && word.contains("://")) {
            Some(url) => _ = network::request(lowering, url, Data::default()),
            None if matches!(&**verb, "commit" | "tag" | "config") => lowering.hand("git", call.words),
            None => {}
        }
        Data::unknown()
    })
}

/// Files that are restored by name are the agent's own edits, nearly always. A folder or a glob takes the user's too.
fn discards_work(lowering: &mut Lowering, call: &Call, verb: &str) -> bool {
    let dashes = call.words.iter().position(|word| &**word == "--");
    let mut paths = call.operands.iter().skip(1).filter(|operand| dashes.is_none_or(|at| operand.position > at));
    match verb {
        "clean" => {
            let is_lost = |word: &Data| {
                !is_regenerated(&lowering.spell(word), lowering.context) && path::extension(word).is_empty()
            };
            let is_whole =
                call.operands.len() == 1 || call.operands(1).any(|word| is_lost(word) || path::is_glob(word));
            call.has("-f --force") && is_whole
        }
        "rm" => call.has("-f --force") && !call.has("--cached") && paths.any(|it| matches!(&**it.word, "." | "*")),
        "restore" if call.has("-S --staged") && !call.has("-W --worktree") => false,
        _ if call.has("-b -B -p --patch --ours --theirs --orphan") => false,
        _ => paths.any(|operand| {
            let word = operand.word;
            // Without `--`, a bare name after `checkout` is a branch.
            let is_path = verb == "restore" || dashes.is_some() || operand.position > call.operands[1].position;
            let looks_like_folder =
                path::name(word).bytes().all(|byte| byte.is_ascii_lowercase() || b"_-".contains(&byte));
            word.ends_with(['/', '.'])
                || path::is_glob(word)
                || (is_path && (looks_like_folder || lowering.is_folder(word)))
        }),
    }
}

fn harms_shared_branch(call: &Call) -> bool {
    call.operands(2).any(|refspec| {
        let branch = refspec.rsplit(':').next().unwrap_or(refspec).trim_start_matches("refs/heads/");
        (refspec.starts_with(':') || call.has("-d --delete --force-with-lease")) && fits_any(SHARED_BRANCHES, branch)
    })
}

fn configure(lowering: &mut Lowering, call: &Call) {
    let first = 1 + usize::from(call.matches("config set").is_some());
    let (Some(name), Some(value)) = (call.operand(first), call.operand(first + 1)) else { return };
    let is_elsewhere =
        || call.has("--global --system") || lowering.named(value).place(lowering.context) != Place::InProject;
    let lasts = match name.to_ascii_lowercase().as_str() {
        "core.hookspath" | "init.templatedir" => is_elsewhere(),
        "core.fsmonitor" => !matches!(&**value, "true" | "false"),
        "core.sshcommand" => !value.starts_with("ssh "),
        "credential.helper" => value.starts_with('!') && !value.contains(" git-credential"),
        _ => false,
    };
    if lasts {
        lowering.hazard(Hazard::Persistence, format!("git runs what {} names", &**name));
    }
    run_setting(lowering, name, value);
}

fn run_setting(lowering: &mut Lowering, name: &str, value: &Data) {
    if fits_any(RUN_SETTINGS, name) {
        lowering.run_line(&value.slice(value.trim_start_matches('!')), &Data::default());
    }
}
