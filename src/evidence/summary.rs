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

/// The facts about a result that need its whole content.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Checked {
    /// How it differs from the tool's `outputSchema`. `None` if there is none, or no verdict could
    /// be reached.
    pub misfits: Option<Vec<String>>,
    pub text_chars: usize,
    /// The half of the result that lacks the answer, if one does.
    pub lacking: Option<Half>,
    /// Its text starts like an error message.
    pub reads_as_error: bool,
}

impl Checked {
    pub(crate) fn of(tool: Option<&Tool>, result: &Value) -> Self {
        let with_schema = tool.filter(|tool| tool.json()["outputSchema"].is_object());
        let text_chars = texts(result).map(|text| text.chars().count()).sum();
        let opening: String = texts(result)
            .next()
            .unwrap_or_default()
            .trim_start()
            .chars()
            .take(40)
            .collect();
        Self {
            misfits: with_schema
                .filter(|_| is_final(result))
                .and_then(|tool| misfits(tool, result)),
            text_chars,
            lacking: lacking(result, text_chars),
            reads_as_error: [
                "error:",
                "error executing ",
                "error calling ",
                "exception:",
                "traceback (most recent call",
            ]
            .iter()
            .any(|start| opening.to_lowercase().starts_with(start)),
        }
    }
}

/// The shape of a call's result, without its content.
pub(crate) fn shape(result: &Value) -> String {
    let mut blocks = BTreeMap::new();
    for block in result["content"].as_array().into_iter().flatten() {
        let kinds = ["text", "image", "audio", "resource", "resource_link"];
        *blocks
            .entry(
                kinds
                    .into_iter()
                    .find(|kind| block["type"] == *kind)
                    .unwrap_or("unknown"),
            )
            .or_insert(0) += 1;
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
    let chars = recorded.unwrap_or_else(|| texts(result).map(|text| text.chars().count()).sum());
    parts.extend((chars > 0).then(|| count(chars, "character")));
    parts.extend(
        result
            .get("structuredContent")
            .map(|structured| match structured {
                Value::Object(members) => {
                    format!("structuredContent with {}", count(members.len(), "member"))
                }
                Value::Array(elements) => format!(
                    "structuredContent with {}",
                    count(elements.len(), "element")
                ),
                other => format!("structuredContent that is {}", schema::kind_of(other)),
            }),
    );
    parts.extend((result["isError"] == true).then(|| "marked as an error".to_owned()));
    parts.join(", ")
}

fn misfits(tool: &Tool, result: &Value) -> Option<Vec<String>> {
    match result
        .get("structuredContent")
        .map(|structured| tool.validate_output(structured))
    {
        None if result["isError"] == true => None,
        None => Some(vec!["the result has no `structuredContent`".to_owned()]),
        Some(Fit::Fits) => Some(Vec::new()),
        Some(Fit::Errors(errors)) => Some(
            errors
                .iter()
                .map(|it| format!("in structuredContent, {it}"))
                .collect(),
        ),
        Some(Fit::Unknown) => None,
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
    let is_json =
        || texts(result).all(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok());
    let is_dwarfed =
        text_chars > 200 && text_chars > 5 * structured.to_string().len() && !is_json();
    is_dwarfed.then_some(Half::StructuredContent)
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
