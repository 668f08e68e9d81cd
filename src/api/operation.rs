//! How a caller says what to ask of a server.

use std::time::Duration;

use serde_json::{Map, Value};

use super::Error;
use crate::{
    base::limits::LONGEST_WAIT,
    mcp::{Expectation, Operation, OperationKind, RawOperation, ToolArguments, ToolCall},
};

/// One thing to ask of a server, with what is expected of it. By default that is a result which is
/// not an error.
#[derive(Clone, Debug)]
#[must_use]
pub struct McpOperation {
    /// A mistake is kept until the check, so that a list can be written as one expression.
    operation: Result<Operation, Error>,
}

impl McpOperation {
    /// Calls a tool. `arguments` is a JSON object, and is held to the tool's `inputSchema` before
    /// it is sent.
    ///
    /// If the tool may write, no operation of the list is sent without
    /// [`Permission::Write`](crate::Permission::Write).
    pub fn call(tool: impl Into<String>, arguments: Value) -> Self {
        Self::new(object(arguments, "a tool's arguments").map(|json| {
            let arguments = ToolArguments::Given {
                json,
                pairs: Vec::new(),
            };
            OperationKind::CallTool(ToolCall {
                tool: tool.into(),
                arguments,
            })
        }))
    }

    /// Calls a tool with a marker as its one required string, and expects the marker back.
    pub fn echo(tool: impl Into<String>) -> Self {
        Self {
            operation: Ok(Operation::echo(&tool.into())),
        }
    }

    /// Reads a resource.
    pub fn read(uri: impl Into<String>) -> Self {
        Self::new(Ok(OperationKind::ReadResource { uri: uri.into() }))
    }

    /// Gets a prompt. `arguments` is a JSON object of strings, and is held to the server's list
    /// before it is sent.
    pub fn prompt(name: impl Into<String>, arguments: Value) -> Self {
        let arguments = object(arguments, "a prompt's arguments");
        Self::new(arguments.map(|arguments| OperationKind::GetPrompt {
            name: name.into(),
            arguments,
        }))
    }

    /// Stays connected for this long, at most a day, and expects the server to outlive that.
    pub fn wait(time: Duration) -> Self {
        if time > LONGEST_WAIT {
            return Self::new(Err(Error::input("a wait can be at most a day")));
        }
        Self::new(Ok(OperationKind::Wait(time)))
    }

    /// Sends a request with any method. `params` is a JSON object, and the id and `_meta` are added
    /// as a client would.
    ///
    /// A `tools/call` that is sent this way always needs
    /// [`Permission::Write`](crate::Permission::Write).
    pub fn raw(method: impl Into<String>, params: Value) -> Self {
        let params = object(params, "a request's params").map(Value::Object);
        Self::new(params.map(|params| {
            OperationKind::Raw(RawOperation::Request {
                method: method.into(),
                params,
            })
        }))
    }

    /// Expects a result that is not an error and contains `text`.
    pub fn expect_text(self, text: impl Into<String>) -> Self {
        self.expecting(Expectation::Text(text.into()))
    }

    /// Expects a JSON-RPC error, or a result with `isError`.
    pub fn expect_error(self) -> Self {
        self.expecting(Expectation::Error(None))
    }

    /// Expects such an error, with `text` in it.
    pub fn expect_error_text(self, text: impl Into<String>) -> Self {
        self.expecting(Expectation::Error(Some(text.into())))
    }

    fn new(kind: Result<OperationKind, Error>) -> Self {
        Self {
            operation: kind.map(|kind| Operation::new(kind, Expectation::Success)),
        }
    }

    fn expecting(self, expect: Expectation) -> Self {
        Self {
            operation: self
                .operation
                .and_then(|operation| with_expectation(operation, expect)),
        }
    }

    pub(super) fn resolve(self) -> Result<Operation, Error> {
        self.operation
    }
}

fn with_expectation(operation: Operation, expect: Expectation) -> Result<Operation, Error> {
    if matches!(operation.kind, OperationKind::Wait(_)) {
        return Err(Error::input(
            "a wait has no reply, so nothing can be expected of one",
        ));
    }
    if operation.expect != Expectation::Success {
        return Err(Error::input(
            "an operation has one expectation, and an echo has its own",
        ));
    }
    if expect.text() == Some("") {
        return Err(Error::input(
            "the expected text is empty, so any reply would have it",
        ));
    }
    Ok(Operation {
        expect,
        ..operation
    })
}

fn object(value: Value, what: &str) -> Result<Map<String, Value>, Error> {
    match value {
        Value::Object(members) => Ok(members),
        _ => Err(Error::input(format!("{what} must be a JSON object"))),
    }
}
