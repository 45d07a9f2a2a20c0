//! `chaperon doctor`.

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::Style;
use chaperon_hosts::{HOSTS, Host};
use chaperon_model::Severity;
use chaperon_policy::Policy;
use chaperon_report::layout::{CAUTION, COMMAND, GOOD, QUIET, STRONG, pad, paint, severity_style, wrap};
use chaperon_report::words::count;
use chaperon_report::{GuardState, Protection};
use chaperon_secrets::Scanner;
use chaperon_setup::servers::Survey;
use chaperon_setup::{Problem, Site, State, Status};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::app::App;
use crate::flags::filter::parse_host;
use crate::flags::listing::Format;
use crate::terminal;

/// The width of the column with the hosts' names.
pub const NAME_COLUMNS: usize = 20;

/// Show whether the guard is really active
///
/// For each agent: whether the hooks are wired in, trusted, not switched off and up to date, whether their binary
/// answers, the mode, and the last call. Exits with 1 if the guard would not run in one of them, or if a protected MCP
/// server or the policy is broken.
#[derive(clap::Args)]
pub struct Args {
    /// Only this agent, such as claude or codex; may be repeated
    #[arg(long = "agent", value_name = "HOST", value_delimiter = ',', value_parser = parse_host)]
    agents: Vec<&'static Host>,

    /// How to write the result
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    let site = app.site();
    let policy = app.policy_sources().load_or_built_in().0;
    let mut statuses = if args.agents.is_empty() {
        chaperon_setup::status(&site, &policy)
    } else {
        let named = HOSTS.iter().filter(|host| args.agents.contains(host));
        named.filter_map(|host| Status::of_host(&site, &policy, host)).collect()
    };
    statuses.iter_mut().for_each(|status| self_test(&site, status));
    let servers = Survey::of(&site, &args.agents);
    let mut problems = servers.problems.clone();
    if let Err(error) = app.policy() {
        let fix = "until then the guard uses the built-in policy, and protected MCP servers do not start";
        problems.push(Problem::fatal(error.to_string(), fix));
    }
    if statuses.is_empty() && servers.protected.is_empty() {
        problems.push(Problem::fatal("found no agent with hooks", "name yours, as in `chaperon setup --agent claude`"));
    }

    args.format.print(&to_json(&statuses, &servers, &problems), |out| {
        write_hosts(out, &statuses)?;
        write_servers(out, &servers)?;
        if !problems.is_empty() && !statuses.is_empty() {
            writeln!(out)?;
        }
        problems.iter().try_for_each(|problem| write_problem(out, problem, ""))
    })?;
    let is_active = statuses.iter().all(Status::is_active);
    Ok(ExitCode::from(u8::from(!is_active || problems.iter().any(|problem| problem.is_fatal))))
}

/// How each installed host is protected, for a report. Nothing is run.
pub fn protection(site: &Site, policy: &Policy) -> Vec<Protection> {
    let protection = |status: &Status| Protection {
        agent: status.host.id,
        name: status.host.name,
        state: match status.state {
            State::Broken => GuardState::Broken,
            State::Off => GuardState::Off,
            State::Auditing => GuardState::Auditing,
            State::Enforcing => GuardState::Enforcing,
        },
        detail: Scanner::built_in().redact(&status.summary()),
    };
    chaperon_setup::status(site, policy).iter().map(protection).collect()
}

/// Calls the binaries that the hooks name.
fn self_test(site: &Site, status: &mut Status) {
    let host = status.host;
    status.test(|program| {
        let checks = chaperon_guard::self_test(program, &[host]);
        let (name, failure) = checks.iter().find_map(|check| Some((check.name, check.failure.as_ref()?)))?;
        let what = format!("{} fails the self-test. Expected: {name}; but {failure}", site.show(program));
        Some(Problem::fatal(what, "install Chaperon again, and run `chaperon setup --update`"))
    });
}

