//! Everything that applies to one call besides the event itself.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use chaperon_hosts::hooks::Event;
use chaperon_policy::{Mode, Policy};
use chaperon_secrets::Scanner;
use chaperon_store::baseline::Index;
use chaperon_store::log::Log;
use chaperon_store::policy::{REPOSITORY_FILE, Sources};
use chaperon_store::{Dirs, project_root};

use crate::Options;

/// Stands in for a home that cannot be found. Nothing below it can be read or created.
const NOWHERE: &str = "/dev/null/home";

/// What went wrong with Chaperon's own files or command line. None of it keeps an action from being judged.
#[derive(Debug, Default)]
pub(crate) struct Trouble(RefCell<Vec<String>>);

impl Trouble {
    pub(crate) fn add(&self, message: impl ToString) {
        self.0.borrow_mut().push(message.to_string());
    }

    /// The value of `result`, or else none, and its error is kept.
    pub(crate) fn check<T>(&self, result: chaperon_store::Result<T>) -> Option<T> {
        result.map_err(|error| self.add(error)).ok()
    }

    pub(crate) fn messages(&self) -> Vec<String> {
        self.0.borrow().clone()
    }
}

pub(crate) struct Setting<'a> {
    pub(crate) options: &'a Options,
    pub(crate) dirs: Dirs,
    pub(crate) cwd: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) policy: Policy,
    pub(crate) scanner: Scanner,
    pub(crate) mode: Mode,
    pub(crate) is_strict: bool,
    pub(crate) trouble: Trouble,
    baseline: OnceCell<Index>,
}

impl<'a> Setting<'a> {
    pub(crate) fn load(options: &'a Options, dirs: chaperon_store::Result<Dirs>, event: &Event<'_>) -> Self {
        let trouble = Trouble::default();
        for mistake in &options.mistakes {
            trouble.add(format!("in the hook's command, {mistake}; `chaperon setup --update` writes it anew"));
        }
        let dirs = trouble.check(dirs).unwrap_or_else(|| Dirs::under(Path::new(NOWHERE)));
        let named = event.cwd.as_deref().map(PathBuf::from).filter(|cwd| cwd.has_root());
        let cwd = named.or_else(|| std::env::current_dir().ok()).unwrap_or_else(|| dirs.home.clone());

        // An agent that moves to another folder must not leave the project's policy behind, nor make that folder the
        // project, in which it may delete freely.
        let nearest = project_root(&cwd, &dirs.home);
        let started_in = event.root.as_deref().filter(|root| {
            *root != nearest && *root != cwd && root.has_root() && !dirs.home.starts_with(root) && cwd.is_dir()
        });
        let started_in = started_in.map(|root| project_root(root, &dirs.home));
        let with = |file: &str| started_in.filter(|_| !nearest.join(file).exists()).unwrap_or(nearest);
        let project = with(".git").to_owned();
        let sources = Sources::new(&dirs, options.policy.as_deref(), with(REPOSITORY_FILE));

        let (policy, errors) = sources.load_or_built_in();
        for error in errors {
            trouble.add(format!("{error}; until then that file is ignored"));
        }
        Self {
            options,
            scanner: chaperon_store::scanner(&dirs, &policy),
            mode: options.mode.unwrap_or_else(|| policy.mode(event.host.id)),
            is_strict: options.strict || policy.is_strict(),
            dirs,
            cwd,
            project,
            policy,
            trouble,
            baseline: OnceCell::new(),
        }
    }

    /// Whether the baseline calls a finding a false alarm. A broken one accepts nothing.
    pub(crate) fn accepts(&self, fingerprint: &str) -> bool {
        let open = || self.trouble.check(Index::open(&self.dirs)).unwrap_or_default();
        self.baseline.get_or_init(open).accepts(fingerprint)
    }

    pub(crate) fn log(&self) -> Log {
        Log::locate(&self.dirs, self.options.log.as_deref())
    }
}
