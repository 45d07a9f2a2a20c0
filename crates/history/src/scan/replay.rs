//! Judges past actions as the guard would have, where and when they took place.

use std::path::Path;

use chaperon_actions::{Context, Engine, Memory, Ruling};
use chaperon_hosts::sessions::Timeline;
use chaperon_model::{Action, Verdict};
use chaperon_policy::Policy;

use super::Scan;
use crate::filter::{SEPARATORS, is_within};

/// How many sessions of one file are followed at a time. Only a database interleaves them.
const OPEN_SESSIONS: usize = 64;

pub(super) struct Replay<'a> {
    scan: &'a Scan<'a>,
    /// The policy without the layer of the current repository.
    elsewhere: Policy,
    home: String,
    repository: String,
}

impl<'a> Replay<'a> {
    pub(super) fn new(scan: &'a Scan<'a>) -> Self {
        let elsewhere = Policy { user: scan.policy.user.clone(), ..Policy::default() };
        let [home, repository] = [scan.home, scan.repository].map(|path| path.to_string_lossy().into_owned());
        Self { scan, elsewhere, home, repository }
    }

    /// The objections to an action, strictest first.
    pub(super) fn judge(&self, action: &Action, timeline: &Timeline, memory: &mut Memory) -> Vec<Ruling> {
        let policy = if is_within(&timeline.project, &self.repository) { self.scan.policy } else { &self.elsewhere };
        let mut rulings = Engine::new(policy, self.scan.scanner).judge(action, &self.context(timeline), memory).rulings;
        rulings.retain(|ruling| ruling.verdict != Verdict::Allow);
        rulings
    }

    fn context(&self, Timeline { project, cwd, .. }: &Timeline) -> Context {
        if project.is_empty() {
            // Relative paths are then inside the project, and nothing else is.
            let unknown = self.scan.home.join("project");
            return Context::offline(self.scan.home, &unknown, &unknown);
        }
        let home = if is_within(project, &self.home) { None } else { home_around(project) };
        Context::offline(home.map_or(self.scan.home, Path::new), Path::new(cwd), Path::new(project))
    }
}

/// The home that a directory of another user or machine lies in.
fn home_around(directory: &str) -> Option<&str> {
    let names = Vec::from_iter(directory.splitn(4, SEPARATORS));
    let depth = match names[..] {
        ["", "root", ..] => 2,
        ["", "home", user, ..] | [_, "Users", user, ..] if !user.is_empty() => 3,
        _ => return None,
    };
    directory.get(..names[..depth].iter().map(|name| name.len()).sum::<usize>() + depth - 1)
}

/// What is remembered of each session in a file, the latest last.
#[derive(Default)]
pub(super) struct Sessions<T>(Vec<(String, T)>);

impl<T: Default> Sessions<T> {
    pub(super) fn get(&mut self, id: &str) -> &mut T {
        match self.0.iter().rposition(|(open, _)| open == id) {
            Some(index) => self.0[index..].rotate_left(1),
            None => {
                self.0.drain(..self.0.len().saturating_sub(OPEN_SESSIONS - 1));
                self.0.push((id.to_owned(), T::default()));
            }
        }
        let latest = self.0.len() - 1;
        &mut self.0[latest].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_foreign_directory_names_its_home() {
        let homes = ["/home/ann/app/src", "/Users/ann", r"C:\Users\ann\app", "/root/app"].map(home_around);
        assert_eq!(homes, ["/home/ann", "/Users/ann", r"C:\Users\ann", "/root"].map(Some));
        assert_eq!(["/srv/app", "/home", "/home/", ""].map(home_around), [None; 4]);
    }
}
