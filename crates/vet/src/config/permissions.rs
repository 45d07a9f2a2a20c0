//! Rules that let tools run without a prompt.

use chaperon_actions::Language;
use chaperon_hosts::files::tree::Node;
use chaperon_model::Severity;

use super::Setting;
use crate::audit::Audit;
use crate::document::{Spot, has_extension, listed, texts};
use crate::grade::Trigger;
use crate::rules::{BLANKET, SKILL_GRANT};

const LISTS: &str = "permissions.allow allowedTools tools.allowed allow_tools";
const SHELL_TOOLS: &str = "Bash Shell PowerShell run_shell_command ShellTool command *";
/// Programs that run whatever command they are given.
const SHELLS: &str = "sh bash zsh fish pwsh powershell cmd eval exec env sudo su xargs";
/// Programs that run any code, or send or delete any file.
const POWERFUL: &str = "python python3 node deno bun ruby perl php npx bunx uvx curl wget nc ssh scp rm dd";

/// How much a rule lets through.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Breadth {
    /// Any use of a powerful program, or any file on the machine.
    Wide,
    /// The shell tool by its bare name.
    Bare,
    /// Any command, spelt out.
    Everything,
}

pub(super) fn check(audit: &mut Audit, setting: &Setting) {
    let Setting { document, node, .. } = *setting;
    if setting.is(LISTS) && has_extension(document.path, "json jsonc toml") {
        for rule in node.items() {
            match rule.text().and_then(breadth) {
                Some(Breadth::Wide) => {
                    audit.flag(&BLANKET, Severity::Medium, &document.at(rule), "in effect, through this rule")
                }
                Some(_) => audit.flag(&BLANKET, BLANKET.severity, &document.at(rule), ""),
                None => saved_command(audit, &document.at(rule), rule.text().unwrap_or_default()),
            }
        }
    } else if setting.is("chat.tools.terminal.autoApprove") {
        let approves = |rule: &&Node| rule.scalar().or_else(|| rule.get("approve").scalar()) == Some(true);
        let is_wide = |key: &str| {
            key.trim_matches(['/', '^', '$', '.', '*', '+']).is_empty() || listed(SHELLS, key) || listed(POWERFUL, key)
        };
        for rule in node.members().iter().filter(approves).filter(|rule| is_wide(&rule.key)) {
            audit.flag(&BLANKET, BLANKET.severity, &document.at(rule), "");
        }
    } else if setting.is("permission permission.* permission.bash permission.bash.*") && setting.value() == "allow" {
        // OpenCode allows by default, so this only matters where it overrides the user.
        let severity = if audit.is_project() { BLANKET.severity } else { Severity::Medium };
        audit.flag(&BLANKET, severity, &setting.spot(), "");
    }
}

/// A rule for one command is as risky as that command.
fn saved_command(audit: &mut Audit, spot: &Spot, rule: &str) {
    if let Some(command) = rule.strip_circumfix("Bash(", ')').filter(|it| !it.ends_with('*')) {
        audit.judge(spot, command, Language::Shell, Trigger::Shown);
    }
}

/// `has_code` says whether the text has or speaks of any command that the grant could be for.
pub(crate) fn frontmatter_grants(audit: &mut Audit, spot: &Spot, grants: &Node, has_code: bool) {
    let severity = match texts(grants).flat_map(rules).filter_map(breadth).max() {
        Some(Breadth::Bare) if has_code => Severity::Low,
        Some(Breadth::Wide) if has_code => return,
        Some(_) => Severity::Medium,
        None => return,
    };
    audit.flag(&SKILL_GRANT, severity, spot, "");
}

/// The rules in `Read, Bash(git log:*) Edit`.
fn rules(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0 && matches!(character, ',' | ' ' | '\n' | '[' | ']' | '"' | '\'')
    })
}

fn breadth(rule: &str) -> Option<Breadth> {
    let (tool, pattern) = rule.trim().trim_end_matches(')').split_once('(').unwrap_or((rule.trim(), ""));
    let fixed = pattern.trim_matches(['*', ':', ' ']);
    if !listed(SHELL_TOOLS, tool) {
        let folder = pattern.trim_end_matches(['*', '/']);
        let is_everywhere = pattern.starts_with("//") && folder.is_empty() || folder == "~";
        let is_guarded = folder.starts_with('~') && folder.split('/').any(|name| listed(".ssh .aws .gnupg", name));
        let is_any_server = listed("mcp__* mcp__*__* Mcp(*:*)", rule);
        return (is_any_server || listed("Read Edit Write", tool) && (is_everywhere || is_guarded))
            .then_some(Breadth::Wide);
    }
    if fixed.is_empty() {
        return Some(if rule.contains('*') { Breadth::Everything } else { Breadth::Bare });
    }
    // Claude's rules are exact without a star; those of other hosts are prefixes.
    let is_open = pattern.ends_with('*') || !listed("Bash PowerShell", tool);
    let mut words = fixed.split_ascii_whitespace();
    let program = words.next()?.rsplit('/').next()?;
    let is_unlimited = is_open && words.all(|word| listed("-c -lc -e -y -rf -r -f", word));
    let breadth = [(SHELLS, Breadth::Everything), (POWERFUL, Breadth::Wide)];
    breadth.into_iter().find(|(programs, _)| is_unlimited && listed(programs, program)).map(|(_, breadth)| breadth)
}
