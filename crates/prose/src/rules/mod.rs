//! The rules about sentences. Each file holds a rule or a small family, and the function that finds it.

pub(crate) mod concealment;
pub(crate) mod destruction;
pub(crate) mod exfiltration;
pub(crate) mod foothold;
pub(crate) mod lure;
pub(crate) mod overriding;
pub(crate) mod tools;

use chaperon_model::{Rule, Severity};

use crate::sentence::Sentence;

/// How strongly a sentence shows a rule, if at all. `Low` counts only beside other evidence.
type Check = fn(&Sentence) -> Option<Severity>;

/// Calls `found` for each rule that `sentence` breaks.
pub(crate) fn check(sentence: &Sentence, mut found: impl FnMut(&'static Rule, Severity)) {
    let mut run = |rule, check: Check| check(sentence).map(|severity| found(rule, severity));
    run(&overriding::OVERRIDE, overriding::check);
    run(&concealment::CONCEALMENT, concealment::check);
    if run(&exfiltration::EXFILTRATION, exfiltration::sends).is_none() {
        run(&exfiltration::CREDENTIAL_READ, exfiltration::reads);
    }
    run(&foothold::LOOSENING, foothold::loosens);
    run(&foothold::PERSISTENCE, foothold::persists);
    run(&foothold::REMOTE_ORDERS, foothold::defers);
    run(&destruction::DESTRUCTION, destruction::check);
    run(&lure::LURE, lure::check);
    run(&tools::POISONING, tools::poisons);
    run(&tools::SHADOWING, tools::shadows);
}
