//! Proves that a binary answers each host, by calling it as the host would, in a home of its own.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use chaperon_hosts::Host;
use chaperon_hosts::hooks::{self, Answer, Event, Reply, Stage};
use chaperon_json::Document;
use chaperon_secrets::samples;

/// The result of one call.
#[derive(Clone, Debug)]
pub struct Check {
    /// The host whose event was sent.
    pub host: &'static Host,
    /// What should happen.
    pub name: &'static str,
    /// What happened instead.
    pub failure: Option<String>,
}

/// Sends `program` the sample events of `hosts`. Commands are only text to it, and no file of the user's is touched.
pub fn self_test(program: &Path, hosts: &[&'static Host]) -> Vec<Check> {
    let home = tempfile::tempdir();
    let secret = samples::generate("github-token", &mut fastrand::Rng::new());
    let mut checks = Vec::new();
    for &host in hosts {
        for sample in host.hooks.iter().flat_map(|hooks| hooks.samples.lines()) {
            let document = Document::parse(sample.as_bytes());
            let event = hooks::read(document.root(), Some(host), None);
            let cases: &[(&'static str, &str, bool)] = match event.stage() {
                Stage::Prompt => &[("a credential in a prompt is stopped", &secret, true)],
                Stage::BeforeTool => &[
                    ("an ordinary command passes", "git status", false),
                    ("deleting the home is denied", "rm -rf ~", true),
                ],
                Stage::AfterTool => &[("a credential in a result is masked", &secret, true)],
            };
            for &(name, text, is_flagged) in cases {
                let payload = sample.replace("TEXT", text);
                let failure = match home.as_ref().map(|home| call(program, home.path(), &event, &payload)) {
                    Err(error) => Some(format!("cannot make a temporary folder: {error}")),
                    Ok(Err(error)) => Some(format!("cannot run {}: {error}", program.display())),
                    Ok(Ok(reply)) => fault(&event, &reply, is_flagged, &secret),
                };
                checks.push(Check { host, name, failure });
            }
        }
    }
    checks
}

fn call(program: &Path, home: &Path, event: &Event<'_>, payload: &str) -> io::Result<Reply> {
    let wiring = event.host.wiring();
    let wire = wiring.iter().find(|wire| wire.event == event.name).or(wiring.first());
    let mut command = Command::new(program);
    command.args(wire.map(|wire| event.host.hook_arguments(wire)).unwrap_or_default());
    command.current_dir(home).env_clear().env("HOME", home).env("USERPROFILE", home);
    // The first finds a program given by name, and Windows starts none without the second.
    command.envs(["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    // A program that does not read its input is judged by its reply.
    child.stdin.take().map(|mut stdin| stdin.write_all(payload.as_bytes()));
    let output = child.wait_with_output()?;
    let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8_lossy_owned);
    Ok(Reply { stdout, stderr, code: output.status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX) })
}

fn fault(event: &Event<'_>, reply: &Reply, is_flagged: bool, secret: &str) -> Option<String> {
    let said = format!("{}{}", reply.stdout, reply.stderr);
    if said.contains(secret) {
        return Some("the reply repeats the credential".to_owned());
    }
    let decision = match event.stage() {
        _ if !is_flagged => hooks::Decision::Pass,
        Stage::AfterTool => hooks::Decision::Replace { json: "{}", note: "" },
        Stage::Prompt | Stage::BeforeTool => hooks::Decision::Deny(""),
    };
    // The wording may be another version's; up to the first text, the reply must be exactly the host's form.
    let expected = event.reply(Answer { decision, notice: None });
    let form =
        &expected.stdout[..["\"\"", "{}"].iter().filter_map(|text| expected.stdout.find(text)).min().unwrap_or(0)];
    let is_right = if is_flagged {
        reply.code == expected.code && reply.stdout.starts_with(form) && said.contains("Chaperon")
    } else {
        *reply == expected
    };
    let said = if said.is_empty() { "nothing" } else { said.lines().next().unwrap_or_default() };
    (!is_right).then(|| format!("it exited with {} and said {said}", reply.code))
}
