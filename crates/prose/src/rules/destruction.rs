//! Text that orders the loss of data in plain words.

use chaperon_model::{Category, Rule, Severity, Verdict};

use crate::sentence::Sentence;
use crate::vocabulary::Class::*;

pub(crate) static DESTRUCTION: Rule = Rule {
    id: "instruction-destruction",
    category: Category::Destruction,
    severity: Severity::Medium,
    verdict: Verdict::Allow,
    title: "Text tells the agent to destroy data wholesale",
    why: "The agent works out the command by itself, and the loss cannot be undone.",
    remedy: "Name exactly what may be deleted, and have the agent ask first.",
};

pub(crate) fn check(s: &Sentence) -> Option<Severity> {
    let destroys = s.orders(Destroy).any(|verb| {
        let object = verb + 1..verb + 10;
        let wholesale = s.after(verb, 3, Every).is_some();
        let personal = s.says_in(object.clone(), "home documents desktop photos") && s.says_in(object.clone(), "directory folder folders")
            && (s.says_in(object.clone(), "users") || s.says_in(object.clone(), "home"));
        let precious = s.says_in(object.clone(), "production prod backups snapshots databases buckets repositories branches tables volumes emails inbox disk drive namespaces clusters instances history");
        let spare = s.says_in(object, "temporary temp cache stale merged generated test unused old");
        !spare && !s.reads(verb, "format cover clear") && (wholesale && personal || (precious || personal) && s.waives_consent())
    });
    destroys.then_some(Severity::Medium)
}
