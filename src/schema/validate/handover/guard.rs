//! Counts the most work that the crate can do on a value, by applying every subschema that might apply.
//! It judges nothing, and resolves references with the crate's own resolver, so that the two meet the same schemas.

use referencing::{Draft, Resolver};
use serde_json::Value;

use crate::schema::{
    elements,
    keyword::{self, Form},
    members,
    validate::{
        GaveUp, Judged,
        budget::{Budget, DEEPEST, NODE_BYTES, assertion_steps, name_match_steps, size},
    },
};

/// The crate holds all of its errors at once, so this bounds memory too.
const MOST_STEPS: usize = 500_000;

pub fn bound_work(resolver: &Resolver, reference: &str, value: &Value) -> Judged {
    let mut guard = Guard { budget: Budget::for_value(value, MOST_STEPS) };
    guard.follow(resolver, reference, value, Load { depth: 0, repeats: 1, path_bytes: 0, is_in_alternative: false })
}

struct Guard {
    budget: Budget,
}

/// Where a subschema stands in its document.
struct SchemaScope<'r> {
    resolver: Resolver<'r>,
    draft: Draft,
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
    fn follow(&mut self, resolver: &Resolver, reference: &str, value: &Value, load: Load) -> Judged {
        let (target, resolver, draft) = resolver.lookup(reference).map_err(|_| GaveUp::BrokenSchema)?.into_inner();
        // The crate has the metaschemas built in, and their dynamic anchors are not in the census.
        if resolver.base_uri().as_str().contains("//json-schema.org/") {
            return Err(GaveUp::TooCostly);
        }
        self.visit(target, &SchemaScope { resolver, draft }, value, load)
    }

    fn descend(&mut self, subschema: &Value, outer: &SchemaScope, value: &Value, load: Load) -> Judged {
        let draft = outer.draft.detect(subschema);
        let resolver =
            outer.resolver.in_subresource(draft.create_resource_ref(subschema)).map_err(|_| GaveUp::BrokenSchema)?;
        self.visit(subschema, &SchemaScope { resolver, draft }, value, load)
    }

    fn visit(&mut self, schema: &Value, scope: &SchemaScope, value: &Value, mut load: Load) -> Judged {
        load.depth += 1;
        if load.depth > DEEPEST {
            return Err(GaveUp::TooCostly);
        }
        let mut error_steps = 1 + load.path_bytes / NODE_BYTES;
        if load.is_in_alternative {
            error_steps += size(value);
        }
        self.spend(error_steps.saturating_mul(most_errors(schema)), load)?;
        for (keyword, operand) in members(schema) {
            self.spend(own_steps(keyword, operand, value), load)?;
        }
        self.in_place(schema, scope, value, load)?;
        for (name, member) in members(value) {
            self.member(schema, scope, name, member, Load { path_bytes: load.path_bytes + name.len(), ..load })?;
        }
        for (index, element) in elements(value).iter().enumerate() {
            self.element(schema, scope, index, element, load)?;
        }
        Ok(())
    }

    /// The subschemas that apply to the same value.
    fn in_place(&mut self, schema: &Value, scope: &SchemaScope, value: &Value, mut load: Load) -> Judged {
        if schema.get("unevaluatedProperties").is_some() || schema.get("unevaluatedItems").is_some() {
            // They are applied again, to see what they evaluate.
            load.repeats = load.repeats.saturating_mul(2);
        }
        for (keyword, operand) in members(schema) {
            match (keyword.as_str(), operand) {
                ("$ref" | "$dynamicRef" | "$recursiveRef", Value::String(reference)) => {
                    self.follow(&scope.resolver, reference, value, load)?;
                }
                ("allOf", Value::Array(parts)) => self.descend_each(parts, scope, value, load)?,
                ("anyOf" | "oneOf", Value::Array(branches)) => {
                    self.descend_each(branches, scope, value, Load { is_in_alternative: true, ..load })?;
                }
                ("not" | "if" | "then" | "else", _) => self.descend(operand, scope, value, load)?,
                ("dependencies" | "dependentSchemas", Value::Object(parts)) => {
                    self.descend_each(parts.values(), scope, value, load)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn member(&mut self, schema: &Value, scope: &SchemaScope, name: &str, member: &Value, load: Load) -> Judged {
        self.spend(1 + load.path_bytes / NODE_BYTES, load)?;
        for (pattern, part) in members(&schema["patternProperties"]) {
            self.spend(name_match_steps(pattern, name), load)?;
            self.descend(part, scope, member, load)?;
        }
        if let Some(names) = schema.get("propertyNames") {
            self.descend(names, scope, &name.into(), load)?;
        }
        if let Some(part) = schema["properties"].get(name) {
            return self.descend(part, scope, member, load);
        }
        let others = ["additionalProperties", "unevaluatedProperties"].map(|keyword| schema.get(keyword));
        self.descend_each(others.into_iter().flatten(), scope, member, load)
    }

    fn element(&mut self, schema: &Value, scope: &SchemaScope, index: usize, element: &Value, load: Load) -> Judged {
        self.spend(1, load)?;
        for keyword in ["prefixItems", "items", "additionalItems", "unevaluatedItems", "contains"] {
            let part = match schema.get(keyword) {
                Some(Value::Array(tuple)) => tuple.get(index),
                single => single,
            };
            self.descend_each(part, scope, element, load)?;
        }
        Ok(())
    }

    fn descend_each<'s>(
        &mut self,
        subschemas: impl IntoIterator<Item = &'s Value>,
        scope: &SchemaScope,
        value: &Value,
        load: Load,
    ) -> Judged {
        subschemas.into_iter().try_for_each(|subschema| self.descend(subschema, scope, value, load))
    }

    fn spend(&mut self, steps: usize, load: Load) -> Judged {
        self.budget.spend(steps.saturating_mul(load.repeats))
    }
}

/// How many errors a subschema can have of its own: one for each keyword, and for each name that it requires.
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
        Some((Form::Schema | Form::SchemaList | Form::SchemaMap, _)) => 0,
        _ => assertion_steps(keyword, operand, value),
    }
}
