//! Finds the ways by which a host calls the guard, and what is wrong with each.

use std::path::{Path, PathBuf};

use chaperon_hosts::Host;
use chaperon_hosts::files::install::{Entries, Hook, Install, Layout, Plugin};
use chaperon_hosts::files::{Format, Scope};
use chaperon_hosts::hooks::Stage;
use chaperon_policy::Policy;
use chaperon_store::files;
use chaperon_store::policy::Sources;

use super::{Config, Problem, Route, consult};
use crate::change::read;
use crate::document::{Document, format_of};
use crate::entries::{Editor, Entry};
use crate::invocation::{Invocation, PORTABLE, Wanted};
use crate::ledger::Notes;
use crate::{Site, plugins, program, shim};

pub(super) fn find(
    site: &Site,
    policy: &Policy,
    host: &'static Host,
    install: &'static Install,
    configs: &[Config],
) -> Vec<Route> {
    let inspector = Inspector { site, policy, host, install };
    match install.layout {
        Layout::Shim(source) => {
            [Scope::User, Scope::Project].into_iter().filter_map(|scope| inspector.shim(source, scope)).collect()
        }
        Layout::Entries(layout) => {
            let plugin = install.plugin.and_then(|plugin| inspector.plugin(layout, plugin, configs));
            configs.iter().filter_map(|config| inspector.file(layout, config)).chain(plugin).collect()
        }
    }
}

struct Inspector<'a> {
    site: &'a Site,
    policy: &'a Policy,
    host: &'static Host,
    install: &'static Install,
}

/// Where a route's hooks come from.
struct Origin {
    /// As people know it.
    name: String,
    /// As the host's record of trust knows it.
    key: String,
    /// The plugin's folder.
    plugin: Option<PathBuf>,
    scope: Scope,
    /// What brings the hooks up to date.
    update: String,
}

