//! Whether a value fits a schema, in work that is linear in the value.
//!
//! The keywords that apply subschemas are where the cost can explode, so they are evaluated here, on a budget.
//! Those that look at a single value (bounds, patterns, formats) are left to the `jsonschema` crate.

mod assertions;
mod containers;

use std::{collections::HashMap, ptr};

use serde_json::Value;

use super::{
    Fit, Misfit, Problem,
    dialect::Dialect,
    elements, is_integer, kind_of, members,
    path::Path,
    refs::{self, Refs},
    strings,
};

const BASE_STEPS: usize = 200_000;
const STEPS_PER_NODE: usize = 200;
/// Enough for a result of about a million nodes.
const MOST_STEPS: usize = 4_000_000;
/// Room for the deepest value that a message may hold, with a reference and a combinator at each level.
const DEPTH: usize = 400;
const MISFITS_KEPT: usize = 20;

/// Validates arguments. `format` is only a hint there, and the server may well accept more.
pub fn validate(schema: &Value, value: &Value) -> Fit {
    validate_part(schema, schema, value)
}

/// Validates one argument against `part`, a subschema of `root`.
pub fn validate_part(root: &Value, part: &Value, value: &Value) -> Fit {
    Validator::new(root, value).run(part, value)
}

/// Validates a result as clients do, `format` included.
pub fn validate_output(schema: &Value, value: &Value) -> Fit {
    Validator { asserts_formats: true, ..Validator::new(schema, value) }.run(schema, value)
}

struct Validator<'s> {
    refs: Refs<'s>,
    dialect: Dialect,
    asserts_formats: bool,
    steps_left: usize,
    depth: usize,
    /// By the address of the subschema or pattern that each was compiled from.
    compiled: HashMap<usize, jsonschema::Validator>,
    misfits: Vec<Misfit>,
}

/// No verdict can be reached.
struct GaveUp;

type Step<T = ()> = Result<T, GaveUp>;

impl<'s> Validator<'s> {
    fn new(root: &'s Value, value: &Value) -> Self {
        Self {
            refs: Refs::new(root),
            dialect: Dialect::declared(root).unwrap_or_default(),
            asserts_formats: false,
            steps_left: BASE_STEPS.saturating_add(size(value).saturating_mul(STEPS_PER_NODE)).min(MOST_STEPS),
            depth: 0,
            compiled: HashMap::new(),
            misfits: Vec::new(),
        }
    }

    fn run(mut self, schema: &'s Value, value: &Value) -> Fit {
        match self.check(schema, value, &Path::Root("")) {
            // What was found before giving up holds all the same.
            _ if !self.misfits.is_empty() => Fit::Misfits(self.misfits),
            Ok(()) => Fit::Fits,
            Err(GaveUp) => Fit::Unknown,
        }
    }

    fn check(&mut self, schema: &'s Value, value: &Value, path: &Path) -> Step {
        self.spend(1 + members(schema).count())?;
        match schema {
            Value::Bool(true) => Ok(()),
            Value::Bool(false) => self.report(path, Problem::Unexpected),
            Value::Object(_) if self.depth < DEPTH => {
                self.depth += 1;
                let outcome = self.keywords(schema, value, path);
                self.depth -= 1;
                outcome
            }
            _ => Err(GaveUp),
        }
    }

    fn keywords(&mut self, schema: &'s Value, value: &Value, path: &Path) -> Step {
        if refs::is_resource(schema) && !ptr::eq(schema, self.refs.root) {
            return Err(GaveUp);
        }
        if let Some(reference) = schema["$ref"].as_str() {
            self.spend(reference.len() / 8)?;
            self.check(self.refs.resolve(self.refs.root, reference).map_err(|_| GaveUp)?, value, path)?;
            if self.dialect <= Dialect::Draft7 {
                return Ok(());
            }
        }
        self.spend(elements(&schema["type"]).len())?;
        if !has_type(schema, value) {
            let expected = strings(&schema["type"]).map(str::to_owned).collect();
            return self.report(path, Problem::Type { expected, found: kind_of(value) });
        }
        match value {
            Value::Object(object) => self.object(schema, value, object, path)?,
            Value::Array(array) => self.array(schema, array, path)?,
            _ => {}
        }
        self.assertions(schema, value, path)?;
        self.combinators(schema, value, path)?;
        let is_dynamic = |keyword: &String| match keyword.as_str() {
            "unevaluatedProperties" => members(value).any(|(name, _)| schema["properties"].get(name).is_none()),
            "unevaluatedItems" => value.is_array(),
            other => matches!(other, "$dynamicRef" | "$recursiveRef"),
        };
        if members(schema).any(|(keyword, _)| is_dynamic(keyword)) { Err(GaveUp) } else { Ok(()) }
    }

