//! What `--output-format raw` writes: a result's content, without the JSON around it.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde_json::Value;

use crate::{mcp, redact::Redactor};

/// The texts, a line apart, or else the bytes of the one binary block. Known credentials are
/// masked.
pub(crate) fn raw(
    mut result: Value,
    method: &str,
    redactor: &Redactor,
) -> Result<Vec<u8>, &'static str> {
    redactor.mask_known_json(&mut result);
    let member = if method == mcp::RESOURCES_READ {
        "contents"
    } else {
        "content"
    };
    let blocks: Vec<&Value> = result[member]
        .as_array()
        .into_iter()
        .flatten()
        .map(unwrapped)
        .collect();
    let texts: Vec<&str> = blocks
        .iter()
        .filter_map(|block| block["text"].as_str())
        .collect();
    if !texts.is_empty() {
        return Ok(texts.join("\n").into_bytes());
    }
    let binaries: Vec<&str> = blocks
        .iter()
        .filter_map(|block| block["data"].as_str().or(block["blob"].as_str()))
        .collect();
    match binaries.as_slice() {
        [] => Err("the result has neither text nor binary content"),
        [only] => {
            decode(only).ok_or("the result's binary content is not base64, or holds a credential")
        }
        _ => Err("the result has several binary blocks, and they do not make one file"),
    }
}

fn unwrapped(block: &Value) -> &Value {
    if block["resource"].is_object() {
        &block["resource"]
    } else {
        block
    }
}

/// Line breaks and missing padding are accepted, as they are by JavaScript's `atob`.
fn decode(base64: &str) -> Option<Vec<u8>> {
    let joined: String = base64.split_ascii_whitespace().collect();
    STANDARD_NO_PAD.decode(joined.trim_end_matches('=')).ok()
}
