//! The keywords that look at a single value. The `jsonschema` crate judges them, and is set up only if one is met.

use std::ptr;

use jsonschema::{Draft, PatternOptions, error::ValidationErrorKind};
use serde_json::{Map, Value, json};

use super::{GaveUp, Step, Validator, size};
use crate::schema::{members, path::Path};

const BACKTRACK_LIMIT: usize = 10_000;
const REGEX_BYTES: usize = 1 << 20;
const COMPILE_STEPS: usize = 200;

impl Validator<'_> {
    pub(super) fn assertions(&mut self, schema: &Value, value: &Value, path: &Path) -> Step {
        let asserts_formats = self.asserts_formats;
        let own =
            || members(schema).filter(|(keyword, _)| is_assertion(keyword) || asserts_formats && *keyword == "format");
        if own().next().is_none() {
            return Ok(());
        }
        let cost = |(keyword, operand): (&String, &Value)| match keyword.as_str() {
            "pattern" => match_steps(operand.as_str().unwrap_or_default()) * size(value),
            "uniqueItems" | "format" | "minLength" | "maxLength" => size(value),
            _ => size(operand),
        };
        self.spend(own().map(cost).sum())?;
        let alone =
            || Value::Object(own().map(|(keyword, operand)| (keyword.clone(), operand.clone())).collect::<Map<_, _>>());
        match self.judge(ptr::from_ref(schema).addr(), alone, value)? {
            Some(what) => self.constraint(path, what),
            None => Ok(()),
        }
    }

    pub(super) fn matches(&mut self, pattern: &str, name: &str) -> Step<bool> {
        self.spend(match_steps(pattern) * (1 + name.len() / 256))?;
        Ok(self.judge(pattern.as_ptr().addr(), || json!({"pattern": pattern}), &name.into())?.is_none())
    }

    /// What is wrong with `value` by a schema that has no subschemas. It is compiled once for each `address`.
    fn judge(&mut self, address: usize, schema: impl FnOnce() -> Value, value: &Value) -> Step<Option<String>> {
        if !self.compiled.contains_key(&address) {
            self.spend(COMPILE_STEPS)?;
            self.compiled.insert(address, compile(&schema())?);
        }
        let errors = self.compiled.get(&address).ok_or(GaveUp)?.iter_errors(value);
        // Zod writes a long pattern beside each format, and the format's name says it better.
        match errors.min_by_key(|error| error.kind().keyword() == "pattern") {
            None => Ok(None),
            Some(error) if matches!(error.kind(), ValidationErrorKind::BacktrackLimitExceeded { .. }) => Err(GaveUp),
            Some(error) => Ok(Some(error.masked_with("the value").to_string())),
        }
    }
}

/// Only a pattern that looks around or refers back is matched by backtracking.
fn match_steps(pattern: &str) -> usize {
    let refers_back =
        pattern.split('\\').skip(1).any(|escaped| escaped.starts_with(|c: char| c.is_ascii_digit() || c == 'k'));
    let may_backtrack = refers_back || ["(?=", "(?!", "(?<"].iter().any(|opening| pattern.contains(opening));
    pattern.len() / 64 + if may_backtrack { 400 } else { 10 }
}

fn is_assertion(keyword: &str) -> bool {
    let bounded = keyword.strip_prefix("min").or_else(|| keyword.strip_prefix("max"));
    matches!(bounded, Some("imum" | "Length" | "Items" | "Properties"))
        || matches!(keyword, "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf")
        || matches!(keyword, "enum" | "const" | "pattern" | "uniqueItems")
}

fn compile(schema: &Value) -> Step<jsonschema::Validator> {
    let has_boolean_bound = schema["exclusiveMinimum"].is_boolean() || schema["exclusiveMaximum"].is_boolean();
    jsonschema::options()
        .offline()
        .with_draft(if has_boolean_bound { Draft::Draft4 } else { Draft::Draft202012 })
        .should_validate_formats(true)
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT).size_limit(REGEX_BYTES))
        .build(schema)
        .map_err(|_| GaveUp)
}
