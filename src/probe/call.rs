//! Turns the call that the user named into a request.

use serde_json::Map;

use crate::{
    evidence::View,
    mcp::Tool,
    options::{Arguments, Call},
    rules::call::{arguments, needs_task, reads_only, suspicion},
    schema::{self, Fit},
};

/// A call that is ready to send.
#[derive(Clone, Debug)]
pub struct Prepared {
    pub tool: String,
    pub arguments: serde_json::Value,
    /// `Mcp-Param-*` names, with values that are not yet encoded.
    pub mirrored: Vec<(String, String)>,
}

/// The plan asks only when no rule has found an error or a stop, so the arguments have been checked.
pub fn prepare(view: &View) -> Option<Prepared> {
    let call = view.options.call.as_ref()?;
    // The one step with side effects does not depend on a finding having been kept.
    let tool = view.tool(&call.tool).filter(|tool| view.options.allow.write || suspicion(tool).is_none())?;
    let arguments = arguments(call, tool)?;
    let mirrored = schema::mirrored(&tool.json()["inputSchema"], &arguments);
    Some(Prepared { tool: call.tool.clone(), arguments, mirrored })
}

/// The call to offer for a tool that looks read-only and needs no arguments that only the user could supply.
pub fn offer(tool: &Tool) -> Option<Call> {
    if !reads_only(tool) || needs_task(tool) {
        return None;
    }
    let echo = tool.name().to_lowercase().contains("echo").then_some(Arguments::Echo);
    let ways = echo.into_iter().chain([Arguments::Given { json: Map::new(), pairs: Vec::new() }]);
    ways.map(|arguments| Call { tool: tool.name().to_owned(), arguments, expect_text: None }).find(|call| {
        arguments(call, tool).is_some_and(|sent| schema::validate(&tool.json()["inputSchema"], &sent) == Fit::Fits)
    })
}
