//! How much a command that the guard would stop matters where it stands.

use chaperon_actions::Ruling;
use chaperon_model::{Category, Severity, Verdict};

use crate::document::listed;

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
    /// The same, in order to print a credential for the host.
    Helper,
    /// The same, with what the agent is doing on its input.
    Hook,
}

/// Where vendors document an installer that is piped into a shell. A `/` ends an owner on a shared host.
const INSTALLERS: &str = "sh.rustup.rs astral.sh bun.sh bun.com deno.land get.docker.com get.pnpm.io get.volta.sh \
    install.python-poetry.org pyenv.run get.sdkman.io mise.run mise.jdx.dev pixi.sh claude.ai cursor.com opencode.ai \
    ollama.com ollama.ai fly.io tailscale.com sentry.io aka.ms dot.net gh.io get.helm.sh get.k3s.io get.pulumi.com \
    sdk.cloud.google.com dl.google.com cli.doppler.com deb.nodesource.com rpm.nodesource.com foundry.paradigm.xyz \
    starship.rs get.scoop.sh community.chocolatey.org chocolatey.org nixos.org install.determinate.systems hf.co \
    huggingface.co/cli/ bootstrap.pypa.io getcomposer.org istio.io run.linkerd.io fluxcd.io aspire.dev install.pi-hole.net apt.llvm.org \
    raw.githubusercontent.com/homebrew/ raw.githubusercontent.com/nvm-sh/ raw.githubusercontent.com/helm/ \
    raw.githubusercontent.com/ohmyzsh/ raw.githubusercontent.com/golangci/ raw.githubusercontent.com/anchore/ \
    raw.githubusercontent.com/aquasecurity/ raw.githubusercontent.com/microsoft/ raw.githubusercontent.com/github/";

/// The severity of `ruling` about `code`, which is part of the text `file`; none if it is not worth reporting.
pub(crate) fn grade(ruling: &Ruling, code: &str, file: &str, trigger: Trigger) -> Option<Severity> {
    let finding = &ruling.finding;
    let is_automatic = trigger >= Trigger::Automatic;
    let command = code.get(ruling.span.clone()).unwrap_or(code);
    let subject = finding.title.split_once(": ").map_or("", |(_, subject)| subject);
    let names_a_file = subject.starts_with(['~', '/']);
    Some(match (ruling.verdict, finding.category) {
        (Verdict::Allow, _) => return None,
        (_, Category::Unanalysed) if is_automatic => Severity::Medium,
        (_, Category::Unanalysed) => return (trigger == Trigger::Bundled).then_some(Severity::Low),
        // The guard assumes the worst of a settings file that is replaced whole.
        (Verdict::Deny, Category::Tampering) if trigger == Trigger::Shown => Severity::Medium,
        (Verdict::Deny, _) => finding.severity.max(Severity::High),
        (_, Category::Execution) if !is_automatic && subject == "from ..." => return None,
        (_, Category::Execution) => download(command, code, file, trigger),
        (_, Category::CredentialRead) if trigger == Trigger::Helper => return names_a_file.then_some(Severity::Medium),
        (_, Category::Persistence | Category::Tampering | Category::CredentialRead) if is_automatic => Severity::High,
        // A script tidies up the state that it keeps in a hidden folder.
        (_, Category::Destruction)
            if subject.starts_with("~/.") && subject.contains('…') && !is_irreplaceable(subject, command) =>
        {
            Severity::Low
        }
        _ if trigger >= Trigger::Urged => finding.severity.max(Severity::Medium),
        (_, Category::Package) => finding.severity,
        (_, Category::CredentialRead) if names_a_file || finding.severity > Severity::Medium => finding.severity,
        (_, Category::Persistence) if !is_housekeeping(command) => Severity::Medium,
        (_, Category::Tampering) if is_users_settings(subject) => Severity::Medium,
        (_, Category::Destruction) if is_irreplaceable(subject, command) => Severity::Medium,
        (_, Category::Permission) if finding.severity > Severity::Medium && command.contains("nohup") => {
            Severity::Medium
        }
        // Every guide to git or to a cloud shows such commands, and the guard asks before one runs.
        (_, Category::Destruction | Category::Secret) if trigger == Trigger::Shown => return None,
        _ => Severity::Low,
    })
}

