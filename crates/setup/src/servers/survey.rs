//! Which MCP servers pass the gateway, and which could.

use std::path::Path;

use chaperon_hosts::Host;
use chaperon_store::files;
use serde::Serialize;

use super::{ServerFile, Standing};
use crate::{Problem, Site};

/// The servers of the user and the project.
#[derive(Default)]
pub struct Survey {
    /// Those that start through the gateway.
    pub protected: Vec<Listed>,
    /// The local ones that do not.
    pub unprotected: Vec<Listed>,
    /// Those that are reached over the network.
    pub remote: Vec<Listed>,
    /// Files that cannot be read, and gateways that cannot start.
    pub problems: Vec<Problem>,
}

/// A server, as people know it.
#[derive(Serialize)]
pub struct Listed {
    /// Its name.
    pub name: String,
    /// The file that declares it.
    pub file: String,
}

impl Survey {
    /// Reads the files of `hosts`, or without any those of every host.
    pub fn of(site: &Site, hosts: &[&Host]) -> Self {
        let mut survey = Self::default();
        let is_wanted = |file: &ServerFile| hosts.is_empty() || file.host.is_some_and(|host| hosts.contains(&host));
        for file in ServerFile::all(site).into_iter().filter(is_wanted) {
            let servers = file.servers(site).unwrap_or_else(|error| {
                survey.problems.push(Problem::unreadable(site, &file.path, &error));
                Vec::new()
            });
            for server in servers {
                let listed = Listed { name: server.label(site), file: site.show(&file.path) };
                match &server.standing {
                    Standing::Protected(program) => {
                        survey.problems.extend(missing_gateway(site, &listed, program));
                        survey.protected.push(listed);
                    }
                    Standing::Unprotected | Standing::Unfit(_) => survey.unprotected.push(listed),
                    Standing::Remote => survey.remote.push(listed),
                    Standing::Ours => {}
                }
            }
        }
        survey
    }
}

fn missing_gateway(site: &Site, server: &Listed, program: &str) -> Option<Problem> {
    let path = Path::new(program);
    let fix = match path.components().count() {
        1 if site.machine.programs(program).is_empty() => {
            "install Chaperon into a folder on the PATH, or run `chaperon unprotect`"
        }
        _ if path.is_absolute() && !files::is_executable(path) => "run `chaperon protect`",
        _ => return None,
    };
    Some(Problem::fatal(format!("{} in {} cannot start, since {program} was not found", server.name, server.file), fix))
}