impl Inspector<'_> {
    fn origin(&self, path: &Path, scope: Scope) -> Origin {
        let update = match scope {
            _ if self.site.hook_file(self.host, scope).is_none_or(|own| own != path) => {
                format!("copy in what `chaperon setup --agent {} --print` shows", self.host.id)
            }
            Scope::Project => "run `chaperon setup --update --scope project`".to_owned(),
            _ => "run `chaperon setup --update`".to_owned(),
        };
        Origin { name: self.site.show(path), key: path.to_string_lossy().into_owned(), plugin: None, scope, update }
    }

    fn shim(&self, source: &str, scope: Scope) -> Option<Route> {
        let path = self.site.hook_file(self.host, scope)?;
        let text = read(&path).ok()??;
        let (invocation, origin) = (shim::invocation(&text)?, self.origin(&path, scope));
        let mut route = self.route(&origin, &invocation);
        if shim::write(self.host, source, Some(&invocation), Wanted::default()) != text.replace("\r\n", "\n") {
            route.problems.push(origin.outdated());
        }
        Some(route)
    }

    fn file(&self, layout: &'static Entries, config: &Config) -> Option<Route> {
        let origin = self.origin(&config.path, config.scope);
        let format = format_of(&config.path);
        let mut route = self.entries(layout, &origin, Document::parse(&config.text, format).ok()?)?;
        if format == Format::Json {
            let skips = |cause| format!("it skips {} ({cause})", origin.name);
            if let Err(error) = layout.liberties.parse(&config.text) {
                route.problems.push(Problem::fatal(skips(error.to_string()), "make the file plain JSON"));
            }
            let is_unknown = |key: &&String| layout.only_keys.is_some_and(|known| !known.contains(&key.as_str()));
            if let Some(key) = config.root.members().iter().map(|member| &member.key).find(is_unknown) {
                route.problems.push(Problem::fatal(skips(format!("it does not know `{key}`")), "remove that key"));
            }
        }
        Some(route)
    }

    fn plugin(&self, layout: &'static Entries, plugin: Plugin, configs: &[Config]) -> Option<Route> {
        let machine = &self.site.machine;
        let mut id = plugins::NAME;
        if let Some(table) = plugin.listed_in {
            let listed = configs.iter().flat_map(|config| config.root.get(table).members());
            let listing = listed.rev().find(|listing| listing.key.split('@').next() == Some(plugins::NAME))?;
            (listing.scalar().or(listing.get("enabled").scalar()) != Some(false)).then_some(())?;
            id = &listing.key;
        }
        if let Some((file, disables)) = plugin.disabled_by {
            consult(machine.path(file)).is_none_or(|root| !disables(&root, &self.site.cwd)).then_some(())?;
        }
        // Older versions stay beside the one in use for a while.
        let age = |folder: &PathBuf| folder.metadata().and_then(|folder| folder.created().or(folder.modified())).ok();
        let (folder, text) = match plugin.copy {
            Some(copy) => {
                let folder = machine.find(copy).into_iter().max_by_key(age)?;
                let text = read(&folder.join(plugin.hooks)).ok()??;
                (Some(folder), text)
            }
            None => (None, plugins::hooks(self.host)?),
        };
        let update = format!("update the plugin in {}", self.host.name);
        let origin = Origin {
            name: "the plugin".to_owned(),
            key: format!("{id}:{}", plugin.hooks),
            plugin: folder,
            scope: Scope::User,
            update,
        };
        self.entries(layout, &origin, Document::parse(text, Format::Json).ok()?)
    }

    fn entries(&self, layout: &'static Entries, origin: &Origin, document: Document) -> Option<Route> {
        let editor = Editor::new(self.host, layout, origin.scope);
        let mut entries = editor.find(&document.root);
        entries.retain(|entry| entry.invocation.options.agent.is_none_or(|agent| agent == self.host));
        let before_tool = || self.host.wiring().iter().filter(|wire| wire.stage == Stage::BeforeTool);
        let main =
            entries.iter().find(|entry| before_tool().any(|wire| wire.event == entry.event)).or(entries.first())?;
        let mut route = self.route(origin, &main.invocation);
        route.problems.extend(self.distrust(origin, &entries));

        let missing = before_tool()
            .find(|wire| !entries.iter().any(|entry| entry.event == wire.event && !Editor::is_hindered(entry)));
        let (missing, text) = (missing.map(|wire| wire.event), document.text.clone());
        if let Some(event) = missing {
            route
                .problems
                .push(Problem::fatal(format!("{} has no working hook for {event}", origin.name), &origin.update));
        } else if editor.wire(document, Wanted::default(), &mut Notes::new()).is_ok_and(|wired| wired.text != text) {
            route.problems.push(origin.outdated());
        }
        Some(route)
    }

    fn distrust(&self, origin: &Origin, entries: &[Entry<'_>]) -> Option<Problem> {
        let trust = self.install.trust.filter(|_| origin.scope != Scope::Managed)?;
        let record = consult(self.site.machine.path(trust.file));
        if origin.scope == Scope::Project
            && !record.as_ref().is_some_and(|record| (trust.has_project)(record, &self.site.project))
        {
            let fix = format!("start `{}` here and trust the folder", self.install.program);
            return Some(Problem::fatal("it skips the hooks of a project that it does not trust", fix));
        }
        let review = trust.hooks?;
        let is_trusted = |entry: &Entry<'_>| {
            let hook = Hook {
                source: &origin.key,
                plugin: origin.plugin.as_deref(),
                event: entry.event,
                position: entry.position,
                matcher: entry.matcher,
                entry: entry.node,
            };
            record.as_ref().is_some_and(|record| (review.has_hook)(record, &hook))
        };
        let what = format!("it skips the hooks of {} until you trust them", origin.name);
        (!entries.iter().all(is_trusted)).then(|| Problem::fatal(what, review.step))
    }

    fn route(&self, origin: &Origin, invocation: &Invocation) -> Route {
        let options = &invocation.options;
        let (program, problem) = self.program(origin, invocation);
        let mut problems = Vec::from_iter(problem);
        let named = options.policy.as_deref().map(|path| {
            let (policy, errors) = Sources::new(&self.site.dirs, Some(path), &self.site.project).load_or_built_in();
            problems.extend(
                errors.iter().map(|error| Problem::minor(error.to_string(), "until then the built-in policy applies")),
            );
            policy
        });
        let policy = named.as_ref().unwrap_or(self.policy);
        let mode = options.mode.unwrap_or_else(|| policy.mode(self.host.id));
        Route {
            source: origin.name.clone(),
            scope: origin.scope,
            program,
            strict: options.strict || policy.is_strict(),
            mode,
            problems,
        }
    }

    fn program(&self, origin: &Origin, invocation: &Invocation) -> (Option<PathBuf>, Option<Problem>) {
        let (site, update) = (self.site, &origin.update);
        let named = invocation.path(&site.dirs.home).map(|path| site.project.join(path));
        let is_named = named.is_some();
        let Some(path) = named.or_else(|| site.machine.programs(&invocation.program).into_iter().next()) else {
            let what = format!("{} calls `chaperon`, which is not on the PATH", origin.name);
            return (
                None,
                Some(Problem::fatal(what, "install Chaperon into a folder on the PATH, or run `chaperon setup`")),
            );
        };
        let shown = site.show(&path);
        if !files::is_executable(&path) {
            return (
                None,
                Some(Problem::fatal(format!("the hook calls {shown}, which is missing or cannot be run"), update)),
            );
        }
        if is_named
            && origin.scope == Scope::Project
            && site.machine.programs(PORTABLE).iter().all(|known| *known != path)
        {
            let what = format!("the hook calls {shown}, which the repository chose and which may be anything");
            return (None, Some(Problem::fatal(what, update)));
        }
        let problem = if path == program::copy_path(site) {
            let is_stale = program::running().is_ok_and(|running| !program::has_same_bytes(&running, &path));
            is_stale.then(|| {
                Problem::minor(format!("the hook is outdated: {shown} is another build than this one"), update)
            })
        } else if program::is_launcher(&path) {
            let fix = if is_named { update } else { "run `chaperon setup`, which names the native binary" };
            Some(Problem::minor(format!("{shown} is a script, which slows every call down"), fix))
        } else {
            (is_named && !program::lasts(site, &path))
                .then(|| Problem::minor(format!("the hook calls {shown}, which may be cleaned away"), update))
        };
        (Some(path), problem)
    }
}

impl Origin {
    fn outdated(&self) -> Problem {
        Problem::minor(format!("the hooks of {} are outdated", self.name), &self.update)
    }
}
