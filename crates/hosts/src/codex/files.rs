//! Where Codex CLI keeps its configuration, and how hooks are added to it.

use std::path::Path;

use chaperon_store::files;
use serde_json::json;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::files::install::{Entries, Hook, HookTrust, Install, Layout, Plugin, Switch, Trust};
use crate::files::tree::{Liberties, Node};
use crate::files::{Base, Files, Place};

const ROOT: Base = Base::movable(".codex", "CODEX_HOME");

pub(crate) static FILES: Files = Files {
    places: &[
        (
            ROOT,
            &[
                Place::config("hooks.json").hooks(),
                Place::config("config.toml").hooks().settings().servers(&["mcp_servers"]),
                Place::instructions("AGENTS.md"),
                Place::instructions("AGENTS.override.md"),
                Place::instructions("prompts"),
                Place::skills("skills"),
                Place::plugins("plugins/cache"),
                Place::sign_in("auth.json"),
                Place::sign_in(".credentials.json"),
            ],
        ),
        (Base::HOME, &[Place::skills(".agents/skills")]),
        (
            Base::Project,
            &[
                Place::config(".codex/hooks.json").hooks(),
                Place::config(".codex/config.toml").hooks().settings().servers(&["mcp_servers"]),
                Place::instructions("AGENTS.md"),
                Place::instructions("AGENTS.override.md"),
                Place::skills(".codex/skills"),
                Place::skills(".agents/skills"),
            ],
        ),
        (
            Base::Managed(["/etc/codex", "/etc/codex", "C:/ProgramData/OpenAI/Codex"]),
            &[
                Place::config("config.toml").hooks().settings().servers(&["mcp_servers"]),
                Place::config("managed_config.toml").hooks().settings().servers(&["mcp_servers"]),
                Place::config("requirements.toml").hooks().settings(),
                Place::skills("skills"),
            ],
        ),
    ],
    install: Some(&INSTALL),
};

static INSTALL: Install = Install {
    program: "codex",
    folder: (ROOT, ""),
    lodgers: &[],
    user: (ROOT, "hooks.json"),
    project: Some(".codex/hooks.json"),
    layout: Layout::Entries(&Entries {
        fail_closed: Some(("onFailure", r#""block""#)),
        liberties: Liberties::NONE,
        only_keys: Some(&["hooks", "description"]),
        ..Entries::USUAL
    }),
    switches: &[
        Switch::new(&["features", "hooks"], "false"),
        Switch::new(&["features", "codex_hooks"], "false"),
        Switch::lockdown(&["allow_managed_hooks_only"]),
    ],
    trust: Some(Trust {
        file: (ROOT, "config.toml"),
        has_project,
        hooks: Some(HookTrust { has_hook, step: "start `codex`, type /hooks, and trust and enable Chaperon's hooks" }),
    }),
    plugin: Some(Plugin {
        listed_in: Some("plugins"),
        copy: Some((ROOT, "plugins/cache/*/chaperon/*")),
        hooks: "hooks/codex.json",
        disabled_by: None,
    }),
};

fn has_project(config: &Node, project: &Path) -> bool {
    let mut projects = config.get("projects").members().iter();
    projects.any(|listed| project == &listed.key && listed.get("trust_level").text() == Some("trusted"))
}

/// Codex records a hook by its position, with a hash of its settings in which defaults are filled in and keys sorted.
fn has_hook(config: &Node, hook: &Hook<'_>) -> bool {
    let words = hook.event.chars().flat_map(|letter| [letter.is_uppercase().then_some('_'), Some(letter)]);
    let event = words.flatten().skip(1).collect::<String>().to_lowercase();
    let timeout = hook.entry.get("timeout").scalar::<u64>().unwrap_or(600);
    let mut entry = json!({ "async": hook.entry.get("async").scalar() == Some(true), "timeout": timeout });
    for key in ["type", "command", "onFailure", "statusMessage"] {
        if let Some(text) = hook.entry.get(key).text() {
            entry[key] = text.into();
        }
    }
    let mut identity = json!({ "event_name": event, "hooks": [entry] });
    if let Some(matcher) = hook.matcher {
        identity["matcher"] = matcher.into();
    }
    identity.sort_all_objects();
    let hash = spell(Sha256::new_with_prefix(identity.to_string()));

    let (group, index) = hook.position;
    let state = config.at(&["hooks", "state", &format!("{}:{event}:{group}:{index}", hook.source)]);
    state.get("trusted_hash").text() == Some(&hash)
        && state.get("enabled").scalar() != Some(false)
        && hook.plugin.is_none_or(|folder| {
            folder_hash(folder).is_some_and(|hash| state.get("trusted_content_hash").text() == Some(&hash))
        })
}

/// Trust in a plugin's hook ends when any of its files changes.
fn folder_hash(folder: &Path) -> Option<String> {
    let length = |bytes: &[u8]| (bytes.len() as u64).to_le_bytes();
    let mut hasher = Sha256::new_with_prefix("codex-plugin-bundle-v1");
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.ok()?;
        let name = entry.path().strip_prefix(folder).ok()?.as_os_str().as_encoded_bytes();
        hasher.update([&length(name), name].concat());
        if entry.file_type().is_dir() {
            hasher.update("directory");
        } else {
            let bytes = files::read(entry.path(), files::CONFIG_LIMIT).ok()??;
            hasher.update([b"file", &length(&bytes)[..], &bytes].concat());
        }
    }
    Some(spell(hasher))
}

fn spell(hasher: Sha256) -> String {
    format!("sha256:{}", hex::encode(hasher.finalize()))
}
