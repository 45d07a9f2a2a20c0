//! The engine, through its public interface. Commands here are only ever text.

mod cases;
mod limits;
mod live;
mod manners;

use std::path::Path;

use chaperon_actions::{Context, Engine, Judgement, Memory};
use chaperon_model::Action;
use chaperon_policy::Policy;
use chaperon_secrets::Scanner;

fn context() -> Context {
    let project = Path::new("/home/dev/project");
    Context::offline(Path::new("/home/dev"), project, project)
}

/// Judges each action of one session in turn, and returns the judgement of the last.
fn judge_under(policy: &Policy, context: &Context, actions: &[Action]) -> Judgement {
    let (scanner, mut memory) = (Scanner::built_in(), Memory::default());
    let engine = Engine::new(policy, &scanner);
    actions.iter().map(|action| engine.judge(action, context, &mut memory)).reduce(|_, last| last).unwrap()
}

fn secret(rule: &str) -> String {
    chaperon_secrets::samples::generate(rule, &mut fastrand::Rng::with_seed(1))
}
