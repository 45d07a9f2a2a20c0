//! Checks arguments against the tool's own JSON Schema.

use std::cell::LazyCell;

use jsonschema::{PatternOptions, Validator};
use serde_json::Value;

/// Zod writes look-ahead into the pattern of every e-mail address, so patterns may backtrack, but only this far.
const BACKTRACK_LIMIT: usize = 100_000;

type Compile = Box<dyn FnOnce() -> Result<Validator, String> + Send>;

/// A tool's input schema, compiled at the tool's first call.
pub(crate) struct Schema(LazyCell<Result<Validator, String>, Compile>);

/// Why arguments did not pass.
pub(crate) enum Failure {
    /// They break the schema. The text does not quote their values.
    Broken(String),
    /// The schema itself is invalid, or refers to another document.
    Unusable(String),
}

impl Schema {
    pub(crate) fn new(schema: Value) -> Self {
        let schema = if schema.is_null() { Value::Bool(true) } else { schema };
        Self(LazyCell::new(Box::new(move || {
            let patterns = PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT);
            let options = jsonschema::options().offline().should_validate_formats(false).with_pattern_options(patterns);
            options.build(&schema).map_err(|error| error.masked().to_string())
        })))
    }

    pub(crate) fn check(&self, arguments: &str) -> Result<(), Failure> {
        let validator = self.0.as_ref().map_err(|cause| Failure::Unusable(cause.clone()))?;
        let arguments: Value = serde_json::from_str(arguments).map_err(|error| Failure::Broken(error.to_string()))?;
        validator.validate(&arguments).map_err(|error| {
            Failure::Broken(match error.instance_path().as_str() {
                "" => error.masked_with("the call").to_string(),
                path => error.masked_with(format!("`{}`", &path[1..])).to_string(),
            })
        })
    }
}
