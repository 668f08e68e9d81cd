//! Counts the most work that the crate can do on a value, by applying every subschema that might
//! apply.

use serde_json::Value;

use super::subschema::Subschema;
use crate::schema::{
    elements,
    keyword::{self, KeywordForm},
    members,
    validate::{
        GaveUp, Judged,
        budget::{Budget, DEEPEST, NODE_BYTES, assertion_steps, name_match_steps, size},
    },
};

/// The crate holds all of its errors at once, so this bounds memory too.
const MOST_STEPS: usize = 500_000;

pub(crate) fn bound_work(schema: &Subschema, value: &Value) -> Judged {
    let mut guard = Guard {
        budget: Budget::for_value(value, MOST_STEPS),
    };
    let load = Load {
        depth: 0,
        repeats: 1,
        path_bytes: 0,
        is_in_alternative: false,
    };
    guard.visit(schema, value, load)
}

struct Guard {
    budget: Budget,
}

/// What the way to a subschema adds to its cost.
#[derive(Clone, Copy)]
struct Load {
    depth: usize,
    /// How often the crate may come this way.
    repeats: usize,
    /// The length of the path into the value, which each error holds.
    path_bytes: usize,
    /// An error under `anyOf` or `oneOf` also holds a copy of the value.
    is_in_alternative: bool,
}

impl Guard {
    fn visit(&mut self, schema: &Subschema, value: &Value, mut load: Load) -> Judged {
        load.depth += 1;
        if load.depth > DEEPEST {
            return Err(GaveUp::TooCostly);
        }
        let mut error_steps = 1 + load.path_bytes / NODE_BYTES;
        if load.is_in_alternative {
            error_steps += size(value);
        }
        self.spend(error_steps.saturating_mul(most_errors(schema.json)), load)?;
        for (keyword, operand) in members(schema.json) {
            self.spend(own_steps(keyword, operand, value), load)?;
        }
        self.in_place(schema, value, load)?;
        for (name, member) in members(value) {
            let inner = Load {
                path_bytes: load.path_bytes + name.len(),
                ..load
            };
            self.member(schema, name, member, inner)?;
        }
        for (index, element) in elements(value).iter().enumerate() {
            self.element(schema, index, element, load)?;
        }
        Ok(())
    }

    /// The subschemas that apply to the same value.
    fn in_place(&mut self, schema: &Subschema, value: &Value, mut load: Load) -> Judged {
        if schema.json.get("unevaluatedProperties").is_some()
            || schema.json.get("unevaluatedItems").is_some()
        {
            // They are applied again, to see what they evaluate.
            load.repeats = load.repeats.saturating_mul(2);
        }
        for target in schema.targets() {
            self.visit(&target?, value, load)?;
        }
        for (keyword, operand) in members(schema.json) {
            match (keyword.as_str(), operand) {
                ("allOf", Value::Array(parts)) => self.visit_each(parts, schema, value, load)?,
                ("anyOf" | "oneOf", Value::Array(branches)) => {
                    let inner = Load {
                        is_in_alternative: true,
                        ..load
                    };
                    self.visit_each(branches, schema, value, inner)?;
                }
                ("not" | "if" | "then" | "else", _) => {
                    self.visit(&schema.nested(operand)?, value, load)?
                }
                ("dependencies" | "dependentSchemas", Value::Object(parts)) => {
                    self.visit_each(parts.values(), schema, value, load)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn member(&mut self, schema: &Subschema, name: &str, member: &Value, load: Load) -> Judged {
        self.spend(1 + load.path_bytes / NODE_BYTES, load)?;
        for (pattern, part) in members(&schema.json["patternProperties"]) {
            self.spend(name_match_steps(pattern, name), load)?;
            self.visit(&schema.nested(part)?, member, load)?;
        }
        if let Some(names) = schema.json.get("propertyNames") {
            self.visit(&schema.nested(names)?, &name.into(), load)?;
        }
        if let Some(part) = schema.json["properties"].get(name) {
            return self.visit(&schema.nested(part)?, member, load);
        }
        let others = ["additionalProperties", "unevaluatedProperties"]
            .map(|keyword| schema.json.get(keyword));
        self.visit_each(others.into_iter().flatten(), schema, member, load)
    }

    fn element(&mut self, schema: &Subschema, index: usize, element: &Value, load: Load) -> Judged {
        self.spend(1, load)?;
        for keyword in [
            "prefixItems",
            "items",
            "additionalItems",
            "unevaluatedItems",
            "contains",
        ] {
            let part = match schema.json.get(keyword) {
                Some(Value::Array(tuple)) => tuple.get(index),
                single => single,
            };
            self.visit_each(part, schema, element, load)?;
        }
        Ok(())
    }

    fn visit_each<'s>(
        &mut self,
        subschemas: impl IntoIterator<Item = &'s Value>,
        outer: &Subschema<'s>,
        value: &Value,
        load: Load,
    ) -> Judged {
        for subschema in subschemas {
            self.visit(&outer.nested(subschema)?, value, load)?;
        }
        Ok(())
    }

    fn spend(&mut self, steps: usize, load: Load) -> Judged {
        self.budget.spend(steps.saturating_mul(load.repeats))
    }
}

/// How many errors a subschema can have of its own: one for each keyword, and for each name that it
/// requires.
fn most_errors(schema: &Value) -> usize {
    let dependent = members(&schema["dependentRequired"]).chain(members(&schema["dependencies"]));
    let required: usize = dependent.map(|(_, names)| elements(names).len()).sum();
    members(schema).count().max(1) + elements(&schema["required"]).len() + required
}

/// The cost of a keyword, apart from that of applying its subschemas.
fn own_steps(keyword: &str, operand: &Value, value: &Value) -> usize {
    match keyword::form(keyword) {
        // Its error holds a copy of its subschema.
        _ if keyword == "not" => size(operand),
        Some((KeywordForm::Schema | KeywordForm::SchemaList | KeywordForm::SchemaMap, _)) => 0,
        _ => assertion_steps(keyword, operand, value),
    }
}
