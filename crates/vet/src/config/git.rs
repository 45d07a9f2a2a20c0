//! Git's own configuration and hooks, which arrive in archives and in nested repositories though never by a clone.

use std::path::Path;

use chaperon_actions::{Act, Language};

use crate::audit::Audit;
use crate::document::{Document, Spot, has_extension, listed};
use crate::grade::Trigger;
use crate::rules::RUNS_ON_OPEN;
use crate::survey::files_below;

/// Run by `git status`, `diff`, `log` or `fetch`, which agents and editors call unasked. Subsections are left out.
const ON_READING: &str = "core.fsmonitor core.pager core.sshcommand core.gitproxy core.askpass diff.external \
    diff.textconv diff.command filter.clean filter.smudge filter.process remote.uploadpack gpg.program";
const ON_REQUEST: &str = "core.editor sequence.editor merge.driver credential.helper";

/// Vets the repository that git keeps in `folder`.
pub(super) fn repository(audit: &mut Audit, folder: &Path) {
    let tree = folder.parent().unwrap_or(folder);
    hooks(audit, &folder.join("hooks"));
    let mut files = vec![folder.join("config"), folder.join("config.worktree")];
    while let Some(path) = files.pop() {
        let is_new = path.canonicalize().is_ok_and(|path| audit.followed.insert(path));
        let Some(text) = is_new.then(|| audit.read(&path)).flatten() else { continue };
        let document = Document::new(&path, &text, None, audit.vetter.scanner);
        audit.secrets(&document, |_| true);
        for (key, value, line) in entries(&text) {
            let start = document.offset_of(line).unwrap_or_default();
            let spot = document.part(start..start + line.len());
            match key.as_str() {
                "core.hookspath" => hooks(audit, &tree.join(&value)),
                "include.path" | "includeif.path" => files.push(folder.join(&value)),
                _ => program(audit, &spot, &key, &value),
            }
        }
    }
}

fn hooks(audit: &mut Audit, folder: &Path) {
    let scripts =
        if folder.is_dir() { files_below(audit.vetter, folder, &mut audit.report.coverage.gaps) } else { Vec::new() };
    for script in scripts.iter().filter(|script| script.parent() == Some(folder) && !has_extension(script, "sample md"))
    {
        audit.program(script, None, Trigger::Automatic);
    }
}

fn program(audit: &mut Audit, spot: &Spot, key: &str, value: &str) {
    let is_alias = key.starts_with("alias.") && value.starts_with('!');
    let on_reading = listed(ON_READING, key) || key.starts_with("pager.");
    if listed("true false yes no on off 0 1", value) || !(on_reading || is_alias || listed(ON_REQUEST, key)) {
        return;
    }
    let trigger = if is_alias { Trigger::Shown } else { Trigger::Automatic };
    let effects = audit.code(spot, value.trim_start_matches('!'), Language::Shell, trigger);
    let runs_own_code = effects.iter().any(|effect| match &effect.act {
        Act::RunFile(target) => Path::new(&*target.path).starts_with(audit.owner.root),
        Act::Run { program, .. } => Language::run_by(program).is_some(),
        _ => false,
    });
    if on_reading && (runs_own_code || key == "core.fsmonitor") {
        audit.flag(&RUNS_ON_OPEN, RUNS_ON_OPEN.severity, spot, key);
    }
}

/// Each `section.name` in lower case, with its value and its line.
fn entries(text: &str) -> Vec<(String, String, &str)> {
    let (mut entries, mut section, mut lines) = (Vec::new(), "", text.lines().map(str::trim));
    while let Some(line) = lines.next() {
        let mut entry = line;
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            (section, entry) = (header.split([' ', '\t', '.']).next().unwrap_or_default(), rest);
        }
        let Some((name, value)) = entry.split_once('=').filter(|_| !entry.starts_with(['#', ';'])) else { continue };
        let mut value = value.trim().to_owned();
        while value.ends_with('\\') {
            value.pop();
            value.push_str(lines.next().unwrap_or_default());
        }
        let unquoted = value.split("\\\"").map(|part| part.replace('"', "")).collect::<Vec<_>>().join("\"");
        entries.push((format!("{section}.{}", name.trim()).to_ascii_lowercase(), unquoted, line));
    }
    entries
}
