//! The calls that may be offered to a user who has named none.

use serde_json::Map;

use super::write;
use crate::{
    mcp::{Tool, ToolArguments, ToolCall},
    schema::Fit,
};

/// The call to offer for a tool that declares itself read-only, looks so, and needs no arguments
/// that only the user could supply.
pub(crate) fn call_for(tool: &Tool) -> Option<ToolCall> {
    if !write::may_offer(tool) || tool.needs_task() {
        return None;
    }
    if tool.name().to_lowercase().contains("echo")
        && let Some(echo) = fitting_call(tool, ToolArguments::Echo)
    {
        return Some(echo);
    }
    let no_arguments = ToolArguments::Given {
        json: Map::new(),
        pairs: Vec::new(),
    };
    fitting_call(tool, no_arguments)
}

fn fitting_call(tool: &Tool, arguments: ToolArguments) -> Option<ToolCall> {
    let call = ToolCall {
        tool: tool.name().to_owned(),
        arguments,
    };
    match tool.validate_arguments(&call.arguments_for(tool)?) {
        Fit::Fits => Some(call),
        Fit::Errors(_) | Fit::Unknown => None,
    }
}
