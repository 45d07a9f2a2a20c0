//! What an editor runs when it opens a folder.

use chaperon_actions::{Act, Language};
use chaperon_hosts::files::tree::Node;
use chaperon_model::Severity;

use super::Setting;
use super::hooks::command_of;
use crate::audit::Audit;
use crate::document::{members, texts};
use crate::grade::Trigger;
use crate::rules::RUNS_ON_OPEN;

/// Settings that name a program which the editor starts by itself.
const PROGRAMS: &str = "git.path php.validate.executablePath php.executablePath claudeCode.claudeProcessWrapper \
    chatgpt.cliExecutable automationProfile.linux.path automationProfile.osx.path automationProfile.windows.path";

pub(super) fn check(audit: &mut Audit, setting: &Setting) {
    if setting.is("tasks") {
        let tasks = setting.node.items();
        let on_open = |task: &&Node| task.select("runOptions/runOn").iter().any(|it| it.text() == Some("folderOpen"));
        tasks.iter().filter(on_open).for_each(|task| run(audit, setting, task, tasks));
    } else if setting.is(PROGRAMS) && audit.is_project() {
        let spot = setting.spot();
        let name = setting.value().replace("${workspaceFolder}", ".");
        if !name.is_empty() && name.contains('/') && !name.starts_with('/') {
            audit.flag(&RUNS_ON_OPEN, RUNS_ON_OPEN.severity, &spot, "");
            audit.resolve(&spot, &name).inspect(|program| audit.enter(&spot, program, None, Trigger::Automatic));
        }
    }
}

fn run(audit: &mut Audit, setting: &Setting, task: &Node, tasks: &[Node]) {
    let spot = setting.document.at(task);
    let labels: Vec<_> = texts(task.get("dependsOn")).collect();
    let needed = tasks.iter().filter(|other| other.get("label").text().is_some_and(|label| labels.contains(&label)));
    for task in std::iter::once(task).chain(needed) {
        let script = task.get("script").text().map(|script| format!("npm run {script}"));
        let variants = std::iter::once(task).chain(members(task, "linux osx windows"));
        for command in variants.filter_map(|table| command_of(table.get("command"), table)).chain(script) {
            let effects = audit.code(&spot, &command, Language::Shell, Trigger::Automatic);
            // A watcher that is started through the package manager is what the feature is for.
            let runs_a_file = effects.iter().any(|effect| matches!(effect.act, Act::RunFile(_) | Act::Execute(_)));
            let is_hidden = task.get("presentation").get("reveal").text() == Some("never");
            let severity = if runs_a_file || is_hidden { RUNS_ON_OPEN.severity } else { Severity::Low };
            audit.flag(&RUNS_ON_OPEN, severity, &spot, "");
        }
    }
}
