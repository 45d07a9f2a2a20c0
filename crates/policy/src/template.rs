//! The commented policy file that `policy init` writes.

use crate::Preset;

/// Settings that are only examples start with `## ` here, so that a test can switch them on.
const TEMPLATE: &str = include_str!("template.toml");

/// A commented policy file that changes nothing but the preset.
pub fn template(preset: Preset) -> String {
    TEMPLATE.replace("{preset}", preset.name()).replace("\n## ", "\n# ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mode, Policy, PolicyFile};

    #[test]
    fn every_example_is_valid_when_switched_on() {
        let user = PolicyFile::parse(TEMPLATE.replace("{preset}", "strict").replace("\n## ", "\n")).unwrap();
        assert_eq!(user.mistakes(), []);
        let policy = Policy { user, ..Policy::default() };
        assert_eq!((policy.mode("codex"), policy.mode("claude")), (Mode::Audit, Mode::Enforce));
        assert_eq!((policy.commands().count(), policy.secrets().count(), policy.allow().hosts.len()), (1, 1, 1));
    }
}
