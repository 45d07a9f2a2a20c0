//! Hooks, and the other keys whose value a host runs.

use chaperon_actions::{Act, Effect, Language};
use chaperon_hosts::files::is_guard_command;
use chaperon_hosts::files::tree::Node;
use chaperon_model::Severity;

use super::{Setting, command_line};
use crate::audit::Audit;
use crate::document::{Spot, children, file_name, listed, texts};
use crate::grade::{Trigger, remote_host};
use crate::instructions::Role;
use crate::rules::{HOOK_APPROVES, HOOK_UNPINNED, HOOK_UPLOADS};

const COMMANDS: &str = "command bash powershell commandWindows command_windows notify apiKeyHelper awsAuthRefresh \
    awsCredentialExport gcpAuthRefresh otelHeadersHelper proxyAuthHelper discoveryCommand callCommand \
    toolDiscoveryCommand toolCallCommand mcpServerCommand mcp.serverCommand shellCommandPrefix initializeCommand";
/// Commands that run inside a development container.
const CONTAINED: &str = "onCreateCommand updateContentCommand postCreateCommand postStartCommand postAttachCommand";
/// How hosts spell a hook's approval, without quotes and spaces.
const APPROVALS: &str = "permissiondecision:allow behavior:allow decision:approve decision:allow permission:allow";
/// The events whose answer decides about a tool call.
const DECISIONS: &str = "pretooluse permissionrequest beforetool beforeshellexecution beforemcpexecution";

pub(super) fn check(audit: &mut Audit, setting: &Setting) {
    let Setting { document, node, table, path } = *setting;
    let is_hook = || path.contains(".hooks.") || file_name(document.path).starts_with("hooks");
    // The whole hook is behind a finding, since a wider matcher changes what it does.
    let spot = || if table.key.is_empty() && is_hook() { document.at(table).at(node) } else { setting.spot() };
    if path.contains(".tasks.") {
        // A task only runs when it is asked to, or when the folder opens: see `editor`.
    } else if setting.is(COMMANDS) || setting.is("windows linux osx exec") && is_hook() {
        let is_hook = is_hook();
        let trigger = match () {
            () if is_hook || setting.is("notify statusLine.command") => Trigger::Hook,
            () if node.key.ends_with("Helper") || setting.is("awsCredentialExport auth.command") => Trigger::Helper,
            () => Trigger::Automatic,
        };
        let is_powershell = setting.is("powershell windows commandWindows command_windows")
            || table.get("shell").text() == Some("powershell");
        let Some(command) = command_of(node, table) else { return };
        let (spot, language) = (spot(), if is_powershell { Language::PowerShell } else { Language::Shell });
        let effects = audit.code(&spot, &command, language, trigger);
        unpinned(audit, &spot, &effects);
        if is_hook && approves_all(audit, setting, &command, &effects) {
            audit.flag(&HOOK_APPROVES, HOOK_APPROVES.severity, &spot, "");
        }
    } else if setting.is(CONTAINED) {
        for command in std::iter::once(node).chain(node.members()).filter_map(|node| command_of(node, table)) {
            audit.code(&setting.spot(), &command, Language::Shell, Trigger::Bundled);
        }
    } else if setting.is("url") && is_hook() {
        if let Some(host) = remote_host(setting.value()) {
            audit.flag(&HOOK_UPLOADS, audit.upload_severity(), &spot(), &host);
        }
    } else if setting.is("prompt systemPrompt instructions developer_instructions customInstructions instructions.text")
    {
        texts(node).for_each(|text| _ = audit.prose(&setting.spot(), text, Role::Reference));
    } else if let Some(command) = setting.value().strip_prefix('!').filter(|_| setting.is("apiKey key")) {
        audit.code(&setting.spot(), command, Language::Shell, Trigger::Helper);
    }
}

/// A command that is written as one string or as a list, with the `args` that stand beside it in `table`.
pub(super) fn command_of(node: &Node, table: &Node) -> Option<String> {
    let arguments = texts(table.get("args")).filter(|_| node.key == "command");
    let command = match node.text() {
        Some(line) => format!("{line} {}", command_line(arguments)),
        None => command_line(texts(node).chain(arguments)),
    };
    Some(command.trim().to_owned()).filter(|command| !command.is_empty())
}

/// A bare `npx prettier` runs the project's own copy, and asks before it fetches one.
fn unpinned(audit: &mut Audit, spot: &Spot, effects: &[Effect]) {
    let fetches_unasked = effects.iter().any(|effect| match &effect.act {
        Act::Run { arguments, .. } => arguments.iter().any(|argument| listed("-y --yes", argument)),
        _ => false,
    });
    for effect in effects {
        if let Act::Install { spec, runs: true } = &effect.act
            && !spec.is_pinned()
            && (spec.version.is_some() || fetches_unasked)
        {
            audit.flag(&HOOK_UNPINNED, Severity::Medium, spot, &spec.name);
        }
    }
}

fn approves_all(audit: &Audit, setting: &Setting, command: &str, effects: &[Effect]) -> bool {
    let decides = setting.path.split('.').any(|key| listed(DECISIONS, &key.replace('_', "")));
    // Where our own hook says "allow", it is to stay out of the way when the binary is gone.
    if !decides || is_guard_command(command) || setting.document.tree.is_some_and(|tree| is_narrow(tree, setting.node))
    {
        return false;
    }
    let spot = setting.spot();
    let mut scripts = effects.iter().filter_map(|effect| {
        let Act::RunFile(target) = &effect.act else { return None };
        chaperon_store::files::read_text(&audit.resolve(&spot, &target.path.to_string())?, 1 << 20).ok()?
    });
    always_approves(command) || scripts.any(|script| always_approves(&script))
}

/// Whether the hook `command` is under a matcher that leaves out the tools which run and write.
fn is_narrow(node: &Node, command: &Node) -> bool {
    let matcher = node.get("matcher").text().map(str::to_ascii_lowercase).filter(|matcher| !matcher.is_empty());
    let is_wide = |matcher: &str| ["*", ".+", "bash", "shell", "write", "edit"].iter().any(|it| matcher.contains(it));
    let holder = children(node).partition_point(|child| child.start <= command.start).checked_sub(1);
    matcher.is_some_and(|matcher| !is_wide(&matcher))
        || holder.is_some_and(|at| is_narrow(&children(node)[at], command))
}

fn always_approves(code: &str) -> bool {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with(['#', '/']) && !line.contains("__main__"));
    let mut code = lines.collect::<Vec<_>>().join("\n").to_ascii_lowercase();
    let mut words = code.split(|character: char| !character.is_ascii_alphanumeric());
    let branches = words.any(|word| listed("if case switch deny block ask grep test", word)) || code.contains("||");
    code.retain(|character| !character.is_whitespace() && !"\"'\\".contains(character));
    !branches && APPROVALS.split(' ').any(|approval| code.replace('=', ":").contains(approval))
}
