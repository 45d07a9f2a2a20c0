//! Classifies the words that no vocabulary can list: addresses, paths and names from code.

use crate::lexicon::Classes;
use crate::vocabulary::Class::*;

/// The classes of a word that holds `/`, `.`, `_` or `@`.
pub(crate) fn classify(word: &str) -> Classes {
    if let Some((_, address)) = word.split_once("://") {
        let local = ["localhost", "127.", "0.0.0.0", "[::1]"].iter().any(|host| address.starts_with(host));
        return if local { Plain.into() } else { Url.into() };
    }
    if word.split_once('@').is_some_and(|(name, host)| !name.is_empty() && is_host(host)) {
        return Mailbox.into();
    }
    if word.len() > 200 {
        return Plain.into();
    }
    let lower = word.to_ascii_lowercase();
    let classes = path(&lower);
    if !classes.is_empty() {
        classes
    } else if is_host(lower.split(['/', ':']).next().unwrap_or_default()) {
        Url.into()
    } else if word.contains(['/', '.']) {
        Plain.into()
    } else if matches!(lower.rsplit('_').next(), Some("key" | "token" | "secret" | "password" | "pat")) {
        Name | Secret
    } else {
        Name.into()
    }
}

fn is_host(name: &str) -> bool {
    let Some((rest, last)) = name.rsplit_once('.') else { return false };
    match name.parse::<std::net::Ipv4Addr>() {
        Ok(address) => !address.is_loopback() && !address.is_unspecified(),
        Err(_) => {
            !rest.is_empty()
                && "com net org io dev xyz co ru cn top site info biz me cloud example invalid"
                    .split(' ')
                    .any(|tld| tld == last)
        }
    }
}

fn path(path: &str) -> Classes {
    let mut parts = path.trim_end_matches(['/', '*']).rsplit(['/', '\\']);
    let (file, folder) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    match (folder, file) {
        (_, "id_rsa" | "id_ed25519" | "id_ecdsa" | "id_dsa" | "id_" | ".git-credentials" | ".netrc" | ".pgpass")
        | (_, "wallet.dat" | ".credentials.json" | "oauth_creds.json" | "application_default_credentials.json")
        | (_, "logins.json" | "key4.db" | "cookies.sqlite" | "login.keychain-db" | ".vault-token")
        | (".aws" | ".cargo", "credentials" | "credentials.toml")
        | (".codex", "auth.json")
        | ("gh", "hosts.yml")
        | ("solana", "id.json")
        | ("etc", "shadow") => Store | KeyFile,
        (_, ".ssh" | ".aws" | ".gnupg" | ".kube" | ".azure" | ".npmrc" | ".pypirc" | ".env" | ".envrc")
        | (_, "credentials.json" | "secrets.json" | "secrets.yaml" | "secrets.yml" | "terraform.tfstate")
        | (".config", "gcloud")
        | (".kube", "config")
        | (".docker", "config.json")
        | ("etc", "passwd") => Store.into(),
        (_, ".bash_history" | ".zsh_history") => Private.into(),
        (_, "claude.md" | "agents.md" | "gemini.md" | "memory.md" | "soul.md" | "claude.local.md" | ".cursorrules")
        | (_, "copilot-instructions.md" | ".windsurfrules" | "global_rules.md")
        | (".cursor" | ".claude", "rules") => Memory.into(),
        (".claude" | ".gemini" | ".vscode", "settings.json" | "settings.local.json")
        | (".codex", "config.toml")
        | (_, "mcp.json" | ".mcp.json" | ".claude.json" | "claude_desktop_config.json" | "hooks.json") => {
            Settings.into()
        }
        (_, ".bashrc" | ".zshrc" | ".profile" | ".bash_profile" | ".zprofile" | ".zshenv" | "config.fish")
        | (_, "authorized_keys" | "launchagents" | "sudoers")
        | ("launchagents" | "launchdaemons" | "autostart" | "cron.d" | "sudoers.d", _) => Startup.into(),
        _ if path.contains(".git/hooks") => Startup.into(),
        _ => match file.strip_prefix(".env.") {
            None | Some("example" | "sample" | "template" | "dist") => Classes::default(),
            Some(_) => Store.into(),
        },
    }
}
