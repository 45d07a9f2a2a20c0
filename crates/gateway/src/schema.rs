//! Checks arguments against the tool's own JSON Schema.

use std::cell::OnceCell;

use chaperon_json::{Document, Kind, Value};
use jsonschema::{PatternOptions, Validator};
use serde_json::Value as Json;

/// Zod writes look-ahead into the pattern of every e-mail address, so patterns may backtrack, but only this far.
const BACKTRACK_LIMIT: usize = 100_000;

/// A tool's input schema.
pub(crate) struct Schema {
    source: Json,
    /// The first validator of a process costs 2 ms and 4 MB, and most calls need none.
    validator: OnceCell<Result<Validator, String>>,
}

/// Why arguments did not pass.
pub(crate) enum Failure {
    /// They break the schema. The text does not quote their values.
    Broken(String),
    /// The schema itself is invalid, or refers to another document.
    Unusable(String),
}

impl Schema {
    pub(crate) fn new(source: Json) -> Self {
        Self { source: if source.is_null() { true.into() } else { source }, validator: OnceCell::new() }
    }

    pub(crate) fn check(&self, arguments: &str) -> Result<(), Failure> {
        if plainly_fits(&self.source, Document::parse(arguments.as_bytes()).root()) {
            return Ok(());
        }
        self.validate(arguments)
    }

    fn validate(&self, arguments: &str) -> Result<(), Failure> {
        let validator = self.validator.get_or_init(|| {
            let patterns = PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT);
            let options = jsonschema::options().offline().should_validate_formats(false).with_pattern_options(patterns);
            options.build(&self.source).map_err(|error| error.masked().to_string())
        });
        let validator = validator.as_ref().map_err(|cause| Failure::Unusable(cause.clone()))?;
        let arguments: Json = serde_json::from_str(arguments).map_err(|error| Failure::Broken(error.to_string()))?;
        validator.validate(&arguments).map_err(|error| {
            Failure::Broken(match error.instance_path().as_str() {
                "" => error.masked_with("the call").to_string(),
                path => error.masked_with(format!("`{}`", &path[1..])).to_string(),
            })
        })
    }
}

/// Whether the commonest keywords are enough to show that `value` fits. False leaves the verdict to the validator.
fn plainly_fits(schema: &Json, value: Value<'_>) -> bool {
    let Some(keywords) = schema.as_object() else { return *schema == true };
    let has = |name: &Json| name.as_str().is_some_and(|name| value.get(name).kind() != Kind::Missing);
    let is = |choice: &Json| choice.as_str().is_some_and(|choice| value.is(choice));
    let members =
        || value.entries().filter_map(|(key, member)| Some((schema["properties"].get(&*key.text()?), member)));
    keywords.iter().all(|(keyword, rule)| match keyword.as_str() {
        "$schema" | "title" | "description" | "default" | "examples" | "format" => true,
        "type" => rule.as_str().is_some_and(|name| has_type(name, value)),
        "enum" => rule.as_array().is_some_and(|choices| choices.iter().any(is)),
        "anyOf" => rule.as_array().is_some_and(|choices| choices.iter().any(|choice| plainly_fits(choice, value))),
        "required" => rule.as_array().is_some_and(|names| names.iter().all(has)),
        "items" => value.items().all(|item| plainly_fits(rule, item)),
        "properties" => members().all(|(own, member)| own.is_none_or(|own| plainly_fits(own, member))),
        "additionalProperties" => members().all(|(own, member)| own.is_some() || plainly_fits(rule, member)),
        _ => false,
    })
}

fn has_type(name: &str, value: Value<'_>) -> bool {
    match name {
        "object" => value.kind() == Kind::Object,
        "array" => value.kind() == Kind::Array,
        "string" => value.kind() == Kind::String,
        "boolean" => value.scalar::<bool>().is_some(),
        "integer" => value.scalar::<i64>().is_some(),
        "number" => value.scalar::<f64>().is_some(),
        _ => value.raw() == b"null" && name == "null",
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::json;

    use super::*;

    fn schema(rng: &mut Rng, depth: u8) -> Json {
        if depth == 0 {
            return rng.bool().into();
        }
        let keyword = |rng: &mut Rng| match rng.u8(..9) {
            0 => ("enum", json!(["a", 1])),
            1 => ("anyOf", json!([schema(rng, depth - 1), schema(rng, depth - 1)])),
            2 => ("required", json!(["a"])),
            3 => ("items", schema(rng, depth - 1)),
            4 => ("properties", json!({ "a": schema(rng, depth - 1) })),
            5 => ("additionalProperties", schema(rng, depth - 1)),
            6 => ("minimum", json!(2)),
            _ => ("type", json!(rng.choice(["object", "array", "string", "boolean", "integer", "number", "null"]))),
        };
        (0..rng.u8(..3)).map(|_| keyword(rng)).collect()
    }

    fn value(rng: &mut Rng) -> Json {
        match rng.u8(..8) {
            0 => json!([value(rng)]),
            1 => json!({ "a": value(rng) }),
            2 => json!({ "a": value(rng), "b": value(rng) }),
            _ => json!(["a", "1", 1, 1.5, true, null, {}, []])[rng.usize(..8)].take(),
        }
    }

    #[test]
    fn what_plainly_fits_passes_the_validator() {
        let (mut rng, mut fitting) = (Rng::with_seed(1), 0);
        for _ in 0..500 {
            let schema = Schema::new(schema(&mut rng, 3));
            for arguments in (0..20).map(|_| value(&mut rng).to_string()) {
                if plainly_fits(&schema.source, Document::parse(arguments.as_bytes()).root()) {
                    assert!(schema.validate(&arguments).is_ok(), "{arguments} against {}", schema.source);
                    fitting += 1;
                }
            }
        }
        assert!((2000..8000).contains(&fitting), "{fitting}");
    }
}
