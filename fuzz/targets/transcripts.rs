//! Any file, read as any host's transcript, is scanned to its end.

#![no_main]

use chaperon_history::{Filter, Machine, Scan};
use chaperon_hosts::HOSTS;
use chaperon_policy::Policy;
use chaperon_secrets::Scanner;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (home, dirs) = chaperon_fuzz::home();
    let path = home.path().join("session.jsonl");
    std::fs::write(&path, bytes).unwrap();
    let (filter, machine) = (Filter::default(), Machine::new(&dirs.home));
    let mut listing = chaperon_history::discover_paths(&machine, &[path], &filter).unwrap();
    // What no host is recognised in is read as each kind of file in turn.
    if let Some(file) = listing.files.first_mut().filter(|file| file.host.is_none()) {
        let host = HOSTS[bytes.len() % HOSTS.len()];
        let layouts: Vec<_> = (host.sessions.stores)(&machine).into_iter().flat_map(|store| store.layouts).collect();
        let Some(layout) = layouts.iter().cycle().nth(bytes.len() / HOSTS.len()) else { return };
        (file.host, file.role, file.format) = (Some(host), layout.role, layout.format);
    }
    let (policy, scanner) = (&Policy::default(), &Scanner::built_in());
    let scan = Scan {
        filter: &filter,
        scanner,
        policy,
        repository: &dirs.home,
        home: &dirs.home,
        progress: &|_| (),
        cancelled: &|| false,
    };
    let lines = 1 + bytes.iter().filter(|&&byte| byte == b'\n').count() as u64;
    for finding in chaperon_history::check(&listing, &scan).report.findings {
        assert!(finding.locations.iter().filter_map(|location| location.line).all(|line| line <= lines), "{finding:?}");
    }
});
