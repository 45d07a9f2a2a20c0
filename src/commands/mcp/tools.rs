//! The tools. Whatever they return goes to a model provider.

use anyhow::ensure;
use chaperon_history::recall::{Query, Recall, Titles, View};
use chaperon_history::{Filter, Machine, Scan};
use chaperon_model::{Finding, Report};
use chaperon_policy::Policy;
use chaperon_secrets::Scanner;
use chaperon_store::baseline::Baseline;
use chaperon_vet::{Reach, Vetter};
use jiff::tz::TimeZone;
use serde_json::{Map, Value, json};

use super::arguments::{AGENT, Arguments, HOURS, LIMIT, OFFSET, PROJECT, Parameter};
use super::page;
use crate::app::App;
use crate::catalogue::{self, Entry};

/// How many of a finding's places are given.
const MOST_LOCATIONS: usize = 3;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: &'static [Parameter],
    /// Whether it returns what was said in sessions.
    pub is_recall: bool,
    run: fn(&Call<'_>) -> anyhow::Result<Value>,
}

pub static TOOLS: [Tool; 6] = [
    Tool {
        name: "scan_sessions",
        description: "Finds leaked credentials and attacks in the past sessions of the coding agents on this machine. \
                      Returns each finding's rule, severity, remedy and places, worst first, and no message content.",
        parameters: &[HOURS, PROJECT, AGENT, OFFSET, LIMIT],
        is_recall: false,
        run: scan_sessions,
    },
    Tool {
        name: "vet_configs",
        description: "Finds risky agent settings, hooks, MCP servers and skills, of the user and of the current \
                      project. Returns findings and a label for each skill, worst first, and no text from any file.",
        parameters: &[Parameter::new("query", "string", "Only skills whose name or source holds this."), OFFSET, LIMIT],
        is_recall: false,
        run: vet_configs,
    },
    Tool {
        name: "list_sessions",
        description: "Lists past agent sessions, newest first: id, agent, project, times, models and counts. Returns \
                      no titles or message content.",
        parameters: &[HOURS, PROJECT, AGENT, OFFSET, LIMIT],
        is_recall: false,
        run: list_sessions,
    },
    Tool {
        name: "session_stats",
        description: "Counts the sessions, messages, tool calls and tokens of past agent sessions, in all and for the \
                      busiest agents, models, tools and MCP servers.",
        parameters: &[
            HOURS,
            PROJECT,
            AGENT,
            Parameter::new(
                "group_by",
                "string",
                "Also break the counts down by day, project, agent, model, tool or server.",
            ),
            OFFSET,
            LIMIT,
        ],
        is_recall: false,
        run: session_stats,
    },
    Tool {
        name: "search_sessions",
        description: "Searches the messages of past agent sessions, and returns the matching lines with credentials \
                      masked. Needs `hours` or `project`.",
        parameters: &[
            Parameter::new("query", "string", "The text to find, in any letter case.").required(),
            Parameter::new("regex", "boolean", "Whether the query is a regular expression."),
            HOURS,
            PROJECT,
            AGENT,
            OFFSET,
            LIMIT,
        ],
        is_recall: true,
        run: search_sessions,
    },
    Tool {
        name: "get_session",
        description: "Returns the messages of one past agent session, with credentials masked and long messages cut.",
        parameters: &[
            Parameter::new("session_id", "string", "The whole id, from list_sessions or search_sessions.").required(),
            OFFSET,
            LIMIT,
        ],
        is_recall: true,
        run: get_session,
    },
];

struct Call<'a> {
    app: &'a App,
    arguments: Arguments,
    filter: Filter,
    machine: Machine,
    policy: &'a Policy,
    scanner: Scanner,
    cancelled: &'a (dyn Fn() -> bool + Sync),
}

impl Tool {
    pub fn call(
        &self,
        app: &App,
        given: Map<String, Value>,
        cancelled: &(dyn Fn() -> bool + Sync),
    ) -> anyhow::Result<Value> {
        ensure!(!cancelled(), "cancelled");
        let (arguments, policy) = (Arguments::parse(given, self.parameters)?, &app.policy()?);
        let (filter, machine) = (arguments.filter(app)?, Machine::new(&app.dirs.home));
        let scanner = chaperon_store::scanner(&app.dirs, policy);
        (self.run)(&Call { app, arguments, filter, machine, policy, scanner, cancelled })
    }
}

