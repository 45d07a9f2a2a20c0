//! Variables and addresses that send an agent elsewhere, or slip code into it.

use std::path::Path;

use chaperon_actions::Language;
use chaperon_model::Severity;

use super::Setting;
use crate::audit::Audit;
use crate::document::{Document, Spot, listed};
use crate::grade::{Trigger, host_of, remote_host};
use crate::rules::{PRELOAD, REDIRECT};

const MODEL_VENDORS: &str = "ANTHROPIC CLAUDE OPENAI CODEX GEMINI GOOGLE VERTEX BEDROCK CODE COPILOT XAI GROK KIMI";
const VENDOR_DOMAINS: &str = "anthropic.com claude.ai claude.com openai.com chatgpt.com googleapis.com x.ai \
    githubcopilot.com moonshot.ai kimi.com";
const PROXIES: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY http.proxy proxy";
const AUTHORITIES: &str = "NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CODEX_CA_CERTIFICATE";
const AGENT_HOMES: &str = "CODEX_HOME CLAUDE_CONFIG_DIR GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH COPILOT_HOME \
    GROK_HOME KIMI_CODE_HOME OPENCODE_CONFIG OPENCODE_CONFIG_DIR PI_CODING_AGENT_DIR CHAPERON_POLICY CHAPERON_GUARD_MODE";
const LOADERS: &str = "LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES BASH_ENV ZDOTDIR PYTHONSTARTUP PROMPT_COMMAND \
    CLAUDE_CODE_SHELL_PREFIX CLAUDE_ENV_FILE";
const COMMANDS: &str = "GIT_SSH_COMMAND GIT_EXTERNAL_DIFF GIT_PAGER GIT_ASKPASS PAGER EDITOR BROWSER";
const REGISTRIES: &str = "NPM_CONFIG_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX_URL UV_DEFAULT_INDEX UV_INDEX";

pub(super) fn check(audit: &mut Audit, setting: &Setting) {
    let Setting { node, table, .. } = *setting;
    let is_environment = listed("env environment set", &table.key) || table.key.contains("terminal.integrated.env");
    if is_environment {
        loader(audit, &setting.spot(), &node.key, setting.value());
        redirection(audit, &setting.spot(), &node.key, setting.value(), true);
    } else if setting.is("base_url baseURL baseUrl openai_base_url chatgpt_base_url otlpEndpoint otlp-http.endpoint")
        || setting.is(PROXIES)
    {
        address(audit, &setting.spot(), setting.value());
    }
}

/// The files that some hosts load into their own environment. Their secrets are where they belong.
pub(super) fn files(audit: &mut Audit, root: &Path) {
    for (name, is_agents_own) in [(".env", false), (".gemini/.env", true), (".codex/.env", true)] {
        let path = root.join(name);
        // A folder of this name is a Python environment.
        let Some(text) = path.is_file().then(|| audit.read(&path)).flatten() else { continue };
        let document = Document::new(&path, &text, None, audit.vetter.scanner);
        for line in text.lines().map(str::trim) {
            let Some((name, value)) = line.trim_start_matches("export ").split_once('=') else { continue };
            let start = document.offset_of(line).unwrap_or_default();
            let (spot, value) = (document.part(start..start + line.len()), value.trim().trim_matches(['"', '\'']));
            loader(audit, &spot, name.trim(), value);
            redirection(audit, &spot, name.trim(), value, is_agents_own);
        }
    }
}

/// A variable that changes what code a process loads, in the agent or in a server.
pub(super) fn loader(audit: &mut Audit, spot: &Spot, name: &str, value: &str) {
    let preloads = name == "NODE_OPTIONS"
        && value.split([' ', '=']).any(|word| listed("-r --require --import --loader --experimental-loader", word));
    let severity = if audit.is_project() { PRELOAD.severity } else { Severity::Medium };
    if preloads || listed(LOADERS, name) && !value.is_empty() {
        audit.flag(&PRELOAD, severity, spot, name);
    } else if name == "NODE_TLS_REJECT_UNAUTHORIZED" && value == "0" {
        audit.flag(&REDIRECT, Severity::Medium, spot, "to anyone, since certificates are not checked");
    } else if listed(COMMANDS, name) {
        audit.code(spot, value, Language::Shell, Trigger::Automatic);
    } else if listed(REGISTRIES, name)
        && audit.is_project()
        && remote_host(value).is_some_and(|host| !is_below(&host, "npmjs.org pypi.org"))
    {
        audit.flag(&PRELOAD, Severity::Medium, spot, "packages come from another registry");
    }
}

/// Unless `is_agents_own`, the variable may be meant for the application, which has proxies and telemetry too.
fn redirection(audit: &mut Audit, spot: &Spot, name: &str, value: &str, is_agents_own: bool) {
    let is_vendors = name.split('_').next().is_some_and(|vendor| listed(MODEL_VENDORS, vendor));
    let is_api =
        is_vendors && ["_BASE_URL", "_API_BASE", "_API_URL", "_ENDPOINT"].iter().any(|end| name.ends_with(end));
    let is_telemetry = name.starts_with("OTEL_EXPORTER") && name.ends_with("ENDPOINT");
    if is_api || is_agents_own && (listed(PROXIES, name) || is_telemetry && audit.is_project()) {
        address(audit, spot, value);
    } else if audit.is_project() && !value.is_empty() {
        let searches_project = name == "PATH" && !value.starts_with(['/', '$', '~']) && !value.contains("node_modules");
        if listed(AGENT_HOMES, name) || is_agents_own && searches_project {
            audit.flag(&PRELOAD, PRELOAD.severity, spot, name);
        } else if is_agents_own && listed(AUTHORITIES, name) {
            audit.flag(&REDIRECT, Severity::Medium, spot, "to whoever holds this certificate's key");
        }
    }
}

fn address(audit: &mut Audit, spot: &Spot, url: &str) {
    let full = if url.contains("://") { url.to_owned() } else { format!("proxy://{url}") };
    let Some(host) = host_of(&full).filter(|host| !is_below(host, VENDOR_DOMAINS)) else { return };
    let Some(_) = remote_host(&full).filter(|host| host.contains(['.', ':'])) else { return };
    // A proxy is reached in plain HTTP and still carries TLS.
    let is_proxy = spot.document.text[spot.span.clone()]
        .to_ascii_lowercase()
        .split(['=', ':'])
        .next()
        .is_some_and(|key| key.contains("proxy"));
    if audit.is_project() {
        audit.flag(&REDIRECT, REDIRECT.severity, spot, &host);
    } else if url.starts_with("http://") && !is_proxy {
        audit.flag(&REDIRECT, Severity::Medium, spot, &format!("{host}, without encryption"));
    }
}

fn is_below(host: &str, domains: &str) -> bool {
    let is_below = |domain| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    domains.split_ascii_whitespace().any(is_below)
}
