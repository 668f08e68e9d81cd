//! JSON Schema: what is wrong with a schema, and whether a value fits one.

/// What is wrong with one tool's schemas.
#[derive(Debug, Default)]
pub struct ToolLint {}

pub fn lint(_tool: &serde_json::Value) -> ToolLint {
    ToolLint::default()
}
