//! A payload without its content: the same members and types, with every value replaced.

use serde_json::{Map, Value};

use crate::{evidence::summary::KEPT_DEPTH, mcp::ECHO_MARKER};

/// Members of a request's parameters or of a result that belong to the protocol, wherever they
/// stand.
const PROTOCOL: [&str; 14] = [
    "type",
    "mimeType",
    "role",
    "audience",
    "method",
    "mode",
    "action",
    "level",
    "status",
    "resultType",
    "cacheScope",
    "ttlMs",
    "isError",
    "protocolVersion",
];
/// Members whose whole value belongs to the user, whatever the names inside it.
const DATA: [&str; 6] = [
    "arguments",
    "structuredContent",
    "data",
    "input",
    "metadata",
    "_meta",
];

/// Members that a result cannot do without. They are kept however many others come first.
const BODIES: [&str; 4] = ["content", "structuredContent", "contents", "messages"];

const ITEMS: usize = 8;
const MEMBERS: usize = 32;

/// The shape of a request's parameters, or of a result.
pub(crate) fn of_body(body: &Value) -> Value {
    let mut shape = walk(body, KEPT_DEPTH, &PROTOCOL);
    let meta = body["_meta"].as_object().into_iter().flatten();
    for (key, value) in meta.filter(|(key, _)| key.starts_with("io.modelcontextprotocol/")) {
        if let Some(meta) = shape.get_mut("_meta").and_then(Value::as_object_mut) {
            meta.insert(key.clone(), value.clone());
        }
    }
    shape
}

/// A short stand-in for an opaque value, equal for equal values.
pub(crate) fn fingerprint(value: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, value);
    let hex: String = digest
        .as_ref()
        .iter()
        .take(4)
        .map(|byte| format!("{byte:02x}"))
        .collect();
    format!("<{hex}>")
}

fn walk(value: &Value, depth: usize, kept: &[&str]) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::Bool(_) => false.into(),
        Value::Number(_) => 0.into(),
        Value::String(text) if text.is_empty() || text == ECHO_MARKER => value.clone(),
        Value::String(text) if text.contains(ECHO_MARKER) => format!("…{ECHO_MARKER}…").into(),
        Value::String(_) => "<string>".into(),
        Value::Array(_) if depth == 0 => Value::Array(Vec::new()),
        Value::Object(_) if depth == 0 => Value::Object(Map::new()),
        Value::Array(items) => {
            let echo = items
                .iter()
                .skip(ITEMS)
                .find(|item| item["text"].as_str().is_some_and(has_marker));
            items
                .iter()
                .take(ITEMS)
                .chain(echo)
                .map(|item| walk(item, depth - 1, kept))
                .collect()
        }
        Value::Object(members) => {
            let mut shapes = Map::new();
            let needed = members.iter().skip(MEMBERS).filter(|(name, _)| {
                kept.contains(&name.as_str()) || BODIES.contains(&name.as_str())
            });
            for (name, value) in members.iter().take(MEMBERS).chain(needed) {
                // An object under `content` is what the user typed into a form, unless it is a
                // content block.
                let is_form = name == "content" && members.contains_key("action");
                let shape = match name.as_str() {
                    name if kept.contains(&name) && !value.is_object() => value.clone(),
                    name if is_form || DATA.contains(&name) => walk(value, depth - 1, &[]),
                    _ => walk(value, depth - 1, kept),
                };
                shapes.insert(name.clone(), shape);
            }
            Value::Object(shapes)
        }
    }
}

fn has_marker(text: &str) -> bool {
    text.contains(ECHO_MARKER)
}
