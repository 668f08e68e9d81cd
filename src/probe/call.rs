//! Turns the call that the user named into a request.

use crate::{evidence::View, mcp::Tool, options::Call};

/// A call that is ready to send.
#[derive(Clone, Debug)]
pub struct Prepared {
    pub tool: String,
    pub arguments: serde_json::Value,
    /// `Mcp-Param-*` names, with values that are not yet encoded.
    pub mirrored: Vec<(String, String)>,
}

/// The plan asks only when no rule has found an error or a stop, so the arguments have been checked.
pub fn prepare(_view: &View) -> Option<Prepared> {
    None
}

/// The call to offer for a tool that looks read-only and needs no arguments that only the user could supply.
pub fn offer(_tool: &Tool) -> Option<Call> {
    None
}