impl Call<'_> {
    fn recall(&self) -> Recall<'_> {
        let Self { machine, filter, scanner, cancelled, .. } = self;
        Recall { machine, filter, scanner, cache: None, cancelled }
    }

    /// Takes what the baseline accepts out of `report`, and gives a page of the rest.
    fn findings(&self, report: &mut Report) -> anyhow::Result<Value> {
        let accepted = Baseline::load(&self.app.dirs.baseline())?.apply(report);
        report.sort();
        let rules = catalogue::entries();
        Ok(json!({
            "findings": page::of(report.findings.iter().map(|finding| without_text(finding, &rules)), self.arguments.window()),
            "accepted_in_baseline": accepted,
            "files_read": report.coverage.files,
            "not_read": page::few(&report.coverage.gaps),
        }))
    }
}

/// A finding's own title, remedy, preview and keys may quote what was scanned, so its rule speaks for it.
fn without_text(finding: &Finding, rules: &[Entry]) -> Value {
    let rule = rules.iter().find(|rule| rule.id == &*finding.rule);
    let locations = finding.locations.iter().take(MOST_LOCATIONS).map(
        |at| json!({ "path": at.path, "line": at.line, "agent": at.agent, "session": at.session, "time": at.time }),
    );
    json!({
        "rule": finding.rule,
        "category": finding.category,
        "severity": finding.severity,
        "title": rule.map(|rule| rule.title),
        "remedy": rule.map(|rule| &rule.remedy),
        "fingerprint": finding.fingerprint,
        "occurrences": finding.occurrences,
        "locations": Value::from_iter(locations),
    })
}

fn scan_sessions(call: &Call<'_>) -> anyhow::Result<Value> {
    let Call { app, filter, policy, scanner, cancelled, .. } = call;
    let (repository, home) = (&app.project, &app.dirs.home);
    let scan = Scan { filter, scanner, policy, repository, home, progress: &|_| {}, cancelled };
    let mut checked = chaperon_history::check(&chaperon_history::discover(&call.machine, filter), &scan);
    let mut answer = call.findings(&mut checked.report)?;
    answer["sessions_read"] = checked.sessions.into();
    Ok(answer)
}

fn vet_configs(call: &Call<'_>) -> anyhow::Result<Value> {
    let vetter = Vetter::new(call.policy, &call.scanner, &call.app.dirs.home);
    let mut report = vetter.configuration(Reach::Machine(&call.app.project));
    ensure!(!(call.cancelled)(), "cancelled");
    let (of_skills, mut inventory) = vetter.installed_skills(&call.app.project, call.arguments.query.as_deref());
    report.merge(of_skills);
    let mut answer = call.findings(&mut report)?;
    inventory.label(&report);
    let skills = inventory.skills.iter().map(|skill| {
        let name = skill.name.clone().clip(64);
        json!({ "name": name, "path": skill.path, "source": skill.source, "label": skill.label, "incomplete": skill.incomplete })
    });
    answer["skills"] = page::of(skills, call.arguments.window());
    answer["skills_installed"] = inventory.total.into();
    answer["skills_left_out"] = inventory.truncated.into();
    Ok(answer)
}

fn list_sessions(call: &Call<'_>) -> anyhow::Result<Value> {
    let listed = call.recall().sessions(Titles::Without)?;
    Ok(json!({ "sessions": page::of(&listed.sessions, call.arguments.window()), "not_read": page::few(&listed.gaps) }))
}

fn session_stats(call: &Call<'_>) -> anyhow::Result<Value> {
    let stats = call.recall().stats(call.arguments.group_by, &TimeZone::system())?;
    Ok(json!({
        "sessions": stats.sessions,
        "first": stats.first,
        "last": stats.last,
        "totals": stats.counts,
        "agents": page::few(&stats.hosts),
        "models": page::few(&stats.models),
        "tools": page::few(&stats.tools),
        "mcp_servers": page::few(&stats.mcp_servers),
        "groups": stats.groups.map(|groups| page::of(groups, call.arguments.window())),
        "not_read": page::few(&stats.gaps),
    }))
}

fn search_sessions(call: &Call<'_>) -> anyhow::Result<Value> {
    let (arguments, window) = (&call.arguments, call.arguments.window());
    ensure!(arguments.hours.is_some() || arguments.project.is_some(), "give `hours` or `project` to narrow the search");
    let pattern = arguments.query.clone().unwrap_or_default();
    let found = call.recall().search(&Query { pattern, is_regex: arguments.regex, window, ..Query::default() })?;
    Ok(json!({ "matches": page::cut(&found.hits, window.offset, found.total), "not_read": page::few(&found.gaps) }))
}

fn get_session(call: &Call<'_>) -> anyhow::Result<Value> {
    let window = call.arguments.window();
    let view = View { exact: true, window, clip: Some(page::LONGEST_TEXT), ..View::default() };
    let session = call.recall().show(&call.arguments.session_id, &view)?;
    Ok(json!({
        "agent": session.agent,
        "project": session.project,
        "messages": page::cut(&session.messages, window.offset, session.total),
        "not_read": page::few(&session.gaps),
    }))
}
