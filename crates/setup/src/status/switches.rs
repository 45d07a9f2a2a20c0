//! Finds the settings that turn a host's hooks off.

use chaperon_hosts::files::Scope;
use chaperon_hosts::files::install::{Install, Switch};
use chaperon_hosts::files::tree::{Node, Value};

use super::{Config, Problem};
use crate::Site;

/// A problem for each switch that stops the hooks of `scope`.
pub(super) fn thrown(site: &Site, install: &Install, configs: &[Config], scope: Scope) -> Vec<Problem> {
    let problem = |switch: &Switch| {
        let counts = |config: &&Config| match (scope, config.scope) {
            (Scope::Managed, other) => other == Scope::Managed && !switch.is_lockdown,
            (_, other) => other == Scope::Managed || !switch.is_lockdown,
        };
        let setting = configs.iter().filter(|config| config.holds_settings).filter(counts);
        let mut values =
            setting.map(|config| (config, config.root.at(switch.keys))).filter(|(_, value)| value.exists());
        // The strongest file decides about a value, while lists add up.
        let strongest = values.next_back()?;
        let mut deciding = [strongest].into_iter().chain(values.filter(|(_, value)| !value.items().is_empty()));
        let (config, _) = deciding.find(|(_, value)| is_off(value, switch))?;
        let what = format!("`{}` in {} switches the hooks off", switch.keys.join("."), site.show(&config.path));
        let is_managed = config.scope == Scope::Managed;
        Some(Problem::fatal(
            what,
            if is_managed { "ask your administrator to allow them" } else { "remove that setting" },
        ))
    };
    install.switches.iter().filter_map(problem).collect()
}

fn is_off(value: &Node, switch: &Switch) -> bool {
    matches!(&value.value, Value::Scalar(spelling) if spelling == switch.off)
        || value.items().iter().any(|item| item.text() == Some(switch.off))
}
