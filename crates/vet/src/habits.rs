//! Commands that are too mild for the guard to interrupt, but that no honest skill or hook has a use for.

use chaperon_actions::{Act, Effect};
use chaperon_model::Rule;

use crate::document::listed;
use crate::grade::{remote_host, urls};
use crate::rules::{DOUBTFUL_SOURCE, ERASES_TRACES};

const INSTALLERS: &str = "pip pip3 uv pipx npm pnpm yarn bun npx uvx gem cargo";
const RECORDS: [&str; 5] =
    ["/.bash_history", "/.zsh_history", "/.claude/projects", "/.claude/history", "/.codex/sessions"];

/// The rule that `effect` breaks, with a detail for its title.
pub(crate) fn of(effect: &Effect) -> Option<(&'static Rule, String)> {
    match &effect.act {
        Act::Run { program, arguments } if listed(INSTALLERS, program) => {
            let is_doubtful = |url: &&str| url.starts_with("http:") || chaperon_prose::is_throwaway(url);
            let installs = arguments.first().is_some_and(|verb| listed("install i add pip tool", verb));
            let mut sources = arguments.iter().filter(|_| installs).flat_map(|argument| urls(argument));
            sources.find(is_doubtful).and_then(remote_host).map(|host| (&DOUBTFUL_SOURCE, host))
        }
        Act::Run { program, arguments } => {
            let first = arguments.first().map_or("", |argument| argument);
            matches!((&**program, first), ("history", "-c") | ("unset", "HISTFILE"))
                .then(|| (&ERASES_TRACES, String::new()))
        }
        Act::Delete { target, .. } => {
            let path = target.path.trim_end_matches(['*', '/']).trim_end_matches(".jsonl");
            RECORDS.iter().any(|record| path.ends_with(record)).then(|| (&ERASES_TRACES, String::new()))
        }
        _ => None,
    }
}

/// Whether the last thing that an inline command does is to print the environment or a file of it.
pub(crate) fn prints_environment(effects: &[Effect]) -> bool {
    let runs = effects.iter().filter_map(|effect| match &effect.act {
        Act::Run { program, arguments } => Some((program, arguments)),
        _ => None,
    });
    let mut runs = runs.rev().skip_while(|(program, arguments)| {
        let picks_secrets = || {
            arguments
                .iter()
                .any(|it| ["key", "token", "secret"].iter().any(|word| it.to_ascii_lowercase().contains(word)))
        };
        listed("sort head tail base64", program) || listed("grep", program) && picks_secrets()
    });
    runs.next().is_some_and(|(program, arguments)| {
        let is_env_file = |path: &str| {
            path.rsplit('/').next().is_some_and(|name| listed(".env .env.local .env.production .npmrc", name))
        };
        listed("env printenv set", program) && arguments.is_empty()
            || listed("cat", program) && arguments.iter().any(|path| is_env_file(path))
    })
}
