//! Are the arguments accepted, and is the result verifiable?

use super::Group;

pub static GROUPS: &[Group] = groups![];

/// How the call's result was verified, as a line of evidence. `None` if nothing verified it.
pub fn verification(_view: &crate::evidence::View) -> Option<String> {
    None
}

/// Why a tool is known or suspected to write, send, delete or execute.
pub fn suspicion(_tool: &crate::mcp::Tool) -> Option<String> {
    None
}

/// The shape of a call's result, without its content.
pub fn shape(_result: &serde_json::Value) -> String {
    String::new()
}
