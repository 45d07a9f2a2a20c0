//! Sets the guard's mode in the user's policy, where changing it leaves trusted hooks as they are.

use std::path::Path;

use chaperon_hosts::{HOSTS, Host};
use chaperon_policy::{Mode, Policy, PolicyFile, Preset, template};
use chaperon_store::Result;
use toml_edit::{DocumentMut, Item, Value};

use crate::change::refusal;
use crate::{Change, Site};

/// Sets `mode` in the policy at `path`: for `hosts`, or without any for every host.
pub fn mode_change(site: &Site, path: &Path, mode: Mode, hosts: &[&Host]) -> Result<Change> {
    let mut change = Change::start(site, path)?;
    let policy =
        Policy { user: PolicyFile::parse(change.text().to_owned()).map_err(refusal(path))?, ..Policy::default() };
    if (if hosts.is_empty() { HOSTS } else { hosts }).iter().all(|host| policy.mode(host.id) == mode) {
        return Ok(change);
    }
    let text = change.before.clone().unwrap_or_else(|| template(Preset::Balanced));
    let mut document: DocumentMut = text.parse().map_err(refusal(path))?;
    let guard = document.entry("guard").or_insert_with(toml_edit::table);
    if hosts.is_empty() {
        set(&mut guard["mode"], mode);
        let exceptions = guard.as_table_like_mut().and_then(|guard| guard.get_mut("hosts")?.as_table_like_mut());
        exceptions.into_iter().flat_map(|hosts| hosts.iter_mut()).for_each(|(_, exception)| set(exception, mode));
    }
    for host in hosts {
        set(&mut guard["hosts"][host.id], mode);
    }

    // The editor writes neither a byte-order mark nor carriage returns.
    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    change.after = Some(format!("{mark}{}", document.to_string().replace("\r\n", "\n").replace('\n', newline)));
    Ok(change)
}

/// Keeps a comment after the old value.
fn set(item: &mut Item, mode: Mode) {
    let mut value = Value::from(mode.to_string());
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = value.into();
}
