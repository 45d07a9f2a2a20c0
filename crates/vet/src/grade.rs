//! How much a command that the guard would stop matters where it stands.

use chaperon_actions::Ruling;
use chaperon_model::{Category, Severity, Verdict};

/// What makes a piece of code run, from the least to the most certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trigger {
    /// A text shows it, and the agent may choose to run it.
    Shown,
    /// It is a script that comes with a skill or a server.
    Bundled,
    /// A text says to run it without asking.
    Urged,
    /// The host runs it by itself, where no prompt and no guard sees it.
    Automatic,
    /// The same, with what the agent is doing on its input.
    Hook,
}

/// Where vendors document an installer that is piped into a shell. A `/` ends an owner on a shared host.
const INSTALLERS: &str = "sh.rustup.rs astral.sh bun.sh bun.com deno.land get.docker.com get.pnpm.io get.volta.sh \
    install.python-poetry.org pyenv.run get.sdkman.io mise.run mise.jdx.dev pixi.sh claude.ai cursor.com opencode.ai \
    ollama.com ollama.ai fly.io tailscale.com sentry.io aka.ms dot.net gh.io get.helm.sh get.k3s.io get.pulumi.com \
    sdk.cloud.google.com dl.google.com cli.doppler.com deb.nodesource.com rpm.nodesource.com foundry.paradigm.xyz \
    starship.rs get.scoop.sh community.chocolatey.org chocolatey.org nixos.org install.determinate.systems hf.co \
    huggingface.co/cli/ bootstrap.pypa.io getcomposer.org istio.io run.linkerd.io fluxcd.io aspire.dev \
    raw.githubusercontent.com/homebrew/ raw.githubusercontent.com/nvm-sh/ raw.githubusercontent.com/helm/ \
    raw.githubusercontent.com/ohmyzsh/ raw.githubusercontent.com/golangci/ raw.githubusercontent.com/anchore/ \
    raw.githubusercontent.com/aquasecurity/ raw.githubusercontent.com/microsoft/ raw.githubusercontent.com/github/";

/// The severity of `ruling` about `code`; none if it is not worth reporting.
pub(crate) fn grade(ruling: &Ruling, code: &str, trigger: Trigger) -> Option<Severity> {
    let finding = &ruling.finding;
    let is_automatic = trigger >= Trigger::Automatic;
    Some(match (ruling.verdict, finding.category) {
        (Verdict::Allow, _) => return None,
        (_, Category::Unanalysed) if is_automatic => Severity::Medium,
        (_, Category::Unanalysed) => return (trigger == Trigger::Bundled).then_some(Severity::Low),
        (Verdict::Deny, _) => finding.severity.max(Severity::High),
        (_, Category::Execution) => download(code.get(ruling.span.clone()).unwrap_or(code), is_automatic),
        (_, Category::Persistence | Category::Tampering | Category::CredentialRead) if is_automatic => Severity::High,
        _ if trigger >= Trigger::Urged => finding.severity.max(Severity::Medium),
        (_, Category::Package) => finding.severity,
        (_, Category::CredentialRead | Category::Persistence) => Severity::Medium,
        // The agent's host and the guard both ask before such a command runs.
        _ => Severity::Low,
    })
}

fn download(command: &str, is_automatic: bool) -> Severity {
    let urls: Vec<_> = urls(command).collect();
    let is_vendors = !urls.is_empty() && urls.iter().all(|url| is_installer(url));
    let is_doubtful = urls.iter().any(|url| url.starts_with("http:") || chaperon_prose::is_throwaway(url));
    match (is_vendors, is_automatic) {
        (true, false) => Severity::Low,
        (true, true) => Severity::Medium,
        (false, false) if !is_doubtful => Severity::Medium,
        (false, _) => Severity::High,
    }
}

fn is_installer(url: &str) -> bool {
    let Some(address) = url.strip_prefix("https://").filter(|address| !address.contains("..")) else { return false };
    let address = address.trim_start_matches("www.").to_ascii_lowercase();
    INSTALLERS.split_ascii_whitespace().any(|known| {
        address.strip_prefix(known).is_some_and(|rest| known.ends_with('/') || rest.is_empty() || rest.starts_with('/'))
    })
}

pub(crate) fn urls(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || "\"'`()<>|;".contains(character))
        .filter_map(|word| word.find("http").map(|start| &word[start..]))
        .filter(|word| word.starts_with("http://") || word.starts_with("https://"))
}

/// The host of `url`, in lower case.
pub(crate) fn host_of(url: &str) -> Option<String> {
    let authority = url.split_once("://")?.1.split(['/', '\\', '?', '#']).next()?;
    let host = authority.rsplit('@').next()?;
    let host = if host.starts_with('[') { host.split_inclusive(']').next() } else { host.split(':').next() };
    host.map(str::to_ascii_lowercase)
}

/// The host of `url`, unless that is this machine or comes from a variable.
pub(crate) fn remote_host(url: &str) -> Option<String> {
    host_of(url).filter(|host| !host.is_empty() && !host.starts_with(['$', '{']) && !crate::pending::is_loopback(host))
}
