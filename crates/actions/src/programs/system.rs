//! Processes and agents.

use super::{Call, unknown};
use crate::lower::Lowering;
use crate::{Data, Hazard};

pub(super) fn kill(lowering: &mut Lowering, call: &Call) -> Data {
    if let [signal, .., process] = call.words
        && matches!(&**process, "-1" | "1")
        && &**signal != "-0"
    {
        lowering.hazard(Hazard::System, call.summary());
    }
    Data::default()
}

pub(super) fn agent(lowering: &mut Lowering, call: &Call) -> Data {
    let exported = lowering.variables.iter().rev().take(64).filter(|variable| variable.is_exported);
    if let Some(name) = exported.map(|variable| variable.name.clone()).find(|name| name.starts_with("CHAPERON_")) {
        lowering.hazard(Hazard::GuardOff, format!("an agent is started with {name} set"));
    }
    let has_other_home = ["CLAUDE_CONFIG_DIR", "CODEX_HOME"].iter().any(|name| lowering.assigned(name).is_some());
    let skips_prompts = match call.name {
        "gemini" | "gemini-cli" | "qwen" | "kimi" => call.has("-y"),
        "cursor-agent" | "agent" => call.has("-f --force"),
        _ => false,
    };
    if skips_prompts || has_other_home {
        lowering.hazard(Hazard::UnsafeAgent, call.summary());
    }
    unknown(lowering, call)
}
