//! The tools that the server has advertised.

use std::collections::BTreeMap;

use chaperon_model::Rule;

use crate::schema::Schema;

pub(super) enum Tool {
    Callable {
        schema: Schema,
        description: String,
        destructive: bool,
    },
    /// It broke `rule`, and the user has not accepted the definition with this digest.
    Held {
        rule: &'static Rule,
        digest: String,
    },
}

#[derive(Default)]
pub(super) struct Catalog {
    tools: BTreeMap<String, Tool>,
    progress: Progress,
}

#[derive(Default, PartialEq)]
enum Progress {
    /// Pages may be missing anywhere.
    #[default]
    Partial,
    /// Every page before this cursor is here.
    Before(String),
    Complete,
}

impl Catalog {
    pub(super) fn get(&self, name: &str) -> Option<&Tool> {
        self.tools.get(name)
    }

    /// Whether a tool that is not here does not exist.
    pub(super) fn is_complete(&self) -> bool {
        self.progress == Progress::Complete
    }

    /// Adds the page that `cursor` asked for. A first page starts over, so that a withdrawn tool is forgotten.
    pub(super) fn add_page(&mut self, cursor: Option<String>, tools: Vec<(String, Tool)>, next: Option<String>) {
        if cursor.is_none() {
            self.tools.clear();
        }
        if cursor.is_none_or(|cursor| self.progress == Progress::Before(cursor)) {
            self.progress = next.map_or(Progress::Complete, Progress::Before);
        }
        self.tools.extend(tools);
    }
}
