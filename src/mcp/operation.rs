//! One thing to ask of a server, with what is expected of it.

use std::{sync::Arc, time::Duration};

use serde_json::{Map, Value, json};

use super::{Expectation, Tool, ToolArguments, ToolCall, json::object, step::Step};
use crate::schema;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Operation {
    pub kind: OperationKind,
    pub expect: Expectation,
    /// Members of `_meta` for this operation's requests alone.
    pub meta: Map<String, Value>,
    /// The rest of it, if it comes from a test file.
    pub step: Option<Arc<Step>>,
    pub tasks: TaskUse,
}

/// Whether a call may run as a task, which the client then waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TaskUse {
    #[default]
    Never,
    /// If the tool requires it, or a modern server chooses it.
    Accepted,
    /// Also if a legacy tool only allows it.
    Preferred,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OperationKind {
    CallTool(ToolCall),
    ReadResource {
        uri: String,
    },
    GetPrompt {
        name: String,
        arguments: Map<String, Value>,
    },
    /// Stay connected for this long, and answer whatever the server asks. It ends early if the
    /// server's process does.
    Wait(Duration),
    Raw(RawOperation),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RawOperation {
    /// Any method, with the id and the `_meta` that a client would add. A list is followed through
    /// its pages.
    Request { method: String, params: Value },
    /// Text that is sent once and exactly as it is written, however wrong that is.
    Verbatim {
        text: String,
        due: Due,
        within: Duration,
    },
    /// Send nothing, and wait for what earlier messages have left due. This is how several can be
    /// in flight.
    Listen { due: Due, within: Duration },
    /// Close the server's stdin.
    EndOfInput,
}

/// What ends the wait after a verbatim message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Due {
    /// There is no wait, as after a notification.
    Nothing,
    /// The response with the message's id.
    Reply,
    /// This many responses, or one error.
    Replies(usize),
    /// The acknowledgement of a subscription, or any response.
    Acknowledgement,
    /// No message ends it: only the time does, or the end of the process or of the HTTP response.
    End,
}

/// A request without its id and its `_meta`, which are the session's to add.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RequestBody {
    pub method: String,
    pub params: Value,
    /// `Mcp-Param-*` names, with values that are not yet encoded.
    pub mirrored: Vec<(String, String)>,
}

impl Operation {
    pub(crate) fn new(kind: OperationKind, expect: Expectation) -> Self {
        Self {
            kind,
            expect,
            meta: Map::new(),
            step: None,
            tasks: TaskUse::Never,
        }
    }

    /// Sends the echo marker through `tool`, and expects it back.
    pub(crate) fn echo(tool: &str) -> Self {
        let call = ToolCall {
            tool: tool.to_owned(),
            arguments: ToolArguments::Echo,
        };
        Self::new(OperationKind::CallTool(call), Expectation::Echo)
    }

    /// Whether it still names values that earlier steps of its test are to save.
    pub(crate) fn is_unfilled(&self) -> bool {
        self.step
            .as_ref()
            .is_some_and(|step| step.unfilled.is_some())
    }

    pub(crate) fn task_use(&self) -> TaskUse {
        match &self.step {
            Some(step) if step.follows_task => TaskUse::Preferred,
            _ => self.tasks,
        }
    }

    pub(crate) fn tool_call(&self) -> Option<&ToolCall> {
        match &self.kind {
            OperationKind::CallTool(call) => Some(call),
            _ => None,
        }
    }

    /// The request that a client would make of this. `tool` is the server's entry for the tool that
    /// a call names.
    ///
    /// `None` for an operation that makes no such request, and for a call whose arguments cannot be
    /// made.
    pub(crate) fn request_body(&self, tool: Option<&Tool>) -> Option<RequestBody> {
        let (method, params) = match &self.kind {
            OperationKind::CallTool(call) => return call_body(call, tool?),
            OperationKind::ReadResource { uri } => (super::RESOURCES_READ, json!({"uri": uri})),
            OperationKind::GetPrompt { name, arguments } => (
                super::PROMPTS_GET,
                json!({"name": name, "arguments": arguments}),
            ),
            OperationKind::Raw(RawOperation::Request { method, params }) => {
                (method.as_str(), params.clone())
            }
            OperationKind::Raw(_) | OperationKind::Wait(_) => return None,
        };
        Some(RequestBody {
            method: method.to_owned(),
            params,
            mirrored: Vec::new(),
        })
    }
}

fn call_body(call: &ToolCall, tool: &Tool) -> Option<RequestBody> {
    let arguments = call.arguments_for(tool)?;
    let mirrored = schema::mirrored(&tool.json()["inputSchema"], &arguments);
    let params = object([
        ("name", call.tool.as_str().into()),
        ("arguments", arguments),
    ]);
    Some(RequestBody {
        method: super::TOOLS_CALL.to_owned(),
        params,
        mirrored,
    })
}
