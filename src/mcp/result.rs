//! Reads the result of a tool call, a resource or a prompt.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Message, json::Members};

/// One of the two members in which a tool's result can carry its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Half {
    Content,
    StructuredContent,
}

/// Whether this is the answer, and not a request for input or the handle of a task.
pub(crate) fn is_final(result: &Value) -> bool {
    match result.at("resultType").as_str() {
        Some("complete") | None => !is_legacy_task(result),
        Some("input_required" | "task") => false,
        // The legacy era does not define the member, so a server may have its own use for it.
        Some(_) => has_answer(result),
    }
}

pub(crate) fn is_legacy_task(result: &Value) -> bool {
    result.at("task").is_object() && !has_answer(result)
}

pub(crate) fn has_answer(result: &Value) -> bool {
    let members = ["content", "contents", "messages"];
    members.iter().any(|member| result.member(member).is_some())
}

pub(crate) fn is_success(result: &Value) -> bool {
    is_final(result) && result.at("isError") != true
}

/// The text of a tool's result that a model would be shown.
pub(crate) fn texts(result: &Value) -> impl Iterator<Item = &str> {
    items(result, "content").filter_map(text_of)
}

/// Whether a model would be shown `wanted`, as part of a tool's content, a resource or a prompt.
pub(crate) fn shows(result: &Value, wanted: &str) -> bool {
    shown_texts(result).any(|text| text.contains(wanted))
}

/// The texts of a tool's content, a resource or a prompt.
pub(crate) fn shown_texts(result: &Value) -> impl Iterator<Item = &str> {
    let resources = items(result, "contents").filter_map(text_of);
    let messages = items(result, "messages").filter_map(|message| text_of(message.at("content")));
    texts(result).chain(resources).chain(messages)
}

/// Whether the result [`shows`] `wanted`, or has it in `structuredContent`.
pub(crate) fn contains(result: &Value, wanted: &str) -> bool {
    shows(result, wanted)
        || result
            .member("structuredContent")
            .is_some_and(|structured| structured.to_string().contains(wanted))
}

/// The JSON-RPC error, or the text of a result with `isError`. `None` for any other reply.
pub(crate) fn error_text(reply: &Message) -> Option<String> {
    match reply.result() {
        Some(result) if result.at("isError") == true => {
            Some(texts(result).collect::<Vec<_>>().join("\n"))
        }
        Some(_) => None,
        None => reply.error_text(),
    }
}

fn items<'a>(result: &'a Value, member: &str) -> std::slice::Iter<'a, Value> {
    result
        .at(member)
        .as_array()
        .map(Vec::as_slice)
        .unwrap_or_default()
        .iter()
}

fn text_of(block: &Value) -> Option<&str> {
    block
        .at("text")
        .as_str()
        .or(block.at("resource").at("text").as_str())
}
