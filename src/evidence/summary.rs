//! What can be said about a result without giving away its content.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    base::wording::count,
    mcp::{
        Tool,
        result::{Half, is_final, texts},
    },
    schema::{self, Fit},
};

/// The key in a recorded result's `_meta` that holds its [`Checked`], since the content itself is
/// gone by then.
pub(crate) const CHECKED: &str = "mcptriage/checked";

/// The key in a recorded result's `_meta` that says how it differed from its shape, if it did.
pub(crate) const BREACHES: &str = "mcptriage/breaches";

/// A reduced message keeps this many levels of its parameters or result, and empties the next.
pub(crate) const KEPT_DEPTH: usize = 8;

/// The facts about a result that need its whole content.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Checked {
    /// How it differs from the tool's `outputSchema`. `None` if there is none, or no verdict could
    /// be reached.
    #[serde(rename = "misfits")]
    pub validation_errors: Option<Vec<String>>,
    pub text_chars: usize,
    /// The half of the result that lacks the answer, if one does.
    pub lacking: Option<Half>,
    /// Its text starts like an error message.
    pub reads_as_error: bool,
}

impl Checked {
    pub(crate) fn of(tool: Option<&Tool>, result: &Value) -> Self {
        let text_chars = count_text_chars(result);
        let validation_errors = match tool {
            Some(tool) if tool.json()["outputSchema"].is_object() && is_final(result) => {
                validation_errors(tool, result)
            }
            _ => None,
        };
        Self {
            validation_errors,
            text_chars,
            lacking: lacking(result, text_chars),
            reads_as_error: reads_as_error(result),
        }
    }
}

/// The shape of a call's result, without its content.
pub(crate) fn shape(result: &Value) -> String {
    let mut blocks = BTreeMap::new();
    for block in result["content"].as_array().into_iter().flatten() {
        *blocks.entry(block_kind(block)).or_insert(0) += 1;
    }
    let mut parts: Vec<String> = blocks
        .into_iter()
        .map(|(kind, number)| count(number, &format!("{kind} block")))
        .collect();
    if parts.is_empty() {
        parts.push("no content".to_owned());
    }
    // A recorded result's text is a placeholder, so its length comes from the record.
    let recorded = result["_meta"][CHECKED]["text_chars"]
        .as_u64()
        .and_then(|chars| chars.try_into().ok());
    let chars = recorded.unwrap_or_else(|| count_text_chars(result));
    if chars > 0 {
        parts.push(count(chars, "character"));
    }
    if let Some(structured) = result.get("structuredContent") {
        parts.push(structured_shape(structured));
    }
    if result["isError"] == true {
        parts.push("marked as an error".to_owned());
    }
    parts.join(", ")
}

fn block_kind(block: &Value) -> &'static str {
    const KINDS: [&str; 5] = ["text", "image", "audio", "resource", "resource_link"];
    KINDS
        .into_iter()
        .find(|kind| block["type"] == *kind)
        .unwrap_or("unknown")
}

fn structured_shape(structured: &Value) -> String {
    match structured {
        Value::Object(members) => {
            format!("structuredContent with {}", count(members.len(), "member"))
        }
        Value::Array(elements) => format!(
            "structuredContent with {}",
            count(elements.len(), "element")
        ),
        other => format!("structuredContent that is {}", schema::kind_of(other)),
    }
}

fn count_text_chars(result: &Value) -> usize {
    texts(result).map(|text| text.chars().count()).sum()
}

fn reads_as_error(result: &Value) -> bool {
    const PREFIXES: [&str; 5] = [
        "error:",
        "error executing ",
        "error calling ",
        "exception:",
        "traceback (most recent call",
    ];
    let first_text = texts(result).next().unwrap_or_default();
    let start: String = first_text.trim_start().chars().take(40).collect();
    let start = start.to_lowercase();
    PREFIXES.iter().any(|prefix| start.starts_with(prefix))
}

fn validation_errors(tool: &Tool, result: &Value) -> Option<Vec<String>> {
    let Some(structured) = result.get("structuredContent") else {
        if result["isError"] == true {
            return None;
        }
        return Some(vec!["the result has no `structuredContent`".to_owned()]);
    };
    match tool.validate_output(structured) {
        Fit::Fits => Some(Vec::new()),
        Fit::Errors(errors) => {
            let lines = errors
                .iter()
                .map(|error| format!("in structuredContent, {error}"));
            Some(lines.collect())
        }
        Fit::Unknown => None,
    }
}

fn lacking(result: &Value, text_chars: usize) -> Option<Half> {
    let structured = result
        .get("structuredContent")
        .filter(|structured| !structured.is_null())?;
    let has_other_blocks = result["content"]
        .as_array()
        .into_iter()
        .flatten()
        .any(|block| block["type"] != "text");
    // An empty list rightly has no blocks, and Python's SDK wraps it as `{"result": []}`.
    if text_chars == 0 && !has_other_blocks {
        return has_data(structured).then_some(Half::Content);
    }
    let is_dwarfed = text_chars > 200 && text_chars > 5 * structured.to_string().len();
    if is_dwarfed && !texts(result).all(is_json) {
        return Some(Half::StructuredContent);
    }
    None
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

fn has_data(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(elements) => !elements.is_empty(),
        Value::Object(members) => members.values().any(has_data),
        _ => true,
    }
}
