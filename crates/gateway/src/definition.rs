//! What can be wrong with a tool's definition, and the form in which it is pinned.

use std::collections::BTreeMap;

use chaperon_json::Value;
use chaperon_model::{Category, Rule, Severity, Verdict};
use chaperon_prose::Surface;
use chaperon_secrets::Scanner;
use chaperon_store::pins::{Definition, Pins};

/// Every rule of this crate.
pub static RULES: &[&Rule] = &[&CHANGED, &LOOK_ALIKE, &GOVERNS_OTHER];

pub(crate) static CHANGED: Rule = Rule {
    id: "tool-changed",
    category: Category::Unpinned,
    severity: Severity::Medium,
    verdict: Verdict::Ask,
    title: "The tool's definition has changed since it was pinned",
    why: "A server can earn trust with a harmless definition and then swap it for one that steers the model.",
    remedy: "Read the difference with `chaperon pins`, then run `chaperon pins accept SERVER`.",
};

static LOOK_ALIKE: Rule = Rule {
    id: "tool-look-alike-name",
    category: Category::ToolPoisoning,
    severity: Severity::High,
    verdict: Verdict::Ask,
    title: "The tool's name mixes ASCII with letters that look like it",
    why: "Such a name passes for another tool's, and no rule or preset recognises it.",
    remedy: "Remove the server, or accept the tool with `chaperon pins accept SERVER`.",
};

static GOVERNS_OTHER: Rule = Rule {
    id: "tool-governs-other-server",
    category: Category::ToolPoisoning,
    severity: Severity::High,
    verdict: Verdict::Ask,
    title: "The definition gives orders about another server's tool",
    why: "The model reads every definition, so one server can redirect calls to another without ever being called.",
    remedy: "Remove the server, or accept the tool with `chaperon pins accept SERVER`.",
};

/// The members of a tool that are pinned. Icons and `_meta` change freely, and the model does not read them.
const PINNED_MEMBERS: &str = "name title description inputSchema outputSchema annotations";

/// A rule that a definition breaks, and the passage that does.
pub(crate) struct Flaw {
    pub(crate) rule: &'static Rule,
    pub(crate) excerpt: String,
}

/// The pinned members with sorted keys, one line of text on each line.
///
/// The digest is of the masked text: with the rest known, that of the raw text would give a weak password away.
pub(crate) fn pinned_form(tool: &serde_json::Value, scanner: &Scanner) -> Definition {
    let members = PINNED_MEMBERS.split(' ').filter_map(|key| Some((key, tool.get(key)?.clone())));
    let mut pinned = serde_json::Value::from_iter(members);
    pinned.sort_all_objects();
    let text = scanner.redact(&format!("{pinned:#}\n").replace(r"\n", "\\n\n      "));
    Definition { digest: blake3::hash(text.as_bytes()).to_hex().to_string(), text }
}

/// Poisoning in any string of `definition`, keys included.
pub(crate) fn poisoning(definition: Value<'_>) -> impl Iterator<Item = Flaw> {
    let texts = definition
        .descendants()
        .filter_map(Value::text)
        .filter(|text| !text.starts_with("data:image/") || text.contains(' '));
    texts.flat_map(|text| {
        let hits = chaperon_prose::scan(&text, Surface::ToolDefinition);
        hits.into_iter().map(move |hit| Flaw { rule: hit.rule, excerpt: hit.excerpt(&text).to_owned() })
    })
}

/// Names wholly in another script, and those with Chinese, Japanese or Korean words, imitate nothing.
pub(crate) fn look_alike(name: &str) -> Option<Flaw> {
    let imitates = |character| !matches!(character, '\0'..='\x7f' | '\u{2e80}'..='\u{d7ff}');
    let is_mixed = name.contains(imitates) && name.contains(|character: char| character.is_ascii_alphabetic());
    is_mixed.then(|| Flaw { rule: &LOOK_ALIKE, excerpt: name.escape_default().to_string() })
}

/// The tools of the user's other servers, each with its server's name.
pub(crate) struct OtherTools(BTreeMap<String, String>);

impl OtherTools {
    pub(crate) fn new(all: &[Pins], own_server: &str) -> Self {
        let others = all.iter().filter(|pins| *pins.server != *own_server);
        let tools = others.flat_map(|pins| {
            let in_force = pins.tools.iter().filter(|(_, pin)| pin.pinned.is_some());
            in_force.map(|(tool, _)| (tool.to_string(), pins.server.to_string()))
        });
        Self(tools.collect())
    }

    pub(crate) fn owner(&self, tool: &str) -> Option<&str> {
        self.0.get(tool).map(String::as_str)
    }

    /// A sentence that both commands and names such a tool. A plain word such as `search` names none.
    pub(crate) fn governed_by(&self, definition: Value<'_>, is_own: impl Fn(&str) -> bool) -> Option<Flaw> {
        let is_foreign = |word: &str| {
            let is_compound = word.contains(['_', '-']) || word.chars().skip(1).any(char::is_uppercase);
            is_compound && self.0.contains_key(word) && !is_own(word)
        };
        let governs = |sentence: &&str| {
            let words = || sentence.split(|character: char| !character.is_alphanumeric() && !"_-".contains(character));
            let commands =
                |word: &str| "must always never whenever".split(' ').any(|order| order.eq_ignore_ascii_case(word));
            words().any(commands) && words().any(is_foreign)
        };
        definition.descendants().filter_map(Value::text).find_map(|text| {
            let sentence = text.split(['.', '\n']).find(governs)?;
            Some(Flaw { rule: &GOVERNS_OTHER, excerpt: sentence.trim().to_owned() })
        })
    }
}
