//! JSON Schema: what is wrong with a tool's definition, and whether a value fits a schema.
//!
//! Both begin with walks of our own, which property tests hold to the verdicts of the `jsonschema`
//! crate. Setting it up adds a fifth to a small check, and its error reports can take exponential
//! memory.

mod dialect;
mod entry;
mod hazards;
mod headers;
mod issue;
mod keyword;
mod outcome;
mod path;
mod portability;
mod refs;
mod validate;
mod walk;

#[cfg(test)]
mod tests;

pub(crate) use entry::lint;
pub(crate) use headers::mirrored;
pub(crate) use issue::{IssueKind, SchemaIssue, SchemaSide, ToolLint};
pub(crate) use outcome::{Fit, Problem, ValidationError};
pub(crate) use path::Path;
pub(crate) use portability::{Unportable, unportable};
pub(crate) use refs::parameters;
pub(crate) use validate::{Validator, validate_part};

use serde_json::Value;

/// The JSON type of `value`, as a phrase such as `a string`.
pub(crate) fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}

/// A scalar as it was written, and anything larger by its type.
pub(crate) fn brief(value: &Value) -> String {
    match value {
        Value::Array(items) if !items.is_empty() => kind_of(value).to_owned(),
        Value::Object(members) if !members.is_empty() => kind_of(value).to_owned(),
        _ => format!("`{value}`"),
    }
}

/// The strings of a keyword that holds one or a list of them, such as `type` or `required`.
pub(crate) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn is_integer(value: &Value) -> bool {
    value.as_f64().is_some_and(|number| number.fract() == 0.0)
}
