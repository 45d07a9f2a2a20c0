//! What the tools take. Schemas stay flat, with one type each, since some model providers refuse anything more.

use anyhow::{bail, ensure};
use chaperon_history::Filter;
use chaperon_history::recall::{Grouping, Window};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::app::App;
use crate::flags::filter::{parse_host, parse_since, resolve_project};

const DEFAULT_LIMIT: usize = 20;
const LARGEST_LIMIT: usize = 100;

pub struct Parameter {
    name: &'static str,
    kind: &'static str,
    description: &'static str,
    is_required: bool,
}

impl Parameter {
    pub const fn new(name: &'static str, kind: &'static str, description: &'static str) -> Self {
        Self { name, kind, description, is_required: false }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }
}

pub const HOURS: Parameter = Parameter::new("hours", "integer", "Only the last so many hours.");
pub const PROJECT: Parameter =
    Parameter::new("project", "string", "Only sessions in or below this folder, or in a folder of this name.");
pub const AGENT: Parameter = Parameter::new("agent", "string", "Only this agent's sessions, such as claude or codex.");
pub const OFFSET: Parameter = Parameter::new("offset", "integer", "Where the page starts: a result's next_offset.");
pub const LIMIT: Parameter = Parameter::new("limit", "integer", "Items on the page: 20 by default, 100 at most.");

pub fn schema(parameters: &[Parameter]) -> Map<String, Value> {
    let properties = parameters.iter().map(|it| (it.name, json!({ "type": it.kind, "description": it.description })));
    let required = parameters.iter().filter(|it| it.is_required).map(|it| it.name);
    Map::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties.collect()),
        ("required".into(), required.collect()),
        ("additionalProperties".into(), false.into()),
    ])
}

/// The arguments of any tool.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Arguments {
    pub hours: Option<u32>,
    pub project: Option<String>,
    agent: Option<String>,
    offset: usize,
    limit: Option<usize>,
    pub query: Option<String>,
    pub regex: bool,
    pub session_id: String,
    pub group_by: Option<Grouping>,
}

impl Arguments {
    pub fn parse(mut given: Map<String, Value>, parameters: &[Parameter]) -> anyhow::Result<Self> {
        // Models fill in what they do not mean to use with null or an empty string.
        given.retain(|_, value| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()));
        for (name, value) in &given {
            let known = || Vec::from_iter(parameters.iter().map(|it| it.name)).join(", ");
            ensure!(parameters.iter().any(|it| it.name == name), "there is no `{name}`; this tool takes {}", known());
            if let Err(error) = Self::deserialize(json!({ name: value })) {
                bail!("`{name}`: {error}");
            }
        }
        if let Some(missing) = parameters.iter().find(|it| it.is_required && !given.contains_key(it.name)) {
            bail!("`{}` is required", missing.name);
        }
        Ok(Self::deserialize(given)?)
    }

    pub fn filter(&self, app: &App) -> anyhow::Result<Filter> {
        let agent = self.agent.as_deref().map(parse_host).transpose();
        let since = self.hours.map(|hours| parse_since(&format!("{hours}h"))).transpose();
        Ok(Filter {
            agents: Vec::from_iter(agent.map_err(|advice| anyhow::anyhow!("`agent`: {advice}"))?),
            project: self.project.as_deref().map(|project| resolve_project(app, project)),
            session: None,
            since: since.map_err(anyhow::Error::msg)?,
        })
    }

    pub fn window(&self) -> Window {
        Window { offset: self.offset, limit: self.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, LARGEST_LIMIT) }
    }
}
