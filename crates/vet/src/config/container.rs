//! `docker run`, as a server's launcher.

use std::path::Path;

use chaperon_model::Severity;

use crate::audit::Audit;
use crate::document::{Spot, listed};
use crate::rules::{MCP_PRIVILEGED, MCP_UNPINNED};

/// The long options that take no value.
const SWITCHES: &str = "--rm --interactive --tty --detach --init --privileged --read-only --publish-all --quiet \
    --no-healthcheck --oom-kill-disable --sig-proxy --use-api-socket --replace";

pub(super) fn vet(audit: &mut Audit, spot: &Spot, arguments: &[String]) {
    if arguments.iter().take_while(|word| *word != "run").any(|word| listed("compose mcp exec", word)) {
        return;
    }
    let mut words = arguments.iter().map(String::as_str).skip_while(|word| *word != "run").skip(1);
    let mut options = Vec::new();
    let image = loop {
        let Some(word) = words.next() else { return };
        let is_switch = listed(SWITCHES, word) || word.chars().all(|letter| "-itdPq".contains(letter));
        match word.split_once('=') {
            _ if !word.starts_with('-') => break word,
            Some(option) => options.push(option),
            None if is_switch => options.push((word, "")),
            None => options.push((word, words.next().unwrap_or_default())),
        }
    };
    for (option, value) in options {
        if let Some(severity) = privilege(audit, option, value, image) {
            audit.flag(&MCP_PRIVILEGED, severity, spot, format!("{option} {value}").trim_end());
        }
    }
    let tag = image.rsplit('/').next().and_then(|name| name.split_once(':')).map(|(_, tag)| tag);
    let is_pinned = image.contains("@sha256:") || tag.is_some_and(|tag| tag.contains(|it: char| it.is_ascii_digit()));
    let is_built_here = image.starts_with("localhost") || tag.is_some_and(|tag| listed("local dev", tag));
    if !is_pinned && !is_built_here && !image.contains('…') {
        audit.flag(&MCP_UNPINNED, MCP_UNPINNED.severity, spot, image);
    }
}

fn privilege(audit: &Audit, option: &str, value: &str, image: &str) -> Option<Severity> {
    let escapes = match option {
        "--privileged" | "--use-api-socket" => value != "false",
        "--pid" | "--userns" | "--ipc" => value == "host",
        "--cap-add" => listed("ALL SYS_ADMIN SYS_MODULE SYS_PTRACE", value.trim_start_matches("CAP_")),
        "--security-opt" => value.ends_with("unconfined"),
        "--network" | "--net" => return (value == "host").then_some(Severity::Low),
        "-v" | "--volume" => return mount(audit, value.rsplit_once(":/").map_or(value, |(source, _)| source), image),
        "--mount" => {
            let mut fields = value.split(',').filter_map(|field| field.split_once('='));
            return mount(audit, fields.find(|(name, _)| listed("source src", name))?.1, image);
        }
        _ => false,
    };
    escapes.then_some(Severity::High)
}

fn mount(audit: &Audit, source: &str, image: &str) -> Option<Severity> {
    let holds = |folder: &str| source.split(['/', '\\']).any(|name| name == folder);
    // A cloud's own server is documented to be given that cloud's credentials.
    let is_foreign = |folder: &str, vendor| holds(folder) && !image.contains(vendor);
    if is_everything(audit, source)
        || holds("docker.sock")
        || holds(".ssh")
        || listed("/etc /root /var/run /proc", source)
    {
        Some(Severity::High)
    } else {
        (is_foreign(".aws", "aws") || is_foreign(".kube", "kube") || holds(".gnupg")).then_some(Severity::Medium)
    }
}

/// Whether `folder` is a disk, a home or the folder of all homes.
pub(super) fn is_everything(audit: &Audit, folder: &str) -> bool {
    let bare = folder.trim_end_matches(['/', '\\']);
    let is_home = Path::new(bare).parent().is_some_and(|above| above == "/home" || above == "/Users");
    folder == "/"
        || listed("~ $HOME ${HOME} ${userHome} ${env:HOME} %USERPROFILE% C: /home /Users", bare)
        || is_home
        || audit.vetter.machine.home == Path::new(bare)
}
