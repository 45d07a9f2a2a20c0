//! Routes the local MCP servers of a configuration file through the gateway, and back.

mod launch;
mod survey;

use std::path::{Path, PathBuf};

use chaperon_hosts::Host;
use chaperon_hosts::files::{Kind, Scope, classify};
use chaperon_store::{Error, Result, project_root};

use self::launch::{Launch, launches};
pub use self::survey::{Listed, Survey};
use crate::change::refusal;
use crate::document::{Document, Splice, format_of};
use crate::invocation::PORTABLE;
use crate::ledger::{Ledger, Notes};
use crate::{Change, Site};

/// Where a file of no known host may keep its servers.
const USUAL_TABLES: &[&str] = &["mcpServers", "servers", "mcp_servers", "mcp", "mcp/servers", "projects/*/mcpServers"];

/// The note on a file in which we have wrapped a server. One that was named by hand is found in no other way.
const WRAPPED: &str = "wrapped";

/// A file that may declare MCP servers.
pub struct ServerFile {
    /// Where it is.
    pub path: PathBuf,
    /// Whether other machines read it too, so that it must not name a path of this one.
    pub is_shared: bool,
    host: Option<&'static Host>,
    tables: &'static [&'static str],
}

/// How wrapped servers start the gateway.
#[derive(Clone, Copy)]
pub struct Gateway<'a> {
    /// The binary, for files that are not shared.
    pub program: &'a str,
    /// A policy file to use in place of the user's.
    pub policy: Option<&'a str>,
}

/// A declared server.
pub struct Server {
    name: String,
    /// The project that it is for, in a file that lists servers by project.
    project: Option<String>,
    /// How it was found.
    pub standing: Standing,
    /// Whether the change is about it.
    pub is_changed: bool,
}

impl Server {
    /// Its name, with its project if the file has several.
    pub fn label(&self, site: &Site) -> String {
        let project = self.project.iter().map(|project| format!(" ({})", site.dirs.shorten(Path::new(project))));
        [self.name.clone()].into_iter().chain(project).collect()
    }
}

/// Whether a server's calls pass the gateway.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// They do, by way of this program.
    Protected(String),
    /// They could.
    Unprotected,
    /// It is reached over the network.
    Remote,
    /// It is Chaperon's own, which only reads.
    Ours,
    /// It cannot be wrapped, for this reason.
    Unfit(&'static str),
}

impl ServerFile {
    /// The user's and the project's files that exist.
    pub fn all(site: &Site) -> Vec<Self> {
        // The servers of a development container start inside it, where this binary is not.
        let files = site
            .files()
            .into_iter()
            .filter(|file| file.scope != Scope::Managed && !file.path.ends_with("devcontainer.json"));
        let of_servers = files.filter_map(|file| {
            Some(Self {
                tables: tables(file.kind)?,
                is_shared: file.scope == Scope::Project,
                host: Some(file.host),
                path: file.path,
            })
        });
        of_servers.collect()
    }

    /// The file at `path`, which need not be a known host's.
    pub fn named(site: &Site, path: &Path) -> Result<Self> {
        // A link keeps its own name, which tells whose file it is.
        let path = site.cwd.join(path);
        let folder = path.metadata().and_then(|_| path.with_file_name("").canonicalize()).map_err(Error::io(&path))?;
        let path = folder.join(path.file_name().unwrap_or_default());
        if let Some(known) = Self::all(site).into_iter().find(|file| crate::site::is_same_file(&file.path, &path)) {
            return Ok(known);
        }
        let class = classify(&path, &site.dirs.home);
        let is_in_repository = folder != site.dirs.home && project_root(&folder, &site.dirs.home).join(".git").exists();
        let is_shared = class.map_or(is_in_repository, |class| class.scope == Scope::Project);
        Ok(Self {
            tables: class.and_then(|class| tables(class.kind)).unwrap_or(USUAL_TABLES),
            is_shared,
            host: class.map(|class| class.host),
            path,
        })
    }

    /// Its servers.
    pub fn servers(&self, site: &Site) -> Result<Vec<Server>> {
        Ok(self.edit(site, |_, _, _| Vec::new())?.1)
    }

    /// Wraps every local server, and renews the wrappers that name another binary or policy.
    pub fn protect(&self, site: &Site, gateway: Gateway<'_>) -> Result<(Change, Vec<Server>)> {
        let gateway = Gateway { program: if self.is_shared { PORTABLE } else { gateway.program }, ..gateway };
        let (mut change, servers) = self.edit(site, |document, launch, notes| match launch.standing() {
            Standing::Unprotected => launch.wrap(document, gateway, notes),
            Standing::Protected(_) => launch.renew(document, gateway),
            _ => Vec::new(),
        })?;
        if self.is_shared && gateway.policy.is_some() && !change.is_empty() {
            let cause = "a project's file must not name a policy of this machine; leave out --policy, \
                         and put the project's rules in .chaperon.toml";
            return Err(Error::invalid(&self.path, cause));
        }
        change.notes.insert(WRAPPED.to_owned(), String::new());
        Ok((change, servers))
    }

    /// Unwraps every server.
    pub fn unprotect(&self, site: &Site) -> Result<(Change, Vec<Server>)> {
        let (mut change, servers) = self.edit(site, |document, launch, notes| launch.unwrap(document, notes))?;
        change.notes.remove(WRAPPED);
        Ok((change, servers))
    }

    fn edit(
        &self,
        site: &Site,
        splices_of: impl Fn(&Document, &Launch<'_>, &mut Notes) -> Vec<Splice>,
    ) -> Result<(Change, Vec<Server>)> {
        let mut change = Change::start(site, &self.path)?;
        let document = Document::parse(change.text(), format_of(&self.path)).map_err(refusal(&self.path))?;
        let (mut splices, mut servers) = (Vec::new(), Vec::new());
        for launch in self.tables.iter().flat_map(|table| launches(&document.root, table)) {
            let own = splices_of(&document, &launch, &mut change.notes);
            let project = (launch.keys[0] == "projects").then(|| launch.keys[1].to_owned());
            servers.push(Server {
                name: launch.server.key.clone(),
                project,
                standing: launch.standing(),
                is_changed: !own.is_empty(),
            });
            splices.extend(own);
        }
        if !splices.is_empty() {
            change.after = Some(document.with(splices).map_err(refusal(&self.path))?.text);
        }
        Ok((change, servers))
    }
}

/// Whether a server of the user's starts the gateway at `program`, or might.
pub(crate) fn any_names(site: &Site, program: &Path) -> bool {
    let ledger = Ledger::load(&site.dirs);
    let named = ledger.files_with(WRAPPED).filter_map(|path| ServerFile::named(site, path).ok());
    let names = |server: &Server| matches!(&server.standing, Standing::Protected(path) if program == path);
    named.chain(ServerFile::all(site)).any(|file| file.servers(site).map_or(true, |servers| servers.iter().any(names)))
}

fn tables(kind: Kind) -> Option<&'static [&'static str]> {
    if let Kind::Config(config) = kind { Some(config.servers).filter(|tables| !tables.is_empty()) } else { None }
}
