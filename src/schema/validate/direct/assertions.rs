//! The keywords that look at a single value. The `jsonschema` crate judges them, and is set up only
//! if one is met.

use std::{
    collections::{HashMap, hash_map::Entry},
    ptr,
};

use jsonschema::error::ValidationErrorKind;
use serde_json::{Value, json};

use super::Evaluation;
use crate::schema::{
    dialect::SchemaDialect,
    members,
    path::Path,
    validate::{
        Formats, GaveUp, Judged,
        budget::{assertion_steps, name_match_steps},
        crate_options, explain,
    },
};

const COMPILE_STEPS: usize = 200;
/// A compiled pattern can take a megabyte.
const MOST_KEPT: usize = 256;

/// By the address of the subschema or pattern that each was compiled from.
#[derive(Debug, Default)]
pub(crate) struct CompiledAssertions(HashMap<usize, jsonschema::Validator>);

impl CompiledAssertions {
    pub(crate) fn limit_memory(&mut self) {
        if self.0.len() > MOST_KEPT {
            self.0.clear();
        }
    }
}

impl Evaluation<'_> {
    pub(super) fn assertions(&mut self, schema: &Value, value: &Value, path: &Path) -> Judged {
        let own: Vec<(&String, &Value)> = members(schema)
            .filter(|(keyword, _)| self.asserts(keyword))
            .collect();
        if own.is_empty() {
            return Ok(());
        }
        let steps = own
            .iter()
            .map(|(keyword, operand)| assertion_steps(keyword, operand, value))
            .sum();
        self.budget.spend(steps)?;
        let address = ptr::from_ref(schema).addr();
        match self.judge(address, || schema_of(&own), value)? {
            Some(what) => self.constraint(path, what),
            None => Ok(()),
        }
    }

    pub(super) fn matches(&mut self, pattern: &str, name: &str) -> Judged<bool> {
        self.budget.spend(name_match_steps(pattern, name))?;
        let address = pattern.as_ptr().addr();
        let fault = self.judge(address, || json!({"pattern": pattern}), &name.into())?;
        Ok(fault.is_none())
    }

    /// What is wrong with `value` by a schema that has no subschemas. It is compiled once for each
    /// `address`.
    fn judge(
        &mut self,
        address: usize,
        schema: impl FnOnce() -> Value,
        value: &Value,
    ) -> Judged<Option<String>> {
        // It is paid for even if it was kept, or a verdict would depend on the values that came
        // before.
        if self.paid_for.insert(address) {
            self.budget.spend(COMPILE_STEPS)?;
        }
        let validator = match self.compiled.0.entry(address) {
            Entry::Occupied(kept) => kept.into_mut(),
            Entry::Vacant(place) => place.insert(compile(&schema())?),
        };
        // Zod writes a long pattern beside each format, and the format's name says it better.
        let Some(error) = validator
            .iter_errors(value)
            .min_by_key(|error| error.kind().keyword() == "pattern")
        else {
            return Ok(None);
        };
        if matches!(
            error.kind(),
            ValidationErrorKind::BacktrackLimitExceeded { .. }
        ) {
            return Err(GaveUp::TooCostly);
        }
        Ok(Some(explain::masked(&error)))
    }

    fn asserts(&self, keyword: &str) -> bool {
        let bounded = keyword
            .strip_prefix("min")
            .or_else(|| keyword.strip_prefix("max"));
        matches!(bounded, Some("imum" | "Length" | "Items" | "Properties"))
            || matches!(
                keyword,
                "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf"
            )
            || matches!(keyword, "enum" | "const" | "pattern" | "uniqueItems")
            || keyword == "format" && self.formats == Formats::Asserted
    }
}

fn schema_of(keywords: &[(&String, &Value)]) -> Value {
    Value::Object(
        keywords
            .iter()
            .map(|&(keyword, operand)| (keyword.clone(), operand.clone()))
            .collect(),
    )
}

fn compile(schema: &Value) -> Judged<jsonschema::Validator> {
    let has_boolean_bound =
        schema["exclusiveMinimum"].is_boolean() || schema["exclusiveMaximum"].is_boolean();
    let dialect = if has_boolean_bound {
        SchemaDialect::Draft4
    } else {
        SchemaDialect::Draft2020
    };
    crate_options(dialect, Formats::Asserted)
        .build(schema)
        .map_err(|_| GaveUp::BrokenSchema)
}