pub fn write_hosts(out: &mut dyn Write, statuses: &[Status]) -> io::Result<()> {
    for status in statuses {
        let (style, state) = match status.state {
            State::Broken => (alarm(), "not active"),
            State::Off => (CAUTION, "not set up"),
            State::Auditing => (CAUTION, "audit only"),
            State::Enforcing => (GOOD, "enforcing"),
        };
        let (remark, problems) = match &status.problems[..] {
            // Many hosts may have this one, and a line each is enough.
            [only] if status.state == State::Off => (paint(COMMAND, &only.fix), &[][..]),
            problems => (paint(QUIET, last_call(status.last_seen)), problems),
        };
        let name = paint(STRONG, status.host.name);
        writeln!(out, "{}{}{}", pad(&name, NAME_COLUMNS), pad(&paint(style, state), 12), remark)?;
        for route in &status.routes {
            let strict = if route.strict { ", strict" } else { "" };
            write_wrapped(out, "  ", &format!("through {}{strict}", route.source), QUIET)?;
        }
        problems.iter().try_for_each(|problem| write_problem(out, problem, "  "))?;
    }
    Ok(())
}

fn write_servers(out: &mut dyn Write, servers: &Survey) -> io::Result<()> {
    if servers.protected.is_empty() && servers.unprotected.is_empty() && servers.remote.is_empty() {
        return Ok(());
    }
    let (protected, unprotected) = (servers.protected.len(), servers.unprotected.len());
    write!(
        out,
        "\n{}{protected} protected, {unprotected} unprotected",
        pad(&paint(STRONG, "MCP servers"), NAME_COLUMNS)
    )?;
    if !servers.remote.is_empty() {
        write!(out, ", {}", count(servers.remote.len(), "remote one"))?;
    }
    writeln!(out)?;
    for server in &servers.unprotected {
        write_wrapped(out, "  ", &format!("{} in {}", server.name, server.file), CAUTION)?;
    }
    if unprotected > 0 {
        write_wrapped(out, "    Fix: ", "run `chaperon protect`", COMMAND)?;
    }
    Ok(())
}

fn write_problem(out: &mut dyn Write, problem: &Problem, indentation: &str) -> io::Result<()> {
    let (label, style) = if problem.is_fatal { ("Problem", alarm()) } else { ("Note", CAUTION) };
    write_wrapped(out, &format!("{indentation}{label}: "), &problem.what, style)?;
    write_wrapped(out, &format!("{indentation}{:>1$}: ", "Fix", label.len()), &problem.fix, COMMAND)
}

fn write_wrapped(out: &mut dyn Write, label: &str, text: &str, style: Style) -> io::Result<()> {
    let lines = wrap(&terminal::safe(text), terminal::width() - label.len());
    let margins = std::iter::once(label).chain(std::iter::repeat(""));
    margins
        .zip(lines)
        .try_for_each(|(margin, line)| writeln!(out, "{}{}", pad(margin, label.len()), paint(style, line)))
}

fn alarm() -> Style {
    severity_style(Severity::High)
}

fn last_call(time: Option<Timestamp>) -> String {
    let (number, unit) = match time.map(|time| Timestamp::now().duration_since(time).as_mins()) {
        None => return "no call yet".to_owned(),
        Some(..1) => return "last call just now".to_owned(),
        Some(minutes @ 1..120) => (minutes, "minute"),
        Some(minutes @ 120..2880) => (minutes / 60, "hour"),
        Some(minutes) => (minutes / 1440, "day"),
    };
    format!("last call {} ago", count(number, unit))
}

fn to_json(statuses: &[Status], servers: &Survey, problems: &[Problem]) -> Value {
    let host = |status: &Status| {
        let Status { host, state, routes, problems, last_seen, .. } = status;
        json!({ "agent": host.id, "name": host.name, "state": state, "routes": routes, "problems": problems, "last_seen": last_seen })
    };
    let mut document = json!({
        "hosts": Vec::from_iter(statuses.iter().map(host)),
        "servers": { "protected": servers.protected, "unprotected": servers.unprotected, "remote": servers.remote },
        "problems": problems,
    });
    redact(&mut document);
    document
}

fn redact(value: &mut Value) {
    match value {
        Value::String(text) => *text = Scanner::built_in().redact(text).to_string(),
        Value::Array(items) => items.iter_mut().for_each(redact),
        Value::Object(members) => members.values_mut().for_each(redact),
        _ => {}
    }
}
