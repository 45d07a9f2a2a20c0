//! Which sessions are running. What a host writes to a file after it was replaced would be lost.

use std::fs;
use std::time::Duration;

use chaperon_hosts::sessions::{Announcement, announcement_folders};
use chaperon_model::Route;
use chaperon_store::files;
use chaperon_store::process::{self, Writers};
use foldhash::HashSet;
use jiff::Timestamp;

use crate::{Listing, Machine, Role, StoreFile};

/// A file must have rested this long to be replaced, since some hosts open it anew for each record.
const QUIET: Duration = Duration::from_secs(1);
const ANNOUNCEMENT_LIMIT: u64 = 1 << 20;

pub(super) struct Live {
    writers: Writers,
    sessions: HashSet<String>,
    hosts: HashSet<&'static str>,
}

impl Live {
    pub(super) fn now(listing: &Listing, machine: &Machine) -> Self {
        let mut live = Self { writers: Writers::now(), sessions: HashSet::default(), hosts: HashSet::default() };
        for file in listing.files.iter().filter(|file| live.writers.have(&file.path)) {
            live.sessions.insert(file.session.clone());
            live.hosts.extend(file.host.map(|host| host.id));
        }
        for (host, folder) in announcement_folders(machine) {
            let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            // The other files there hold keys.
            for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
                let json = files::read(&path, ANNOUNCEMENT_LIMIT).ok().flatten().unwrap_or_default();
                if let Some(running) = Announcement::parse(&json).filter(|each| process::is_running(each.process)) {
                    live.sessions.insert(running.session);
                    live.hosts.insert(host.id);
                }
            }
        }
        live.sessions.remove("");
        live
    }

    pub(super) fn has(&self, file: &StoreFile) -> bool {
        // A running host reads its snapshot of the shell back for each command.
        let is_snapshot = file.role == Role::Side(Route::Environment);
        self.sessions.contains(&file.session)
            || is_snapshot && file.host.is_some_and(|host| self.hosts.contains(host.id))
            || self.writers.have(&file.path)
    }
}

/// Gives a host that wrote one of the files just now the time to do so again.
pub(super) fn await_quiet<'a>(files: impl Iterator<Item = &'a StoreFile>) {
    let youngest = files.filter_map(|file| Timestamp::now().duration_since(file.modified).try_into().ok()).min();
    std::thread::sleep(QUIET.saturating_sub(youngest.unwrap_or(QUIET)));
}

/// Whether the file has not changed since it was listed, and so since before it was read.
pub(super) fn is_as_listed(file: &StoreFile) -> bool {
    file.path.metadata().is_ok_and(|now| {
        let modified = now.modified().ok().and_then(|time| Timestamp::try_from(time).ok());
        now.len() == file.size && modified == Some(file.modified)
    })
}
