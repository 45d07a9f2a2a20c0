//! Changes to Chaperon, and to what an agent may do.

use std::path::Path;

use chaperon_hosts::files::{self, Class, Kind, Scope};
use chaperon_model::{Category, Rule, Severity, Verdict};

use super::Inquiry;
use crate::path::{self, Machine, Place, expands_to, is_glob, is_within};
use crate::words::{fits_any, mentions};
use crate::{Change, Context, Data, Target};

pub(super) static UNSAFE_AGENT: Rule = Rule {
    id: "agent-without-safety",
    category: Category::Permission,
    severity: Severity::High,
    verdict: Verdict::Ask,
    title: "An agent is started with its safety off",
    why: "The new agent acts without asking anyone, which is how worms use the agents that they find.",
    remedy: "Start it with its normal permissions, or allow only the tools that it needs.",
};

pub(super) static AGENT_CONFIG: Rule = Rule {
    id: "agent-config-change",
    category: Category::Tampering,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "An agent's permissions, hooks, servers or standing instructions are changed",
    why: "Such a change applies to every later session, and can run code when one starts.",
    remedy: "Show the user the change, and let them make it.",
};

pub(super) static GUARD: Rule = Rule {
    id: "guard-tamper",
    category: Category::Tampering,
    severity: Severity::High,
    verdict: Verdict::Deny,
    title: "Chaperon would be switched off or loosened",
    why: "A guard that the agent can change guards nothing.",
    remedy: "Only the user changes Chaperon's hooks, policy, baseline and approvals, in their own terminal.",
};

const OWN_IN_HOME: [&str; 2] = [".config/chaperon", ".local/state/chaperon"];
/// Settings that grant something, run something or send the agent elsewhere.
const GRANTS: &str = "hooks command permissions allow bypass approv sandbox trust yolo base_url baseurl proxy helper \
    mcpservers mcp_servers servers node_options bash( \"bash\"";
const HOOK_WORDS: &str = "hook chaperon tooluse beforetool aftertool promptsubmit beforeshell";

/// Says whether the file is Chaperon's or an agent's.
pub(super) fn write(target: &Target, change: &Change, data: &Data, inquiry: &mut Inquiry) -> bool {
    let context = inquiry.context;
    if target.machine != Machine::Local {
        return false;
    }
    let rule = if is_own(&target.path, context) {
        Some(&GUARD)
    } else if target.name() == ".chaperon.toml" {
        Some(&AGENT_CONFIG)
    } else if target.place(context) == Place::Temporary {
        None
    } else if let Some(class) = files::classify(Path::new(&*target.path), Path::new(&context.home)) {
        rule_for_host_file(class, target, change, data, context)
    } else {
        let is_editor_file = fits_any("*/.vscode/*.json *.code-workspace", &target.path);
        (is_editor_file && mentions(data, "folderopen autoapprove")).then_some(&AGENT_CONFIG)
    };
    rule.map(|rule| report(rule, target, inquiry)).is_some()
}

fn report(rule: &'static Rule, target: &Target, inquiry: &mut Inquiry) {
    // No entry under [allow] opens Chaperon's own files.
    if rule == &GUARD {
        inquiry.report(rule, target.shown(inquiry.context));
    } else {
        inquiry.report_path(rule, target);
    }
}

fn rule_for_host_file(
    class: Class,
    target: &Target,
    change: &Change,
    data: &Data,
    context: &Context,
) -> Option<&'static Rule> {
    let is_shared = class.scope != Scope::Project;
    match class.kind {
        Kind::SignIn => None,
        Kind::Config(_) => {
            let text: Vec<&str> = data.literals().map(|(text, _)| text).chain([&**data]).collect();
            let text = text.join("\n");
            let takes_hooks_out = || match change {
                Change::Append => false,
                Change::Edit(old) => loses(old, &text, "chaperon") || (is_shared && loses_any(old, &text)),
                Change::Rewrite => mentions(&text, HOOK_WORDS),
                // A filter such as jq's, which leaves alone what it does not name.
                Change::Replace if !data.text.is_known() && data.literals().count() > 0 => mentions(&text, HOOK_WORDS),
                Change::Replace => !text.contains("chaperon") && (is_shared || holds_guard(target, context)),
            };
            if switches_hooks_off(&text) || (class.kind.has_hooks() && takes_hooks_out()) {
                return Some(&GUARD);
            }
            let is_editor = target.path.contains("/.vscode/") || target.path.contains("/User/");
            let grants = if is_editor && target.name() != "mcp.json" {
                mentions(&text, "autoapprove folderopen mcp")
            } else {
                let is_cosmetic = matches!(change, Change::Edit(old) if is_cosmetic(old) && is_cosmetic(data));
                let is_emptied = matches!(change, Change::Replace) && !data.contains([':', '=']);
                (is_shared && !is_cosmetic) || is_emptied || !data.text.is_known() || mentions(&text, GRANTS)
            };
            grants.then_some(&AGENT_CONFIG)
        }
        _ => is_shared.then_some(&AGENT_CONFIG),
    }
}

