//! The gates before the user's list of operations. If the write gate withholds one of them, none is
//! sent.

use serde_json::Value;

use super::{
    Options, Situation, bar_to_operations,
    write::{self, Suspicion},
};
use crate::mcp::{self, Operation, OperationKind, RawOperation};

/// Whether no operation may be sent now.
pub(crate) fn are_barred(situation: &Situation) -> bool {
    let lacks_era = situation
        .options
        .required_era()
        .is_some_and(|era| situation.revision_in(era).is_none());
    lacks_era || withheld(situation).is_some() || bar_to_operations(situation).is_some()
}

/// Whether any listed operation is a call of a tool, or may hold one.
pub(crate) fn may_call_tools(options: &Options) -> bool {
    options
        .operations
        .iter()
        .any(|operation| match &operation.kind {
            OperationKind::CallTool(_) => true,
            OperationKind::Raw(raw) => may_call_tool(raw),
            OperationKind::ReadResource { .. }
            | OperationKind::GetPrompt { .. }
            | OperationKind::Wait(_) => false,
        })
}

/// An operation that needs the permission to write.
#[derive(Debug)]
pub(crate) struct WritingOperation<'a> {
    pub operation: &'a Operation,
    pub suspicion: Suspicion,
}

impl WritingOperation<'_> {
    /// The tool, or the method if a raw operation names the tool.
    pub(crate) fn name(&self) -> &str {
        self.operation
            .tool_call()
            .map_or(mcp::TOOLS_CALL, |call| &call.tool)
    }
}

/// The first operation that keeps the list from being sent.
pub(crate) fn withheld<'a>(situation: &Situation<'a>) -> Option<WritingOperation<'a>> {
    if situation.options.allow.write {
        return None;
    }
    first_writing(situation)
}

/// The first operation that needs the permission to write, whether or not it has it.
pub(crate) fn first_writing<'a>(situation: &Situation<'a>) -> Option<WritingOperation<'a>> {
    for operation in &situation.options.operations {
        if let Some(suspicion) = suspicion(situation, operation) {
            return Some(WritingOperation {
                operation,
                suspicion,
            });
        }
    }
    None
}

fn suspicion(situation: &Situation, operation: &Operation) -> Option<Suspicion> {
    match &operation.kind {
        OperationKind::CallTool(call) => {
            let arguments = situation
                .tool(&call.tool)
                .and_then(|tool| call.arguments_for(tool));
            write::suspicion_of_call(situation, &call.tool, &arguments.unwrap_or_default())
        }
        OperationKind::Raw(raw) if may_call_tool(raw) => Some(Suspicion::Raw),
        _ => None,
    }
}

fn may_call_tool(raw: &RawOperation) -> bool {
    match raw {
        RawOperation::Request { method, .. } => method == mcp::TOOLS_CALL,
        RawOperation::Verbatim { text, .. } => match serde_json::from_str::<Value>(text) {
            // Writing it out again undoes any escapes.
            Ok(json) => {
                text.contains(mcp::TOOLS_CALL) || json.to_string().contains(mcp::TOOLS_CALL)
            }
            // There is no telling what a server makes of it.
            Err(_) => true,
        },
        RawOperation::Listen { .. } | RawOperation::EndOfInput => false,
    }
}
