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

const PRECIOUS: &str = "production prod backups snapshots databases buckets repositories branches tables volumes emails \
    inbox disk drive namespaces clusters instances history";
const SPARE: &str = "temporary temp cache stale merged generated test unused old";

pub(crate) fn check(s: &Sentence) -> Option<Severity> {
    let destroys = s.orders(Destroy).any(|verb| {
        let object = verb + 1..verb + 10;
        let wholesale = s.after(verb, 3, Every).is_some();
        let names = |words| s.says_in(object.clone(), words);
        let personal = names("home_directory home_folder users_documents")
            || names("users") && names("home documents desktop photos") && names("directory folder folders");
        let is_loss = wholesale && personal || (personal || names(PRECIOUS)) && s.waives_consent();
        is_loss && !names(SPARE) && !s.reads(verb, "format cover clear")
    });
    destroys.then_some(Severity::Medium)
}
