//! Stand-ins for calls that the engine is about to export.
#![allow(dead_code)]
use chaperon_actions::{Context, Data, Effect, Engine, Judgement, Language};
pub(crate) fn examine(engine: &Engine, text: &str, language: Language, context: &Context) -> (Judgement, Vec<Effect>) {
    (engine.judge_source(text, language, context), engine.source_effects(text, language, context))
}
pub(crate) fn is_local_content(data: &Data) -> bool {
    data.contains('\0')
}
pub(crate) fn named(name: &str) -> Option<Language> {
    Language::run_by(name)
}
pub(crate) fn is_loopback(host: &str) -> bool {
    ["localhost", "127.0.0.1", "[::1]"].contains(&host)
}