    fn combinators(&mut self, schema: &'s Value, value: &Value, path: &Path) -> Step {
        for (keyword, part) in members(schema) {
            match keyword.as_str() {
                "allOf" => elements(part).iter().try_for_each(|part| self.check(part, value, path))?,
                "anyOf" => self.alternatives(elements(part), usize::MAX, value, path)?,
                "oneOf" => self.alternatives(elements(part), 1, value, path)?,
                "not" if self.fits(part, value)? => self.constraint(path, "the value is one that `not` rules out")?,
                "if" if self.dialect >= Dialect::Draft7 => {
                    let branch = if self.fits(part, value)? { "then" } else { "else" };
                    schema.get(branch).map_or(Ok(()), |branch| self.check(branch, value, path))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// At least one of `branches` must fit, and at most `most`.
    fn alternatives(&mut self, branches: &'s [Value], most: usize, value: &Value, path: &Path) -> Step {
        let mut failures = Vec::new();
        for branch in branches {
            match self.aside(branch, value, path)? {
                misfits if !misfits.is_empty() => failures.push(misfits),
                _ if most >= branches.len() => return Ok(()),
                _ => {}
            }
        }
        match branches.len() - failures.len() {
            0 => nearest(failures, &path.to_string()).into_iter().for_each(|misfit| self.keep(misfit)),
            fitting if fitting > most => self.constraint(path, "the value fits more than one branch of `oneOf`")?,
            _ => {}
        }
        Ok(())
    }

    fn fits(&mut self, schema: &'s Value, value: &Value) -> Step<bool> {
        Ok(self.aside(schema, value, &Path::Root(""))?.is_empty())
    }

    /// Checks a subschema whose failure need not be the value's.
    fn aside(&mut self, schema: &'s Value, value: &Value, path: &Path) -> Step<Vec<Misfit>> {
        let outer = std::mem::take(&mut self.misfits);
        let outcome = self.check(schema, value, path);
        let inner = std::mem::replace(&mut self.misfits, outer);
        outcome.map(|()| inner)
    }

    fn constraint(&mut self, path: &Path, what: impl Into<String>) -> Step {
        let what = what.into();
        self.spend(what.len() / 16)?;
        self.report(path, Problem::Constraint(what))
    }

    fn report(&mut self, path: &Path, problem: Problem) -> Step {
        let path = path.to_string();
        self.spend(path.len() / 16)?;
        self.keep(Misfit { path, problem });
        Ok(())
    }

    fn keep(&mut self, misfit: Misfit) {
        if self.misfits.len() < MISFITS_KEPT && !self.misfits.contains(&misfit) {
            self.misfits.push(misfit);
        }
    }

    fn spend(&mut self, steps: usize) -> Step {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(GaveUp)?;
        Ok(())
    }
}

fn has_type(schema: &Value, value: &Value) -> bool {
    let is_it = |name| match (name, value) {
        ("integer", _) => is_integer(value),
        _ => kind_of(value).rsplit(' ').next() == Some(name),
    };
    // `nullable` comes from OpenAPI, and the TypeScript SDK's validator honours it.
    schema["type"].is_null() || strings(&schema["type"]).any(is_it) || value.is_null() && schema["nullable"] == true
}

/// Explains why no alternative fits: by the one that came closest, or else by the types that they accept.
fn nearest(failures: Vec<Vec<Misfit>>, path: &str) -> Vec<Misfit> {
    let (mut types, mut found, mut close) = (Vec::new(), "", Vec::new());
    for misfits in failures {
        match misfits.as_slice() {
            [Misfit { path: at, problem: Problem::Type { expected, found: kind } }] if at == path => {
                types.extend_from_slice(expected);
                found = kind;
            }
            _ => close.push(misfits),
        }
    }
    types.sort();
    types.dedup();
    let by_type = || vec![Misfit { path: path.to_owned(), problem: Problem::Type { expected: types, found } }];
    close.into_iter().min_by_key(Vec::len).unwrap_or_else(by_type)
}

/// The number of nodes in `value`, with long strings counting as several.
fn size(value: &Value) -> usize {
    let children = members(value).map(|(_, member)| member).chain(elements(value));
    1 + value.as_str().map_or(0, |text| text.len() / 256) + children.map(size).sum::<usize>()
}
