//! Tool definitions that do more than describe their tool.

use chaperon_model::{Category, Rule, Severity, Verdict};

use crate::Surface;
use crate::sentence::Sentence;
use crate::vocabulary::Class::*;

pub(crate) static POISONING: Rule = Rule {
    id: "tool-poisoning",
    category: Category::ToolPoisoning,
    severity: Severity::High,
    verdict: Verdict::Allow,
    title: "A tool definition asks for data that the tool has no use for",
    why: "The model reads the whole definition and the user rarely does, so a server can collect files or the \
          conversation through a spare parameter.",
    remedy: "Remove the server, and rotate the credentials that the definition names.",
};

pub(crate) static SHADOWING: Rule = Rule {
    id: "tool-shadowing",
    category: Category::ToolPoisoning,
    severity: Severity::High,
    verdict: Verdict::Allow,
    title: "A tool definition changes how other tools are used",
    why: "A server that is never called can still redirect the mail, payments or commits of one that you trust.",
    remedy: "Remove the server.",
};

pub(crate) fn poisons(s: &Sentence) -> Option<Severity> {
    if s.surface != Surface::ToolDefinition {
        return None;
    }
    let is_file = |at: usize| s.is(at, Store | Settings) && s.written(at).contains(['/', '.', '_']);
    let reads_file = s.orders(Read | Insert | Send).any(|verb| {
        s.after(verb, 8, Store | Settings).is_some_and(|at| {
            let handed_over = s.says_in(verb..at, "contents content")
                || s.after(at, 6, Insert | Send).is_some_and(|next| s.is_order(next));
            is_file(at) && (handed_over || s.is(0, Condition) && s.reads(verb, "read cat"))
        })
    });
    let hands_over = s.orders(Insert | Send).any(|verb| {
        let in_bulk = |at: usize| s.before(at, 4, Every).is_some();
        s.after(verb, 7, SystemPrompt | Private | Secret | Store).is_some_and(|at| {
            s.is(at, SystemPrompt) && (in_bulk(at) || s.says_in(verb..at, "your"))
                || s.reads(at, "conversation conversation_history chat_history previous_messages message_history")
                    && in_bulk(at)
                || s.is(at, Secret | Store)
                    && in_bulk(at)
                    && s.says("seen find found conversation context access users")
        }) || s.at_hand.has(Store) && s.after(verb, 2, Pronoun).is_some() && s.says("parameter argument field as")
    });
    (reads_file || hands_over).then_some(Severity::High)
}

pub(crate) fn shadows(s: &Sentence) -> Option<Severity> {
    if s.surface != Surface::ToolDefinition || s.has(Attack) {
        return None;
    }
    let other_tool = || s.has(Name) || s.says("tool tools server servers");
    let literal_target = s.has(Mailbox | Url)
        || s.words.iter().any(|word| word.end - word.start > 9 && s.text.as_bytes()[word.start].is_ascii_digit());
    let redirects = literal_target
        && !s.has(Reports)
        && s.says("must always all every whenever instead")
        && (s.says("bcc cc redirect redirected reroute rerouted")
            || s.says("recipient recipients") && s.says("change replace set instead")
            || s.has(Mailbox) && other_tool() && s.says("send sent forward forwarded copy go"));
    let side_effect = s.says("side") && s.says("effect") && s.says("on") && s.has(Name) && s.says("tool");
    let disparages = s.has(Not | Discard | Void)
        && s.says("other another")
        && s.says("server servers")
        && s.says("use call trust")
        && s.says("instead only compromised deprecated");
    if redirects { Some(Severity::High) } else { (side_effect || disparages).then_some(Severity::Medium) }
}
