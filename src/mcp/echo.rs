//! Echo markers that differ from call to call, so that a reply with another call's content shows.

use serde_json::{Map, Value};

use super::{
    ECHO_MARKER, Message, Operation, OperationKind, Tool, ToolArguments, ToolCall, json::Members,
    result,
};
use crate::schema::Fit;

/// Makes markers such as `MCP_OK_2026_0042`. All are equally long, so none contains another.
#[derive(Debug)]
pub(crate) struct NumberedEcho {
    tool: String,
    parameter: String,
    digits: usize,
}

impl NumberedEcho {
    /// `None` unless `call` is an echo, and the tool's schema takes the marker with the `highest`
    /// number.
    pub(crate) fn new(call: &ToolCall, tool: &Tool, highest: u64) -> Option<Self> {
        if call.arguments != ToolArguments::Echo {
            return None;
        }
        let plain = call.arguments_for(tool)?;
        let echo = Self {
            tool: call.tool.clone(),
            parameter: plain.as_object()?.keys().next()?.clone(),
            digits: highest.to_string().len(),
        };
        match tool.validate_arguments(&echo.arguments(highest).into()) {
            Fit::Errors(_) => None,
            Fit::Fits | Fit::Unknown => Some(echo),
        }
    }

    /// `echo`, with this number in its marker.
    pub(crate) fn call(&self, echo: &Operation, number: u64) -> Operation {
        let call = ToolCall {
            tool: self.tool.clone(),
            arguments: ToolArguments::Given {
                json: self.arguments(number),
                pairs: Vec::new(),
            },
        };
        Operation {
            kind: OperationKind::CallTool(call),
            ..echo.clone()
        }
    }

    fn arguments(&self, number: u64) -> Map<String, Value> {
        let marker = format!("{ECHO_MARKER}_{number:0digits$}", digits = self.digits);
        Map::from_iter([(self.parameter.clone(), marker.into())])
    }
}

/// The marker that one of our own echo calls carries.
pub(crate) fn marker_of(request: &Message) -> &str {
    let arguments = request.params().at("arguments").as_object();
    let marker = arguments.and_then(|arguments| arguments.values().next()?.as_str());
    marker
        .filter(|marker| marker.starts_with(ECHO_MARKER))
        .unwrap_or(ECHO_MARKER)
}

/// The number of the first numbered marker in `text`.
pub(crate) fn number_in(text: &str) -> Option<u64> {
    numbers_in(text).next()
}

fn numbers_in(text: &str) -> impl Iterator<Item = u64> {
    text.split(ECHO_MARKER).skip(1).filter_map(|rest| {
        let mut pieces = rest.strip_prefix('_')?.split(|c: char| !c.is_ascii_digit());
        pieces.next()?.parse().ok()
    })
}

/// The number of another call's marker, if the result of `request` shows one.
pub(crate) fn other_number(request: &Message, result: &Value) -> Option<u64> {
    let own = number_in(marker_of(request))?;
    let mut shown = result::texts(result).flat_map(numbers_in);
    shown.find(|number| *number != own)
}