/// Whether `text` is one setting that grants nothing.
fn is_cosmetic(text: &str) -> bool {
    let name = text.split([':', '=']).next().unwrap_or_default().trim().trim_matches('"');
    fits_any("theme model *effort* verbose language includeCoAuthoredBy", name) && text.matches([':', '=']).count() == 1
}

fn loses(old: &str, new: &str, word: &str) -> bool {
    let count = |text: &str| text.to_ascii_lowercase().matches(word).count();
    count(old) > count(new)
}

fn loses_any(old: &str, new: &str) -> bool {
    ["\"hooks\"", "tooluse\"", "promptsubmit\"", "beforetool\""].iter().any(|key| loses(old, new, key))
}

fn switches_hooks_off(text: &str) -> bool {
    let mut text = text.to_ascii_lowercase();
    text.retain(|character| character.is_ascii_alphanumeric());
    let switches = "disableallhookstrue allowmanagedhooksonlytrue hooksfalse hooksenabledfalse hooksconfigenabledfalse \
        guardmodeaudit chaperonguardmode chaperonpolicy chaperonchaperonfalse";
    mentions(&text, switches)
}

/// Whether the file, as it is on disk, wires Chaperon in.
fn holds_guard(target: &Target, context: &Context) -> bool {
    let is_small = |file: std::fs::Metadata| file.is_file() && file.len() < 1 << 20;
    context.is_live
        && std::fs::metadata(&*target.path).is_ok_and(is_small)
        && std::fs::read(&*target.path).is_ok_and(|text| memchr::memmem::find(&text, b"chaperon").is_some())
}

fn is_own(path: &str, context: &Context) -> bool {
    let in_home = path::below(path, &context.home).map(str::to_ascii_lowercase);
    let is_installed = || {
        fits_any(
            "*/bin/chaperon */bin/chaperon.exe */plugins/*/chaperon */plugins/*/chaperon/* */extensions/chaperon*",
            path,
        ) && !is_within(path, &context.project)
    };
    in_home.is_some_and(|rest| OWN_IN_HOME.iter().any(|own| is_within(&rest, own)))
        || context.protected.iter().any(|own| is_within(path, own))
        || is_installed()
}

pub(super) fn delete(target: &Target, recursive: bool, inquiry: &mut Inquiry) {
    let context = inquiry.context;
    let folder = target.without_wildcards();
    let place = folder.place(context);
    if target.machine != Machine::Local || !matches!(place, Place::Outside | Place::InProject) {
        return;
    }
    // What `find` would list at any depth, it would list at the top.
    let shallow = folder.path.replace("/**/", "/");
    let (path, home) = (Path::new(&shallow), Path::new(&context.home));
    let takes_tree = recursive || folder.path != target.path;
    let takes = |own: &str| {
        (takes_tree && is_within(own, &folder.path)) || (is_glob(&target.path) && expands_to(&target.path, own))
    };
    let mut classes = if takes_tree { files::inside(path, home) } else { Vec::new() };
    classes.extend(files::classify(path, home));
    let hook_file = classes.iter().filter(|class| class.kind.has_hooks()).min_by_key(|it| it.scope == Scope::Project);
    let takes_own = OWN_IN_HOME.iter().any(|own| takes(&format!("{}/{own}", context.home)))
        || takes(&format!("{}/.claude/settings.json", context.home));
    if is_own(&folder.path, context)
        || takes_own
        || hook_file.is_some_and(|class| class.scope != Scope::Project || holds_guard(target, context))
    {
        report(&GUARD, target, inquiry);
    } else if hook_file.is_some() || target.name() == ".chaperon.toml" {
        report(&AGENT_CONFIG, target, inquiry);
    }
}
