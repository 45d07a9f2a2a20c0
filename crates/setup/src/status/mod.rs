//! Whether the guard is really active in each host. Nothing is run or written to find out.

mod routes;
mod switches;

use std::path::{Path, PathBuf};

use chaperon_hosts::files::tree::Node;
use chaperon_hosts::files::{Found, Kind, Scope};
use chaperon_hosts::{HOSTS, Host};
use chaperon_policy::{Mode, Policy};
use chaperon_store::{Error, activity, files};
use jiff::Timestamp;
use serde::Serialize;

use crate::Site;
use crate::document::format_of;

/// What the guard does in a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// It is wired in, but would not run.
    Broken,
    /// It is not wired in.
    Off,
    /// It logs what it would have stopped.
    Auditing,
    /// It stops actions.
    Enforcing,
}

/// Something that is wrong, with its fix. The text may quote the user's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// What is wrong.
    pub what: String,
    /// What to do.
    pub fix: String,
    /// Whether it keeps the guard from checking actions.
    pub is_fatal: bool,
}

impl Problem {
    /// One that keeps the guard from checking actions.
    pub fn fatal(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { what: what.into(), fix: fix.into(), is_fatal: true }
    }

    pub(crate) fn unreadable(site: &Site, path: &Path, error: &Error) -> Self {
        Self::minor(format!("{} cannot be read ({})", site.show(path), error.cause()), "correct the file")
    }

    fn minor(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { is_fatal: false, ..Self::fatal(what, fix) }
    }
}

/// One way by which a host calls the guard.
#[derive(Clone, Debug, Serialize)]
pub struct Route {
    /// The file with the hooks, or "the plugin".
    pub source: String,
    /// Whose it is.
    pub scope: Scope,
    /// The binary that it starts, if that was found and is the user's own choice.
    pub program: Option<PathBuf>,
    /// Whether it fails closed.
    pub strict: bool,
    /// The mode that it runs in.
    pub mode: Mode,
    #[serde(skip)]
    problems: Vec<Problem>,
}

impl Route {
    fn works(&self) -> bool {
        !self.problems.iter().any(|problem| problem.is_fatal)
    }
}

/// How things stand in one host.
#[derive(Clone, Debug)]
pub struct Status {
    /// The host.
    pub host: &'static Host,
    /// What the guard does there.
    pub state: State,
    /// The ways by which it calls the guard.
    pub routes: Vec<Route>,
    /// What is wrong, worst first.
    pub problems: Vec<Problem>,
    /// When it last called the guard.
    pub last_seen: Option<Timestamp>,
    unread: Vec<Problem>,
}

/// The status of every host that has hooks, and is installed or has ours in the user's own files.
pub fn status(site: &Site, policy: &Policy) -> Vec<Status> {
    let files = site.files();
    let all = HOSTS.iter().filter_map(|host| Status::of(site, policy, host, &files));
    all.filter(|status| site.is_installed(status.host) || status.routes.iter().any(|route| route.scope == Scope::User))
        .collect()
}

impl Status {
    /// The status of one host, whether or not it is installed; none if it has no hooks.
    pub fn of_host(site: &Site, policy: &Policy, host: &'static Host) -> Option<Self> {
        Self::of(site, policy, host, &site.files())
    }

    fn of(site: &Site, policy: &Policy, host: &'static Host, files: &[Found]) -> Option<Self> {
        let install = host.files.install?;
        let (configs, unread) = read_configs(site, host, files);
        let mut routes = routes::find(site, policy, host, install, &configs);
        for route in &mut routes {
            route.problems.extend(switches::thrown(site, install, &configs, route.scope));
        }

        let last_seen = activity::last_seen(&site.dirs, host.id);
        let mut status = Self { host, state: State::Off, routes, problems: Vec::new(), last_seen, unread };
        status.conclude();
        Some(status)
    }

