//! Vets agent configuration and skills.
//!
//! `config` and `skills` find the files. An `Audit` reads each as a `Document` and hands its parts on: whatever would
//! run goes to the action engine (`code`), and whatever a model would read goes to `chaperon-prose` (`instructions`).
//! Nothing that is found is ever run.

mod audit;
mod code;
mod config;
mod document;
mod frontmatter;
mod grade;
mod habits;
mod instructions;
mod manifests;
mod rules;
mod scripts;
mod skills;
mod survey;

use std::path::{Path, PathBuf};

use chaperon_actions::Engine;
use chaperon_hosts::files::Machine;
use chaperon_model::Report;
use chaperon_policy::Policy;
use chaperon_secrets::Scanner;

pub use crate::rules::RULES;
pub use crate::skills::{Inventory, Label, Skill};
use crate::survey::Survey;

/// Whose files to read.
#[derive(Clone, Copy, Debug)]
pub enum Reach<'p> {
    /// The user's, the administrator's and those of the project at this absolute path.
    Machine(&'p Path),
    /// Only those in the folder at this absolute path.
    Folder(&'p Path),
}

/// The way in. Free to build.
pub struct Vetter<'a> {
    engine: Engine<'a>,
    scanner: &'a Scanner,
    machine: Machine,
}

impl<'a> Vetter<'a> {
    /// A vetter that judges commands under `policy`, for the user whose home is `home`.
    pub fn new(policy: &'a Policy, scanner: &'a Scanner, home: &Path) -> Self {
        Self { engine: Engine::new(policy, scanner), scanner, machine: Machine::new(home) }
    }

    /// The same for another machine, such as an isolated one.
    #[must_use]
    pub fn on(self, machine: Machine) -> Self {
        Self { machine, ..self }
    }

    /// The [configuration](Self::configuration), and the skills that come with the project.
    pub fn vet(&self, reach: Reach) -> Report {
        let survey = Survey::new(self, reach);
        let mut report = config::vet(self, &survey);
        report.merge(skills::of_project(self, &survey));
        audit::consolidate(report)
    }

    /// Settings, hooks, MCP servers, instruction files and plugins, but no skills.
    pub fn configuration(&self, reach: Reach) -> Report {
        audit::consolidate(config::vet(self, &Survey::new(self, reach)))
    }

    /// The skills that a host would load in `project`, or those of them whose name or source holds `query`.
    pub fn installed_skills(&self, project: &Path, query: Option<&str>) -> (Report, Inventory) {
        skills::installed(self, &Survey::new(self, Reach::Machine(project)), query)
    }

    /// The skills at or below the absolute `paths`, as they would act in `project`.
    pub fn skills_at(&self, paths: &[PathBuf], project: &Path, query: Option<&str>) -> (Report, Inventory) {
        skills::at(self, paths, project, query)
    }

    /// Vets `bytes` as if they were the file of a skill at `path`, whose name decides how they are read.
    pub fn bundled_file(&self, path: &Path, bytes: &[u8]) -> Report {
        skills::in_memory(self, path, bytes)
    }
}
