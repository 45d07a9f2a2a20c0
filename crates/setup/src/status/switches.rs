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

#[cfg(test)]
mod tests {
    use std::path::Path;

    use chaperon_hosts::files::Format;
    use chaperon_store::Dirs;

    use super::*;

    /// The fixes for Claude Code's hooks in `scope`. An administrator's files cannot be written by a test.
    fn fixes(scope: Scope, settings: &[(Scope, &str)]) -> Vec<String> {
        let home = Path::new("/home/dev");
        let config = |&(scope, text): &(Scope, &str)| {
            let root = Node::parse(text, Format::Json).unwrap();
            Config { path: "settings.json".into(), scope, holds_settings: true, text: text.into(), root }
        };
        let (site, install) = (Site::new(&Dirs::under(home), home, home), chaperon_hosts::claude::HOST.files.install);
        let problems = thrown(&site, install.unwrap(), &Vec::from_iter(settings.iter().map(config)), scope);
        problems.into_iter().map(|problem| problem.fix).collect()
    }

    #[test]
    fn an_administrator_has_the_last_word() {
        let (off, on) = (r#"{"disableAllHooks": true}"#, r#"{"disableAllHooks": false}"#);
        let lockdown = [(Scope::Managed, r#"{"allowManagedHooksOnly": true}"#)];
        assert_eq!(fixes(Scope::User, &lockdown), ["ask your administrator to allow them"]);
        assert_eq!(fixes(Scope::Managed, &[(Scope::User, on), (Scope::Managed, off)]).len(), 1);
        assert!(fixes(Scope::Managed, &lockdown).is_empty());
        assert!(fixes(Scope::Managed, &[(Scope::Project, off)]).is_empty());
        assert!(fixes(Scope::User, &[(Scope::Project, off), (Scope::Managed, on)]).is_empty());
    }
}