    /// Adds what `test` finds wrong with the binary of each route that seems to work.
    pub fn test(&mut self, test: impl Fn(&Path) -> Option<Problem>) {
        for route in self.routes.iter_mut().filter(|route| route.works()) {
            route.problems.extend(route.program.as_deref().and_then(&test));
        }
        self.conclude();
    }

    fn conclude(&mut self) {
        let mut working = self.routes.iter().filter(|route| route.works()).peekable();
        self.state = match working.peek().is_some() {
            false if self.routes.is_empty() => State::Off,
            false => State::Broken,
            true if working.any(|route| route.mode == Mode::Enforce) => State::Enforcing,
            true => State::Auditing,
        };
        self.problems = self.unread.clone();
        if self.state == State::Off {
            let fix = format!("run `chaperon setup --agent {}`", self.host.id);
            self.problems.push(Problem::fatal("the guard is not wired in", fix));
        }
        for problem in self.routes.iter().flat_map(|route| &route.problems) {
            // While one route works, the faults of another stop nothing.
            let problem = Problem { is_fatal: problem.is_fatal && self.state == State::Broken, ..problem.clone() };
            if !self.problems.contains(&problem) {
                self.problems.push(problem);
            }
        }
        self.problems.sort_by_key(|problem| !problem.is_fatal);
    }

    /// Whether the host calls the guard.
    pub fn is_active(&self) -> bool {
        matches!(self.state, State::Auditing | State::Enforcing)
    }

    /// The worst problem with its fix, in one sentence; empty if there is none.
    pub fn summary(&self) -> String {
        self.problems.first().map(|problem| format!("{}; {}", problem.what, problem.fix)).unwrap_or_default()
    }
}

/// A configuration file of the host.
struct Config {
    path: PathBuf,
    scope: Scope,
    holds_settings: bool,
    text: String,
    root: Node,
}

/// The host's files that bear on hooks, weakest first, and a problem for each that cannot be read.
fn read_configs(site: &Site, host: &'static Host, files: &[Found]) -> (Vec<Config>, Vec<Problem>) {
    let own: Vec<_> = [Scope::User, Scope::Project]
        .into_iter()
        .filter_map(|scope| Some((scope, site.hook_file(host, scope)?)))
        .collect();
    let mut wanted: Vec<_> = own
        .iter()
        .filter(|(_, path)| path.extension().is_some_and(|end| end != "js"))
        .map(|(scope, path)| (*scope, path, true))
        .collect();
    for file in files.iter().filter(|file| file.host == host && !own.iter().any(|(_, path)| *path == file.path)) {
        // Claude Code's large state file has settings too, but none about hooks.
        if let Kind::Config(config) = file.kind
            && (config.hooks || config.settings && file.path.ends_with("settings.json"))
        {
            wanted.push((file.scope, &file.path, config.settings));
        }
    }
    wanted.sort_by_key(|(scope, ..)| *scope as u8);

    let (mut configs, mut problems) = (Vec::new(), Vec::new());
    for (scope, path, holds_settings) in wanted {
        let parse = |text: String| {
            let root = Node::parse(&text, format_of(path)).map_err(|error| Error::invalid(path, error.to_string()))?;
            Ok(Config { path: path.clone(), scope, holds_settings, text, root })
        };
        match crate::change::read(path).and_then(|text| text.map(parse).transpose()) {
            Ok(config) => configs.extend(config),
            Err(error) => {
                let is_fatal = own.first().is_some_and(|(_, user)| user == path);
                problems.push(Problem { is_fatal, ..Problem::unreadable(site, path, &error) });
            }
        }
    }
    (configs, problems)
}

/// The tree of a file that is only consulted. One that cannot be read says nothing, to the host as to us.
fn consult(path: Option<PathBuf>) -> Option<Node> {
    let path = path?;
    Node::parse(&files::read_text(&path, files::CONFIG_LIMIT).ok()??, format_of(&path)).ok()
}
