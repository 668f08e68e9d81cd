//! `x-mcp-header`: arguments that an HTTP client must copy into `Mcp-Param-*` headers.

use std::collections::HashSet;

use serde_json::Value;

use super::{brief, members, strings};

pub(crate) const KEYWORD: &str = "x-mcp-header";

/// The headers for `arguments`, with values that are not yet encoded.
pub(crate) fn mirrored(schema: &Value, arguments: &Value) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    for (name, argument) in members(arguments) {
        let property = &schema["properties"][name];
        let text = match argument {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string().trim_end_matches(".0").to_owned()),
            Value::Bool(flag) => Some(flag.to_string()),
            _ => None,
        };
        let header = property[KEYWORD]
            .as_str()
            .filter(|name| is_token(name))
            .map(|name| format!("Mcp-Param-{name}"));
        headers.extend(header.zip(text));
        headers.extend(mirrored(property, argument));
    }
    headers
}

/// What is wrong with the annotation on `property`. `taken` holds the names that its schema has
/// used so far.
pub(crate) fn fault(
    property: &Value,
    is_plain_property: bool,
    taken: &mut HashSet<String>,
) -> Option<String> {
    let annotation = &property[KEYWORD];
    let Some(name) = annotation.as_str().filter(|name| is_token(name)) else {
        return Some(format!(
            "is {}, which is not a valid header name",
            brief(annotation)
        ));
    };
    let types: Vec<&str> = strings(&property["type"]).collect();
    match types.as_slice() {
        _ if !is_plain_property => {
            Some("is not on a property that is reached through `properties` alone".to_owned())
        }
        [] => Some("is on a property that has no `type` of its own".to_owned()),
        ["string" | "integer" | "boolean"] if taken.insert(name.to_lowercase()) => None,
        ["string" | "integer" | "boolean"] => Some(format!(
            "repeats the header name `{name}`; case does not count"
        )),
        _ => Some(format!("is on a property of type {}", types.join(" or "))),
    }
}

fn is_token(name: &str) -> bool {
    http::HeaderName::from_bytes(name.as_bytes()).is_ok()
}
