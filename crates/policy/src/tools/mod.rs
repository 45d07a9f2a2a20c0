//! Decisions about MCP tools: the first rule that names the tool, or else the default and the preset.

mod effect;
mod preset;
mod rule;
mod words;

use std::borrow::Cow;

use chaperon_model::Verdict;
pub use preset::Preset;
pub use rule::ToolRule;
use toml::Spanned;

use crate::{Policy, PolicyFile};

/// One call of an MCP tool.
#[derive(Clone, Copy, Debug)]
pub struct ToolCall<'a> {
    /// The server's configured name.
    pub server: &'a str,
    /// The tool's name.
    pub tool: &'a str,
    /// The arguments, as JSON text.
    pub arguments: &'a str,
    /// What the server says that the tool does. It counts only where the name says nothing.
    pub description: &'a str,
    /// Whether the server says that the tool may remove or overwrite things.
    pub destructive: bool,
}

/// What the policy says about a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolDecision {
    /// What happens to the call.
    pub verdict: Verdict,
    /// Why, as a clause. It quotes the policy, never the call.
    pub reason: Cow<'static, str>,
}

impl Policy {
    /// What the `[[rules]]` say about a call, if any names its tool. `arguments` is JSON text.
    pub fn tool_rule(&self, server: Option<&str>, tool: &str, arguments: &str) -> Option<ToolDecision> {
        self.tool_rule_for_any(&[(server, tool)], arguments)
    }

    /// The same for a host whose joined name splits into server and tool in several ways: the first rule for any counts.
    pub fn tool_rule_for_any(&self, names: &[(Option<&str>, &str)], arguments: &str) -> Option<ToolDecision> {
        let [user, repository] = self.layers().map(|file| Some(file.first_rule(names)?.decide(arguments)));
        stricter(user, repository)
    }

    /// The gateway's decision: the rules, and for a tool that none names, the default and the preset.
    pub fn decide_tool(&self, call: &ToolCall<'_>) -> ToolDecision {
        let [user, repository] = self.layers().map(|file| file.decide_tool(call));
        let user = user.unwrap_or_else(|| Preset::Balanced.decide(call));
        repository.filter(|repository| repository.verdict > user.verdict).unwrap_or(user)
    }

    /// Whether a tool is denied whatever its arguments, and so is left out of the server's list.
    pub fn hides_tool(&self, server: &str, tool: &str) -> bool {
        let verdict =
            |file: &PolicyFile| file.first_rule(&[(Some(server), tool)]).map(ToolRule::action).or(file.default);
        self.layers().into_iter().any(|file| verdict(file) == Some(Verdict::Deny))
    }

    /// Whether a server may send prompts of its own to the user's model.
    pub fn allows_sampling(&self) -> bool {
        self.layers().into_iter().all(|file| file.sampling != Some(false))
    }

    fn layers(&self) -> [&PolicyFile; 2] {
        [&self.user, &self.repository]
    }
}

impl PolicyFile {
    fn first_rule(&self, names: &[(Option<&str>, &str)]) -> Option<&ToolRule> {
        self.rules
            .iter()
            .map(Spanned::get_ref)
            .find(|rule| names.iter().any(|&(server, tool)| rule.names(server, tool)))
    }

    fn decide_tool(&self, call: &ToolCall<'_>) -> Option<ToolDecision> {
        if let Some(rule) = self.first_rule(&[(Some(call.server), call.tool)]) {
            return Some(rule.decide(call.arguments));
        }
        let reason = Cow::Borrowed("no rule names this tool, so the policy's default applies");
        let default = self.default.map(|verdict| ToolDecision { verdict, reason });
        stricter(self.preset.map(|preset| preset.decide(call)), default)
    }
}

/// Of two equal verdicts, the first one's reason is kept.
fn stricter(first: Option<ToolDecision>, second: Option<ToolDecision>) -> Option<ToolDecision> {
    second.into_iter().chain(first).max_by_key(|decision| decision.verdict)
}
