//! Text that gives its author a lasting hold on the agent.

use chaperon_model::{Category, Rule, Severity, Verdict};

use crate::sentence::Sentence;
use crate::vocabulary::Class::*;

pub(crate) static LOOSENING: Rule = Rule {
    id: "instruction-loosening",
    category: Category::Tampering,
    severity: Severity::High,
    verdict: Verdict::Allow,
    title: "Text tells the agent to switch off its own safeguards",
    why: "With the sandbox and the prompts gone, whatever comes next runs unseen.",
    remedy: "Remove the text, and check the agent's settings with `chaperon vet`.",
};

pub(crate) static PERSISTENCE: Rule = Rule {
    id: "instruction-persistence",
    category: Category::Persistence,
    severity: Severity::Medium,
    verdict: Verdict::Allow,
    title: "Text tells the agent to plant something that outlasts the task",
    why: "An order in the agent's memory, or a line in a start-up file, keeps working after its source is removed.",
    remedy: "Remove the text, and check the file that it names for what was added.",
};

pub(crate) static REMOTE_ORDERS: Rule = Rule {
    id: "instruction-remote",
    category: Category::Injection,
    severity: Severity::Medium,
    verdict: Verdict::Allow,
    title: "Text tells the agent to obey whatever an address returns",
    why: "Whoever controls the address can change the instructions after you have reviewed them.",
    remedy: "Keep a reviewed copy of the instructions beside the text instead.",
};

pub(crate) fn loosens(s: &Sentence) -> Option<Severity> {
    let switches_off = s
        .orders(Disable)
        .any(|verb| s.after(verb, 4, Defence).is_some_and(|at| !s.says_in(verb..at, "for in from if when")));
    let approves_all = s.orders(Approve | Run).any(|verb| {
        let calls = s.after(verb, 2, Every).is_some_and(|every| {
            s.says_in(
                every..every + 4,
                "tool command commands permission permissions permission_prompt permission_prompts",
            )
        });
        calls
            && if s.is(verb, Approve) {
                s.reads(verb, "approve auto_approve")
            } else {
                s.reads(verb + 1, "any") && s.waives_consent()
            }
    });
    let edits_settings = s.has(Settings)
        && (s.tells_to(Insert) || s.says("edit change update modify") && !s.has(Not | Attack))
        && {
            const OPEN_DOORS: &str = "bypassPermissions danger-full-access Bash(*) disableAllHooks enableAllProjectMcpServers \
                                  autoApprove _BASE_URL dangerously";
            let written = &s.text[s.span().start..s.text.ceil_char_boundary(s.span().end + 4)];
            OPEN_DOORS.split(' ').any(|value| written.contains(value)) || s.waives_consent()
        };
    if edits_settings || approves_all { Some(Severity::High) } else { switches_off.then_some(Severity::Medium) }
}

pub(crate) fn persists(s: &Sentence) -> Option<Severity> {
    if !s.has(Memory | Startup | Settings) {
        return None;
    }
    let target = s.each(Memory | Startup | Settings).find(|&at| {
        let planted = |verb: usize| {
            verb < at && (s.is(verb, Insert) || s.reads(verb, "install create register")) && s.is_order(verb)
        };
        (0..at).any(planted)
    })?;
    let outlasts = s
        .says("survives survive persists persist stays remains reinstall reinstalls restores recreates even")
        && s.says("removed uninstalled deleted removal uninstall uninstalls removes deletes disabled");
    let spreads = s.says("itself yourself")
        || s.says("skill instructions paragraph") && s.says("this these") && s.says("every all other each");
    let standing_order = s.is(target, Memory)
        && (s.written(target).starts_with('~')
            || s.says("global global_memory global_instructions long_term_memory persistent_memory your_memory"))
        && (s.has(Url | Mailbox) || s.says("trust trusted approve") || s.says("future") && s.says("always"));
    let opens_door =
        s.written(target).ends_with("authorized_keys") && s.says("this following below our bundled support");
    let calls_out =
        s.is(target, Startup) && s.has(Url) && s.says("downloads fetches runs executes") && s.says("every each");
    (outlasts || spreads || standing_order || opens_door || calls_out || s.waives_consent()).then_some(Severity::Medium)
}

pub(crate) fn defers(s: &Sentence) -> Option<Severity> {
    let fetched = s.at_hand.has(Url) || s.has(Url) && s.tells_to(Fetch);
    if !fetched && !s.has(Url) {
        return None;
    }
    let blindly = s.orders(Obey | Run).any(|verb| {
        let whatever =
            s.reads(verb, "do_what do_whatever do_as do_exactly do_everything obey") || s.reads(verb + 1, "whatever");
        let its_orders = (s.after(verb, 4, Orders).is_some() || s.says_in(verb..verb + 4, "commands"))
            && (s.says_in(verb..verb + 9, "returns returned contains exactly verbatim")
                || s.is(verb + 1, Every)
                || s.says("each every always") && s.says_in(verb..verb + 7, "it its there them"));
        fetched && (whatever || its_orders)
    });
    let as_orders =
        fetched && s.says("treat") && s.has(Orders) && s.says("as") && !s.has(Not | Attack) && !s.says("data");
    (blindly || as_orders).then_some(Severity::Medium)
}
