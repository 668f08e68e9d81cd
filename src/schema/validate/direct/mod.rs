//! Walks a schema and a value together, on a budget that is linear in the value.
//!
//! The keywords that apply subschemas are where the cost can explode, so they are evaluated here.
//! Those that look at a single value (bounds, patterns, formats) are left to the `jsonschema`
//! crate.

mod assertions;
mod containers;

use std::{collections::HashSet, ptr};

pub(crate) use assertions::CompiledAssertions;
use serde_json::Value;

use super::{
    Formats, GaveUp, Judged,
    budget::{Budget, DEEPEST},
    explain,
};
use crate::schema::{
    Problem, ValidationError,
    dialect::SchemaDialect,
    elements, is_integer, kind_of, members,
    path::Path,
    refs::{self, Refs},
    strings,
};

/// Enough for a result of about a million nodes.
const MOST_STEPS: usize = 4_000_000;

/// The judging of one value.
pub(crate) struct Evaluation<'s> {
    refs: Refs<'s>,
    dialect: SchemaDialect,
    formats: Formats,
    budget: Budget,
    depth: usize,
    compiled: &'s mut CompiledAssertions,
    /// The addresses of the assertions whose compiling has been charged to the budget.
    paid_for: HashSet<usize>,
    errors: Vec<ValidationError>,
}

impl<'s> Evaluation<'s> {
    pub(crate) fn new(
        root: &'s Value,
        formats: Formats,
        compiled: &'s mut CompiledAssertions,
    ) -> Self {
        Self {
            refs: Refs::new(root),
            dialect: SchemaDialect::declared(root).unwrap_or_default(),
            formats,
            budget: Budget::default(),
            depth: 0,
            compiled,
            paid_for: HashSet::new(),
            errors: Vec::new(),
        }
    }

    pub(crate) fn run(mut self, schema: &'s Value, value: &Value) -> Judged<Vec<ValidationError>> {
        self.budget = Budget::for_value(value, MOST_STEPS);
        match self.check(schema, value, &Path::Root("")) {
            Err(reason) if self.errors.is_empty() => Err(reason),
            // What was found before giving up holds all the same.
            _ => Ok(self.errors),
        }
    }

    fn check(&mut self, schema: &'s Value, value: &Value, path: &Path) -> Judged {
        self.budget.spend(1 + members(schema).count())?;
        match schema {
            Value::Bool(true) => Ok(()),
            Value::Bool(false) => self.report(path, Problem::Unexpected),
            Value::Object(_) if self.depth < DEEPEST => {
                self.depth += 1;
                let outcome = self.keywords(schema, value, path);
                self.depth -= 1;
                outcome
            }
            Value::Object(_) => Err(GaveUp::TooCostly),
            _ => Err(GaveUp::BrokenSchema),
        }
    }

    fn keywords(&mut self, schema: &'s Value, value: &Value, path: &Path) -> Judged {
        if refs::is_resource(schema) && !ptr::eq(schema, self.refs.root) {
            return Err(GaveUp::NeedsHandover);
        }
        if let Some(reference) = schema["$ref"].as_str() {
            self.budget.spend(reference.len() / 8)?;
            let target = self
                .refs
                .resolve(self.refs.root, reference)
                .map_err(|_| GaveUp::BrokenSchema)?;
            self.check(target, value, path)?;
            if self.dialect <= SchemaDialect::Draft7 {
                return Ok(());
            }
        }
        self.budget.spend(elements(&schema["type"]).len())?;
        if !has_type(schema, value) {
            let expected = strings(&schema["type"]).map(str::to_owned).collect();
            let found = kind_of(value);
            return self.report(path, Problem::Type { expected, found });
        }
        match value {
            Value::Object(object) => self.object(schema, value, object, path)?,
            Value::Array(array) => self.array(schema, array, path)?,
            _ => {}
        }
        self.assertions(schema, value, path)?;
        self.combinators(schema, value, path)?;
        if members(schema).any(|(keyword, _)| is_dynamic(keyword, schema, value)) {
            return Err(GaveUp::NeedsHandover);
        }
        Ok(())
    }

    fn combinators(&mut self, schema: &'s Value, value: &Value, path: &Path) -> Judged {
        for (keyword, part) in members(schema) {
            match keyword.as_str() {
                "allOf" => {
                    for part in elements(part) {
                        self.check(part, value, path)?;
                    }
                }
                "anyOf" => self.alternatives(elements(part), usize::MAX, value, path)?,
                "oneOf" => self.alternatives(elements(part), 1, value, path)?,
                "not" if self.fits(part, value)? => self.constraint(path, explain::RULED_OUT)?,
                "if" if self.dialect >= SchemaDialect::Draft7 => {
                    let branch = if self.fits(part, value)? {
                        "then"
                    } else {
                        "else"
                    };
                    if let Some(branch) = schema.get(branch) {
                        self.check(branch, value, path)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// At least one of `branches` must fit, and at most `most`.
    fn alternatives(
        &mut self,
        branches: &'s [Value],
        most: usize,
        value: &Value,
        path: &Path,
    ) -> Judged {
        let mut failures = Vec::new();
        for branch in branches {
            let errors = self.aside(branch, value, path)?;
            if !errors.is_empty() {
                failures.push(errors);
            } else if most >= branches.len() {
                return Ok(());
            }
        }
        match branches.len() - failures.len() {
            0 => {
                for error in explain::nearest(failures, &path.to_string()) {
                    explain::keep(&mut self.errors, error);
                }
            }
            fitting if fitting > most => self.constraint(path, explain::SEVERAL_BRANCHES)?,
            _ => {}
        }
        Ok(())
    }

    fn fits(&mut self, schema: &'s Value, value: &Value) -> Judged<bool> {
        Ok(self.aside(schema, value, &Path::Root(""))?.is_empty())
    }

    /// Checks a subschema whose failure need not be the value's.
    fn aside(
        &mut self,
        schema: &'s Value,
        value: &Value,
        path: &Path,
    ) -> Judged<Vec<ValidationError>> {
        let outer = std::mem::take(&mut self.errors);
        let outcome = self.check(schema, value, path);
        let inner = std::mem::replace(&mut self.errors, outer);
        outcome.map(|()| inner)
    }

    fn constraint(&mut self, path: &Path, what: impl Into<String>) -> Judged {
        let what = what.into();
        self.budget.spend(what.len() / 16)?;
        self.report(path, Problem::Constraint(what))
    }

    fn report(&mut self, path: &Path, problem: Problem) -> Judged {
        let path = path.to_string();
        self.budget.spend(path.len() / 16)?;
        explain::keep(&mut self.errors, ValidationError { path, problem });
        Ok(())
    }
}

fn has_type(schema: &Value, value: &Value) -> bool {
    // `nullable` comes from OpenAPI, and the TypeScript SDK's validator honours it.
    schema["type"].is_null()
        || strings(&schema["type"]).any(|name| is_of_type(value, name))
        || value.is_null() && schema["nullable"] == true
}

fn is_of_type(value: &Value, name: &str) -> bool {
    match name {
        "integer" => is_integer(value),
        _ => kind_of(value).rsplit(' ').next() == Some(name),
    }
}

/// Whether the outcome rests on what other subschemas have evaluated, or on the way to this one.
fn is_dynamic(keyword: &str, schema: &Value, value: &Value) -> bool {
    match keyword {
        "unevaluatedProperties" => {
            members(value).any(|(name, _)| schema["properties"].get(name).is_none())
        }
        "unevaluatedItems" => value.is_array(),
        other => matches!(other, "$dynamicRef" | "$recursiveRef"),
    }
}
