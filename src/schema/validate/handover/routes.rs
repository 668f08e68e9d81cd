//! How much the crate will compile. It compiles the target of a reference once for each route
//! through the `$id`s that leads there, and a small schema can have exponentially many.

use std::{collections::HashSet, ptr};

use serde_json::Value;

use super::subschema::Subschema;
use crate::schema::{
    elements,
    keyword::{self, KeywordForm},
    members,
    validate::budget::size,
};

const MOST_NODES: usize = 20_000;
/// Resources that refer to each other have routes of any length.
const LONGEST_ROUTE: usize = 16;

/// The nodes of all that `start` leads to, counted once for each route. `None` if they are too
/// many.
pub(crate) fn compiled_nodes(start: Subschema) -> Option<usize> {
    let mut nodes = size(start.json);
    let mut seen = HashSet::new();
    let mut waiting = vec![start];
    while let Some(schema) = waiting.pop() {
        for nested in written_in(schema.json) {
            waiting.push(schema.nested(nested).ok()?);
        }
        // Whether a dangling reference matters is for the crate to say.
        for target in schema.targets().flatten() {
            let route = target.resolver.dynamic_scope();
            if route.iter().count() > LONGEST_ROUTE || target.is_in_metaschema() {
                return None;
            }
            if !seen.insert((ptr::from_ref(target.json), route)) {
                continue;
            }
            nodes += size(target.json);
            if nodes > MOST_NODES {
                return None;
            }
            waiting.push(target);
        }
    }
    Some(nodes)
}

/// The subschemas of any dialect, since the crate also takes forms that the declared one lacks.
fn written_in(schema: &Value) -> Vec<&Value> {
    let mut subschemas = Vec::new();
    for (keyword, operand) in members(schema) {
        match keyword::form(keyword) {
            Some((KeywordForm::SchemaMap | KeywordForm::Dependencies, _)) => {
                subschemas.extend(members(operand).map(|(_, part)| part))
            }
            Some((KeywordForm::Schema | KeywordForm::SchemaList, _)) if operand.is_array() => {
                subschemas.extend(elements(operand))
            }
            Some((KeywordForm::Schema, _)) => subschemas.push(operand),
            _ => {}
        }
    }
    subschemas
}
