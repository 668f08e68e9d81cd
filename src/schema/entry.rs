//! One entry of `tools/list`: the usual ways to get it wrong, and what MCP asks of its schemas
//! beyond being valid.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    IssueKind, SchemaSide, ToolLint, brief, elements, hazards, issue::Notes, members, parameters,
    path::Path, refs::Refs, walk::walk,
};
use crate::base::wording::{closest, list};

/// What people call `inputSchema` by mistake.
const OTHER_NAMES: [&str; 6] = [
    "parameters",
    "params",
    "schema",
    "arguments",
    "args",
    "input",
];

pub(crate) fn lint(tool: &Value) -> ToolLint {
    let mut lint = ToolLint::default();
    let mut notes = Notes {
        lint: &mut lint,
        side: SchemaSide::Entry,
    };
    of_members(tool, &mut notes);
    for (side, key) in [
        (SchemaSide::Input, "inputSchema"),
        (SchemaSide::Output, "outputSchema"),
    ] {
        if let Some(schema) = tool.get(key).filter(|schema| !schema.is_null()) {
            notes.side = side;
            of_schema(schema, &Path::Root(key), &mut notes);
        }
    }
    lint
}

fn of_members(tool: &Value, notes: &mut Notes) {
    let entry = Path::Root("the entry");
    if !tool.is_object() {
        return notes.add(
            IssueKind::Malformed,
            &entry,
            format_args!("is {}, not an object", brief(tool)),
        );
    }
    if tool["function"].is_object() && tool.get("name").is_none() {
        let advice = "Move `name` and `description` out of `function`, and rename `parameters` to \
                      `inputSchema`";
        return notes.advise(
            IssueKind::Malformed,
            &entry,
            "is in OpenAI's format, not MCP's",
            Some(advice.to_owned()),
        );
    }
    if tool.get("name").is_none_or(|name| name == "") {
        let advice = "Give each tool a `name`, with the key in lower case";
        notes.advise(
            IssueKind::Malformed,
            &entry,
            "has no `name`",
            Some(advice.to_owned()),
        );
    }
    if tool["inputSchema"].is_null() {
        missing_schema(tool, &entry, notes);
    }
}

fn missing_schema(tool: &Value, entry: &Path, notes: &mut Notes) {
    match misnamed_schema(tool) {
        Some(key) => {
            let advice =
                format!("Rename `{key}` to `inputSchema` in the JSON that the server sends");
            notes.advise(
                IssueKind::SchemaMissing,
                entry,
                format_args!("has `{key}`, but no `inputSchema`"),
                Some(advice),
            );
        }
        None => notes.add(IssueKind::SchemaMissing, entry, "has no `inputSchema`"),
    }
}

/// The member of `tool` that was probably meant to be its `inputSchema`.
fn misnamed_schema(tool: &Value) -> Option<&str> {
    let keys = members(tool)
        .map(|(key, _)| key.as_str())
        .filter(|key| !["inputSchema", "outputSchema"].contains(key));
    if let Some(misspelt) = closest("inputSchema", keys) {
        return Some(misspelt);
    }
    members(tool)
        .map(|(key, _)| key.as_str())
        .find(|key| OTHER_NAMES.contains(key))
}

fn of_schema(schema: &Value, path: &Path, notes: &mut Notes) {
    if let Some((what, advice)) = root_fault(schema, notes.side) {
        // What else is wrong with it follows from this.
        return notes.advise(IssueKind::RootType, path, what, advice.map(str::to_owned));
    }
    if schema["type"] != "object" {
        notes.add(
            IssueKind::OutputNotObject,
            path,
            "does not have `\"type\": \"object\"`",
        );
    }
    let refs = Refs::new(schema);
    walk(&refs, path, notes);
    hazards::of_root(&refs, path, notes);
    // A result may hold more than its schema describes, but a model can only supply what it is told
    // about.
    if notes.side == SchemaSide::Input || schema["additionalProperties"] == false {
        of_required(schema, path, notes);
    }
}

/// What is wrong with the top level of `schema`, and the advice for it.
fn root_fault(schema: &Value, side: SchemaSide) -> Option<(String, Option<&'static str>)> {
    const CONVERT: &str =
        "Convert it with `z.toJSONSchema(schema)`, or use the version of Zod that the SDK expects";
    let (what, advice) = match (schema, &schema["type"]) {
        (Value::String(_), _) => (
            "is a string",
            Some("Send the schema as an object, not as JSON text in a string"),
        ),
        (Value::Object(_), _) if is_zod(schema) && schema.get("properties").is_none() => (
            "is a Zod object that was never converted to JSON Schema",
            Some(CONVERT),
        ),
        (Value::Object(_), name) if name == "object" || side == SchemaSide::Output => return None,
        (Value::Object(_), _) if is_blank(schema) && schema.get("$schema").is_some() => (
            "is all but empty, as when a converter made for Zod 3 is given a Zod 4 schema",
            Some(CONVERT),
        ),
        (Value::Object(_), Value::Null) if schema.get("$ref").is_some() => (
            "is only a `$ref`, with no `type`",
            Some("Put the definition that it refers to at the top level"),
        ),
        (Value::Object(keys), _)
            if !keys.is_empty() && keys.values().all(|member| member["type"].is_string()) =>
        {
            (
                "lists its parameters at the top level",
                Some("Wrap them: `{\"type\": \"object\", \"properties\": {...}}`"),
            )
        }
        (Value::Object(_), Value::Null) => ("has no `type`", None),
        (Value::Object(_), name) => return Some((format!("has the type `{name}`"), None)),
        _ => return Some((format!("is {}, not an object", brief(schema)), None)),
    };
    Some((what.to_owned(), advice))
}

fn is_zod(schema: &Value) -> bool {
    members(schema).any(|(key, _)| matches!(key.as_str(), "_def" | "def" | "_zod" | "~standard"))
}

fn is_blank(schema: &Value) -> bool {
    members(schema).all(|(key, _)| key == "$schema" || key == "type")
}

/// Whether `schema` describes members that are not among its `properties`.
fn describes_others(schema: &Value) -> bool {
    schema.get("patternProperties").is_some() || schema["additionalProperties"].is_object()
}

fn of_required(schema: &Value, path: &Path, notes: &mut Notes) {
    let properties = &schema["properties"];
    let required = elements(&schema["required"])
        .iter()
        .filter_map(Value::as_str);
    let mut unlisted = required
        .filter(|name| properties.get(name).is_none())
        .peekable();
    let is_broken_already = schema.get("properties").is_some_and(|it| !it.is_object());
    if unlisted.peek().is_none() || describes_others(schema) || is_broken_already {
        return;
    }
    let names: Vec<&str> = parameters(schema)
        .into_iter()
        .map(|(name, _)| name)
        .collect();
    let defined: HashSet<&str> = names.iter().copied().collect();
    for name in unlisted.filter(|name| !defined.contains(name)) {
        if !notes.wants(IssueKind::RequiredUndefined) {
            break;
        }
        let advice = closest(name, names.iter().copied()).map(|meant| {
            format!("Change `{name}` to `{meant}` in `required`, or rename the property")
        });
        let known = if names.is_empty() {
            "none".to_owned()
        } else {
            list(&names)
        };
        let what = format_args!("names `{name}`, which is not among the properties ({known})");
        notes.advise(
            IssueKind::RequiredUndefined,
            &path.member("required"),
            what,
            advice,
        );
    }
}
