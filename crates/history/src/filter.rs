//! Which sessions a command is about.

use chaperon_hosts::Host;
use jiff::Timestamp;

/// Which sessions a command is about. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only these hosts', unless empty.
    pub agents: Vec<&'static Host>,
    /// Only those in or below this directory. A bare name stands for any directory of that name.
    pub project: Option<String>,
    /// Only those whose id starts with this.
    pub session: Option<String>,
    /// Only what was recorded from this time on.
    pub since: Option<Timestamp>,
}

impl Filter {
    /// Whether a host's files are wanted.
    pub fn has_host(&self, host: Option<&Host>) -> bool {
        self.agents.is_empty() || host.is_some_and(|host| self.agents.contains(&host))
    }

    /// Whether what a session in `directory` recorded at `time` is wanted.
    pub fn has(&self, session: &str, directory: &str, time: Timestamp) -> bool {
        self.has_session(session) && self.has_project(directory) && self.has_time(time)
    }

    /// Whether a session is wanted.
    pub fn has_session(&self, id: &str) -> bool {
        self.session.as_ref().is_none_or(|prefix| id.starts_with(prefix))
    }

    /// Whether a session in this directory is wanted.
    pub fn has_project(&self, directory: &str) -> bool {
        self.project.as_ref().is_none_or(|project| {
            if project.contains(SEPARATORS) {
                is_within(directory, project)
            } else {
                directory.split(SEPARATORS).any(|name| name == project)
            }
        })
    }

    /// Whether something recorded at this time is wanted.
    pub fn has_time(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since)
    }
}

/// A session may come from another platform than this one.
pub(crate) const SEPARATORS: [char; 2] = ['/', '\\'];

/// Whether `path` is `folder` or lies below it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    let mut names = path.split(SEPARATORS);
    !path.is_empty() && folder.trim_end_matches(SEPARATORS).split(SEPARATORS).all(|name| names.next() == Some(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_a_whole_folder_or_a_whole_name() {
        let has = |project: &str, path| Filter { project: Some(project.into()), ..Filter::default() }.has_project(path);
        assert!(has("/w/app", "/w/app") && has("/w/app/", "/w/app/src") && has("app", r"C:\w\app"));
        assert!(!has("/w/app", "/w/app2") && !has("app", "/w/apple") && !has("/", ""));
    }
}
