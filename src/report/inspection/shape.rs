//! Gives a value the form in which the MCP Inspector prints it.
//!
//! The Inspector passes each result through the TypeScript SDK's types, which order the members
//! that they know and drop the rest, and then through `JSON.stringify`.

use serde_json::{Map, Value, json};

use crate::mcp::Era;

/// `kind` names the type of `value`, as [`members`] knows it.
pub(super) fn shape(kind: &str, value: &Value, era: Era) -> Value {
    const LARGEST_EXACT: f64 = 9_007_199_254_740_992.0;
    match value {
        Value::Array(items) => items.iter().map(|item| shape(kind, item, era)).collect(),
        Value::Object(given) => {
            let mut shaped = Map::new();
            for member in members(kind, value, era).split(' ') {
                let (name, kind) = member.split_once(':').unwrap_or((member, member));
                if name == "*" {
                    for (name, value) in given {
                        if !shaped.contains_key(name) {
                            shaped.insert(name.clone(), shape("any", value, era));
                        }
                    }
                } else if let Some(value) = given.get(name) {
                    shaped.insert(name.to_owned(), shape(kind, value, era));
                }
            }
            in_javascript_order(shaped)
        }
        // JavaScript has one kind of number, and writes 2.0 as 2.
        Value::Number(number) if number.is_f64() => {
            let whole = number
                .as_f64()
                .filter(|number| number.fract() == 0.0 && number.abs() < LARGEST_EXACT);
            whole.map_or(value.clone(), |whole| json!(whole as i64))
        }
        _ => value.clone(),
    }
}

/// The members of a type in their order. `*` stands for all the others, which are otherwise
/// dropped.
fn members(kind: &str, value: &Value, era: Era) -> &'static str {
    match (kind, value["type"].as_str(), era) {
        ("result", ..) => "_meta description content structuredContent isError contents messages *",
        ("tools", _, Era::Legacy) => {
            "name title icons description inputSchema outputSchema annotations:hints execution \
             _meta"
        }
        ("tools", _, Era::Modern) => {
            "name title icons description inputSchema outputSchema annotations:hints _meta"
        }
        ("inputSchema" | "outputSchema", _, Era::Legacy) => "type properties:any required *",
        ("inputSchema", _, Era::Modern) => "$schema type *",
        ("outputSchema", _, Era::Modern) => "$schema *",
        ("hints", ..) => "title readOnlyHint destructiveHint idempotentHint openWorldHint",
        ("execution", ..) => "taskSupport",
        ("icons", ..) => "src mimeType sizes theme",
        ("annotations", ..) => "audience priority lastModified",
        ("resources", ..) => "name title icons uri description mimeType size annotations _meta",
        ("resourceTemplates", ..) => {
            "name title icons uriTemplate description mimeType annotations _meta"
        }
        ("prompts", ..) => "name title icons description arguments _meta",
        ("arguments", ..) => "name description required",
        ("messages", ..) => "role content",
        ("contents" | "resource", ..) => "uri mimeType _meta text blob",
        ("content", Some("resource_link"), _) => {
            "name title icons uri description mimeType size annotations _meta type"
        }
        ("content", Some("text" | "image" | "audio" | "resource"), _) => {
            "type text data mimeType resource annotations _meta"
        }
        ("serverInfo", ..) => "name title icons version websiteUrl description",
        ("capabilities", ..) => {
            "experimental logging completions prompts:offer resources:offer tools:offer tasks \
             extensions"
        }
        ("offer", ..) => "subscribe listChanged",
        _ => "*",
    }
}

/// JavaScript puts the keys that are array indices first, in ascending order.
fn in_javascript_order(members: Map<String, Value>) -> Value {
    if members.keys().all(|key| array_index(key).is_none()) {
        return Value::Object(members);
    }
    let mut members: Vec<_> = members.into_iter().collect();
    members.sort_by_key(|(key, _)| array_index(key).map_or(u64::MAX, u64::from));
    members.into_iter().collect()
}

fn array_index(key: &str) -> Option<u32> {
    key.parse::<u32>()
        .ok()
        .filter(|index| index.to_string() == key)
}
