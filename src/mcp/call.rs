//! A tool call as a person names it.

use serde_json::{Map, Value};

/// The one tool call that a person named.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub tool: String,
    pub arguments: Arguments,
    pub expect_text: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Arguments {
    /// The echo marker, as the tool's one required string.
    Echo,
    /// `--args` as it was given, and `--arg` pairs that the tool's schema will type.
    Given { json: Map<String, Value>, pairs: Vec<(String, String)> },
    /// `--tool-arg` pairs. As in the Inspector, a value is read as JSON unless the schema refuses it that way.
    JsonFirst(Vec<(String, String)>),
}