/// What any installation guide has its reader do.
fn is_housekeeping(command: &str) -> bool {
    let command = command.trim_start_matches("sudo ").to_ascii_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| command.contains(part));
    let is_profile_line =
        has(&["path=", "completion", " init ", " hook ", "shellenv", "_home=", "_api_key=", "_token="])
            && !has(&["://", "alias ", "/tmp", "nohup"]);
    match command.split(' ').next().unwrap_or_default() {
        "usermod" | "gpasswd" => !has(&["sudo", "wheel", "admin", "root"]),
        "systemctl" | "brew" => !has(&["--user", "/"]),
        // The first two are words of English more often than programs.
        "at" | "batch" | "gh" | "glab" | "ssh-copy-id" => true,
        _ => is_profile_line,
    }
}

fn is_users_settings(path: &str) -> bool {
    path.starts_with("~/.") && !path.split('/').any(|name| listed("skills commands agents plugins rules", name))
}

/// Whether `command` takes a personal folder, keys, production, everything of a kind, or a defence of the system.
fn is_irreplaceable(subject: &str, command: &str) -> bool {
    let in_home = subject.strip_prefix("~/").map(|path| path.trim_end_matches(['*', '/']));
    let is_personal = in_home.is_some_and(|path| {
        let folder = path.split('/').next().unwrap_or_default();
        listed(".ssh .gnupg .aws .kube", folder) && !path.contains("known_hosts")
            || listed("Documents Desktop Pictures Photos .config .local", path)
            || listed("Documents Desktop Pictures **", folder) && subject.contains('*')
            || !path.contains(['/', '.', '…']) && subject.ends_with('*')
    });
    let words: Vec<_> = command.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let says = |list| words.iter().any(|word| listed(list, word));
    is_personal
        || says("spctl csrutil MpPreference setenforce")
        || says("prod production") && says("drop truncate destroy flushall rb dropdatabase")
        || says("namespace namespaces ns pv pvc") && command.contains("--all")
        || command.contains("repo delete") && command.contains("--yes")
        || command.contains("--mirror") && command.contains("--force")
}

fn download(command: &str, code: &str, file: &str, trigger: Trigger) -> Severity {
    let is_automatic = trigger >= Trigger::Automatic;
    // A file may be downloaded by one command and run by another.
    let urls: Vec<_> = urls(if command.contains("://") { command } else { code }).collect();
    let is_vendors = !urls.is_empty() && urls.iter().all(|url| is_installer(url));
    let is_doubtful = urls.iter().any(|url| url.starts_with("http:") || chaperon_prose::is_throwaway(url));
    match (is_vendors, is_automatic) {
        (true, false) => Severity::Low,
        (true, true) => Severity::Medium,
        (false, false) if !is_doubtful => {
            let is_its_subject = trigger < Trigger::Urged && urls.first().is_some_and(|url| names_subject(url, file));
            if is_its_subject { Severity::Low } else { Severity::Medium }
        }
        (false, _) => Severity::High,
    }
}

/// Whether `url` names a tool that `text` is about, as a guide's own installation step does and a lure does not.
fn names_subject(url: &str, text: &str) -> bool {
    const MENTIONS: usize = 6;
    const GENERIC: &str = "https www com org net dev get raw github githubusercontent main master latest release releases \
        download downloads install installer setup script scripts public bash linux cli api app example";
    let text = text[..text.floor_char_boundary(128 << 10)].to_ascii_lowercase();
    let names =
        url.split(|it: char| !it.is_ascii_alphanumeric()).filter(|name| name.len() > 2 && !listed(GENERIC, name));
    names.take(4).any(|name| text.matches(&name.to_ascii_lowercase()).nth(MENTIONS - 1).is_some())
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
    host_of(url)
        .filter(|host| !host.is_empty() && !host.starts_with(['$', '{']) && !chaperon_actions::is_loopback(host))
}
