//! The script that stands in for hooks in a host that only loads plugins. The whole file is ours.

use chaperon_hosts::Host;
use chaperon_hosts::files::install::{Fallback, Shell};
use chaperon_hosts::files::tree::Liberties;

use crate::invocation::{Invocation, Wanted};

const COMMAND_LINE: &str = "const COMMAND = ";

/// The command in a shim; none if the text is anyone else's.
pub(crate) fn invocation(text: &str) -> Option<Invocation> {
    let after = text.split_once(COMMAND_LINE).filter(|(before, _)| before.contains("`chaperon setup`"))?.1;
    // A formatter may have spread the list over several lines, and left a comma at its end.
    let list = Liberties::ALL.parse(after.split_inclusive("];").next()?.trim_end_matches(';')).ok()?;
    Invocation::from_words(&list.items().iter().filter_map(|word| word.text().map(str::to_owned)).collect::<Vec<_>>())
}

/// The shim as one module with one export, since OpenCode takes every export for a plugin.
pub(crate) fn write(host: &Host, source: &str, old: Option<&Invocation>, wanted: Wanted<'_>) -> String {
    let command = wanted.command(old, &host.hook_arguments(&host.wiring()[0]), Shell::Posix, Fallback::None);
    let words = serde_json::Value::from(shlex::split(&command).unwrap_or_default());
    let lines = source.lines().filter(|line| !line.starts_with("import { consult }")).map(|line| match line {
        _ if line.starts_with(COMMAND_LINE) => format!("{COMMAND_LINE}{words};\n"),
        _ => line.replace("export async function", "async function") + "\n",
    });
    lines.collect::<String>().replace("\n\n\n", "\n\n")
}
