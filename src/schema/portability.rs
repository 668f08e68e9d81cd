//! Valid JSON Schema that some clients cannot take, by the four rules of the MCP Inspector's
//! `--strict`.
//!
//! A pipeline that moves over from the Inspector must pass and fail on the same schemas, so the
//! keywords that are followed, their order and the spelling of paths are the Inspector's, and not
//! those of the other walks here.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{elements, members};

const DEEPEST: usize = 64;

/// Keywords that hold schemas: by name, in a list, or one alone.
const MAPS: [&str; 6] = [
    "properties",
    "patternProperties",
    "dependentSchemas",
    "dependencies",
    "$defs",
    "definitions",
];
const LISTS: [&str; 4] = ["allOf", "anyOf", "oneOf", "prefixItems"];
const SINGLES: &str = "items contains not propertyNames if then else additionalProperties \
                       unevaluatedProperties additionalItems unevaluatedItems contentSchema";

/// Where every client expects `true` or `false`.
const SWITCHES: [&str; 4] = [
    "additionalProperties",
    "unevaluatedProperties",
    "additionalItems",
    "unevaluatedItems",
];

/// Keywords that narrow down what a value may be.
const CONSTRAINTS: &str = "type enum const $ref $dynamicRef $recursiveRef allOf anyOf oneOf not \
    minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern \
    format contentEncoding contentMediaType contentSchema items prefixItems additionalItems \
    unevaluatedItems contains minContains maxContains minItems maxItems uniqueItems properties \
    patternProperties additionalProperties unevaluatedProperties propertyNames required \
    minProperties maxProperties dependentRequired dependentSchemas dependencies";

const TYPES: [&str; 7] = [
    "null", "boolean", "integer", "number", "string", "array", "object",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unportable {
    /// `true` or `false` in place of a schema object.
    Boolean(bool),
    TypeList,
    RemoteRef,
    Unconstrained,
}

/// What is unportable in `schema`, each with its path, which is empty for the root.
pub(crate) fn unportable(schema: &Value) -> Vec<(String, Unportable)> {
    let root = Part {
        schema,
        keyword: "",
        path: String::new(),
    };
    let mut parts = Vec::new();
    collect(root, 0, &mut parts);
    // With an `$id`, a reference that looks remote may name a part of this very schema.
    let has_ids = parts
        .iter()
        .any(|part| part.schema["$id"].as_str().is_some_and(|id| !id.is_empty()));
    let mut found = Vec::new();
    for part in &parts {
        for fault in part.faults(has_ids) {
            found.push((part.path.clone(), fault));
        }
    }
    found
}

struct Part<'a> {
    schema: &'a Value,
    /// The keyword that holds it.
    keyword: &'static str,
    path: String,
}

fn collect<'a>(part: Part<'a>, depth: usize, parts: &mut Vec<Part<'a>>) {
    let children = if depth < DEEPEST {
        part.children()
    } else {
        Vec::new()
    };
    parts.push(part);
    for child in children {
        collect(child, depth + 1, parts);
    }
}

impl<'a> Part<'a> {
    fn children(&self) -> Vec<Part<'a>> {
        let mut children = Vec::new();
        for keyword in MAPS {
            for (name, schema) in members(&self.schema[keyword]) {
                children.push(Part {
                    schema,
                    keyword,
                    path: join(&join(&self.path, keyword), name),
                });
            }
        }
        for keyword in LISTS.into_iter().chain(SINGLES.split(' ')) {
            let Some(held) = self.schema.get(keyword) else {
                continue;
            };
            let path = join(&self.path, keyword);
            if LISTS.contains(&keyword) || keyword == "items" && held.is_array() {
                for (index, schema) in elements(held).iter().enumerate() {
                    children.push(Part {
                        schema,
                        keyword,
                        path: format!("{path}[{index}]"),
                    });
                }
            } else {
                children.push(Part {
                    schema: held,
                    keyword,
                    path,
                });
            }
        }
        children
    }

    fn faults(&self, has_ids: bool) -> Vec<Unportable> {
        let keywords = match self.schema {
            Value::Object(keywords) => keywords,
            Value::Bool(value) if !SWITCHES.contains(&self.keyword) => {
                return vec![Unportable::Boolean(*value)];
            }
            _ => return Vec::new(),
        };
        let mut faults = Vec::new();
        if is_list_of_types(&self.schema["type"]) {
            faults.push(Unportable::TypeList);
        }
        let reference = self.schema["$ref"].as_str().unwrap_or_default();
        if !reference.is_empty() && !reference.starts_with('#') && !has_ids {
            faults.push(Unportable::RemoteRef);
        }
        // `{"not": {}}` is the portable way to allow nothing.
        if !is_constrained(keywords) && self.keyword != "not" {
            faults.push(Unportable::Unconstrained);
        }
        faults
    }
}

fn is_constrained(keywords: &Map<String, Value>) -> bool {
    let has_branch = keywords.contains_key("then") || keywords.contains_key("else");
    CONSTRAINTS
        .split(' ')
        .any(|keyword| keywords.contains_key(keyword))
        || keywords.contains_key("if") && has_branch
}

/// A list that repeats or misspells a type is invalid, which is another matter.
fn is_list_of_types(value: &Value) -> bool {
    let listed = elements(value);
    let types: HashSet<&str> = listed
        .iter()
        .filter_map(Value::as_str)
        .filter(|name| TYPES.contains(name))
        .collect();
    !listed.is_empty() && types.len() == listed.len()
}

/// A path as JavaScript would write it.
fn join(parent: &str, name: &str) -> String {
    let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$');
    match parent {
        _ if !is_identifier => format!("{parent}[{}]", Value::from(name)),
        "" => name.to_owned(),
        _ => format!("{parent}.{name}"),
    }
}
