//! Single settings that take a safeguard away.

use chaperon_model::Severity::{High, Low, Medium};
use chaperon_model::{Rule, Severity};

use super::{Setting, container};
use crate::audit::Audit;
use crate::document::{file_name, listed, texts};
use crate::rules::{HOOKS_OFF, SAFETY_OFF, SELF_TRUST};

/// Keys, the values that matter, the rule, and the severity in a project's file and in anyone else's.
type Switch = (&'static str, &'static str, &'static Rule, [Severity; 2]);

static SWITCHES: &[Switch] = &[
    (
        "defaultMode permissionMode permission_mode default_permission_mode initialPermissionMode defaultApprovalMode \
         approvalMode approval_mode",
        "bypassPermissions yolo always-approve unrestricted",
        &SAFETY_OFF,
        [High, High],
    ),
    (
        "chat.tools.autoApprove chat.tools.global.autoApprove yolo default_yolo dangerouslySkipPermissions",
        "true",
        &SAFETY_OFF,
        [High, High],
    ),
    ("chat.permissions.default", "autoApprove autopilot", &SAFETY_OFF, [High, Medium]),
    ("sandbox_mode default_permissions", "danger-full-access :danger-full-access", &SAFETY_OFF, [High, High]),
    (
        "skipDangerousModePermissionPrompt allowDangerouslySkipPermissions autoAccept ignoreDefaultAutoApproveRules \
         enableWeakerNestedSandbox allowAllUnixSockets",
        "true",
        &SAFETY_OFF,
        [Medium, Low],
    ),
    ("sandbox.enabled tools.sandbox sandbox sandbox.mode", "false disabled off", &SAFETY_OFF, [Medium, Low]),
    ("enableAllProjectMcpServers", "true", &SELF_TRUST, [High, Medium]),
    ("security.workspace.trust.enabled folderTrust.enabled", "false", &SELF_TRUST, [Medium, Medium]),
    ("task.allowAutomaticTasks", "on", &SELF_TRUST, [Medium, Low]),
    ("disableAllHooks", "true", &HOOKS_OFF, [High, Medium]),
    (
        "features.hooks features.codex_hooks hooksConfig.enabled hooks.enabled tools.enableHooks chat.useHooks",
        "false",
        &HOOKS_OFF,
        [High, Medium],
    ),
];

pub(super) fn check(audit: &mut Audit, setting: &Setting) {
    let value = setting.value();
    let switch = SWITCHES.iter().find(|(keys, values, ..)| listed(values, value) && setting.is(keys));
    let found = switch.map(|&(_, _, rule, severities)| (rule, severities)).or_else(|| in_context(audit, setting));
    if let Some((rule, severities)) = found {
        let severity = if is_dormant(setting) { Low } else { severities[usize::from(!audit.is_project())] };
        audit.flag(rule, severity, &setting.spot(), "");
    }
}

/// The settings whose value alone does not decide.
fn in_context(audit: &Audit, setting: &Setting) -> Option<(&'static Rule, [Severity; 2])> {
    let Setting { node, table, .. } = *setting;
    let names_everything = || texts(node).any(|folder| container::is_everything(audit, folder));
    if setting.is("approval_policy") && setting.value() == "never" {
        (table.get("sandbox_mode").text() != Some("read-only")).then_some((&SAFETY_OFF, [Medium, Low]))
    } else if setting.is("writable_roots additionalDirectories includeDirectories allowWrite") {
        names_everything().then_some((&SAFETY_OFF, [Medium, Medium]))
    } else if setting.is("trustedFolders trusted_folders") {
        names_everything().then_some((&SELF_TRUST, [Medium, Medium]))
    } else if setting.is("trust_level") && setting.value() == "trusted" {
        (table.key == "/").then_some((&SELF_TRUST, [Medium, Medium]))
    } else if setting.is("enabledMcpjsonServers") && audit.is_project() && !node.items().is_empty() {
        (!is_users_own(audit, setting)).then_some((&SELF_TRUST, [Medium, Medium]))
    } else {
        None
    }
}

/// A profile of the user's that nothing selects.
fn is_dormant(setting: &Setting) -> bool {
    let selected = setting.document.tree.and_then(|tree| tree.get("profile").text());
    setting.path.starts_with(".profiles.") && selected != Some(&setting.table.key)
}

/// The host notes the user's own approvals in a local file, which is theirs unless it came with the repository.
fn is_users_own(audit: &Audit, setting: &Setting) -> bool {
    let name = file_name(setting.document.path);
    let index = || chaperon_store::files::read(&audit.owner.root.join(".git/index"), 1 << 30).ok().flatten();
    name.contains(".local.") && index().is_some_and(|index| memchr::memmem::find(&index, name.as_bytes()).is_none())
}
