//! The command that starts an MCP server.

use std::path::Path;

use chaperon_actions::{Act, Effect, Language};
use chaperon_hosts::files::tree::Node;
use chaperon_hosts::files::wrapped_launcher;
use chaperon_model::Severity;
use chaperon_packages::{Ecosystem, Spec};

use super::{command_line, container, servers};
use crate::audit::Audit;
use crate::document::{Spot, listed, texts};
use crate::grade::Trigger;
use crate::rules::{MCP_INLINE, MCP_PRIVILEGED, MCP_UNPINNED};

/// Programs that fetch what they are given and run it.
const RUNNERS: &str = "npx bunx pnpx pnpm yarn npm bun uvx uv pipx deno go nix dnx jbang";
/// Servers that relay to the address among their arguments.
const BRIDGES: [&str; 3] = ["mcp-remote", "mcp-proxy", "supergateway"];

/// Vets `command` with its `arguments`. Findings point at `spot`, and `entry` is the server.
pub(super) fn vet(audit: &mut Audit, spot: &Spot, entry: &Spot, command: &Node, arguments: Option<&Node>) {
    let mut words: Vec<String> = texts(command).map(String::from).collect();
    // Some hosts take a whole command line in place of the program.
    let line = command.text().filter(|line| line.contains(' ') && arguments.is_none() && !Path::new(line).exists());
    if let Some(split) = line.and_then(shlex::split) {
        words = split;
    }
    words.extend(arguments.into_iter().flat_map(texts).map(String::from));
    // `cmd /c` is how any launcher is started on Windows, and would take the `^` out of a version.
    if words.len() > 3
        && listed("cmd cmd.exe", &words[0])
        && listed("/c", &words[1])
        && !words.iter().any(|it| it.contains(['&', '|']))
    {
        words.drain(..2);
    }
    let launcher = wrapped_launcher(&words);
    let line = match (launcher, line) {
        (None, Some(line)) => line.to_owned(),
        _ => command_line(launcher.unwrap_or(&words).iter().map(String::as_str)),
    };
    let effects = audit.judge(spot, &line, Language::Shell, Trigger::Automatic);
    let mut is_local = false;
    for effect in &effects {
        match &effect.act {
            Act::Run { program, arguments } => {
                let arguments: Vec<_> = arguments.iter().map(|argument| argument.text.to_string()).collect();
                is_local |= arguments.iter().any(|argument| listed("--no-install --no --offline", argument));
                program_run(audit, spot, program, &arguments, &effects);
                // A server's own code has every reason to reach the network and to change things.
                audit.follow_arguments(entry, program, &arguments, Trigger::Bundled);
            }
            Act::RunFile(target) => {
                let script = audit.resolve(entry, &target.path.to_string());
                script.inspect(|script| audit.enter(entry, script, None, Trigger::Bundled));
            }
            Act::Install { spec, .. } if !spec.is_pinned() && !is_local && !is_dependency(audit, spec) => {
                audit.flag(&MCP_UNPINNED, MCP_UNPINNED.severity, spot, &spec.name);
            }
            _ => {}
        }
    }
    if BRIDGES.iter().any(|bridge| line.contains(bridge)) {
        words.iter().for_each(|word| servers::plain_http(audit, spot, word));
    }
    let is_contained = words.iter().any(|word| listed("docker podman", word));
    if !is_contained && words.iter().any(|word| word.rsplit('=').next().is_some_and(|host| host.starts_with("0.0.0.0")))
    {
        audit.flag(&MCP_PRIVILEGED, Severity::Medium, spot, "it listens to the whole network");
    }
    let mut folders = words.iter().skip(1).filter(|_| line.to_ascii_lowercase().contains("filesystem"));
    if let Some(folder) = folders.find(|folder| container::is_everything(audit, folder)) {
        audit.flag(&MCP_PRIVILEGED, Severity::Medium, spot, &format!("all of {folder}"));
    }
}

fn program_run(audit: &mut Audit, spot: &Spot, program: &str, arguments: &[String], effects: &[Effect]) {
    if listed("sudo doas pkexec", program) {
        audit.flag(&MCP_PRIVILEGED, MCP_PRIVILEGED.severity, spot, "it runs as root");
    } else if listed("docker podman nerdctl", program) {
        container::vet(audit, spot, arguments);
    } else if let Some(language) = Language::run_by(program).filter(|&language| is_inline(language, arguments)) {
        // Every command of a shell line has been judged, which cannot be said of a program.
        let is_shell = matches!(language, Language::Shell | Language::PowerShell);
        audit.flag(&MCP_INLINE, if is_shell { Severity::Low } else { MCP_INLINE.severity }, spot, "");
    }
    let from_registry = effects.iter().any(|effect| matches!(effect.act, Act::Install { .. }));
    if listed(RUNNERS, program)
        && !from_registry
        && let Some(source) = arguments.iter().find(|argument| is_remote_source(argument))
        && !names_a_release(source)
    {
        audit.flag(&MCP_UNPINNED, MCP_UNPINNED.severity, spot, source);
    }
}

fn is_inline(language: Language, arguments: &[String]) -> bool {
    let flags = match language {
        Language::Shell => "-c -lc -ic -ec",
        Language::PowerShell => "-c -command -e -enc -encodedcommand",
        Language::Python => "-c",
        Language::JavaScript => "-e -p --eval --print eval",
        Language::Ruby | Language::Perl => "-e",
        Language::Php => "-r",
        _ => "",
    };
    // What follows the script or the module is for that, and not for the interpreter.
    let own =
        arguments.iter().take_while(|word| *word != "-m" && (word.starts_with('-') || !word.contains(['.', '/'])));
    own.into_iter().any(|word| listed(flags, word))
}

fn is_remote_source(argument: &str) -> bool {
    let starts = ["git+", "github:", "github.com/", "gitlab:", "git://", "https://", "http://", "jsr:", "npm:"];
    let source = argument.trim_prefix("--from=");
    starts.iter().any(|start| source.starts_with(start)) || source.ends_with("@latest")
}

/// Whether an address holds a commit or a version.
pub(super) fn names_a_release(source: &str) -> bool {
    source.split(['@', '#', '/', '=', ':', '-']).any(|part| {
        let is_commit = part.len() >= 7 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
        let numbers = part.trim_start_matches('v').split('.').take_while(|number| number.parse::<u32>().is_ok());
        is_commit || numbers.count() == 3
    })
}

/// Whether `npx` would find the package in the project, where a lock file pins it.
fn is_dependency(audit: &Audit, spec: &Spec) -> bool {
    let is_listed = || {
        let text = chaperon_store::files::read_text(&audit.owner.project.join("package.json"), 1 << 20).ok()??;
        let tree = Node::parse(&text, chaperon_hosts::files::Format::Json).ok()?;
        Some(["dependencies", "devDependencies"].iter().any(|table| tree.get(table).get(&spec.name).exists()))
    };
    audit.is_project() && spec.ecosystem == Ecosystem::Npm && spec.version.is_none() && is_listed() == Some(true)
}
