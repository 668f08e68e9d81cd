//! The gates before the user's list of operations. If the write gate withholds one of them, none is
//! sent.

use serde_json::Value;

use super::{
    Options, Permissions, Situation, bar_to_operations, prompts,
    write::{self, Suspicion},
};
use crate::{
    mcp::{self, Expectation, Operation, OperationKind, RawOperation, Tool},
    schema::Fit,
};

/// Whether no operation may be sent now.
pub(crate) fn are_barred(situation: &Situation) -> bool {
    let lacks_era = situation
        .options
        .required_era()
        .is_some_and(|era| situation.revision_in(era).is_none());
    lacks_era
        || withheld(situation).is_some()
        || prompts::unfit(situation).is_some()
        || bar_to_operations(situation).is_some()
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
    let allow = &situation.options.allow;
    let unpermitted = known(situation).filter(|operation| !is_permitted(operation, allow));
    first_writing_among(situation, unpermitted)
}

/// Whether a call may be sent now that saved values have been filled in. Neither the gate nor the
/// rules could see its arguments before.
pub(crate) fn may_send_filled(operation: &Operation, tool: &Tool, allow: &Permissions) -> bool {
    let call = operation.tool_call();
    let Some(arguments) = call.and_then(|call| call.arguments_for(tool)) else {
        return false;
    };
    let is_safe =
        is_permitted(operation, allow) || write::suspicion_with(tool, &arguments).is_none();
    let may_be_unfit = matches!(operation.expect, Expectation::Error(_));
    is_safe && (may_be_unfit || !matches!(tool.validate_arguments(&arguments), Fit::Errors(_)))
}

/// The user's list, and the steps of a test as they turned out with their saved values.
pub(crate) fn known<'a>(
    situation: &Situation<'a>,
) -> impl Iterator<Item = &'a Operation> + use<'a> {
    let performed = situation
        .evidence
        .runs
        .iter()
        .flat_map(|run| run.listed_operations());
    let steps = performed
        .map(|performed| &performed.operation)
        .filter(|operation| operation.step.is_some());
    situation.options.operations.iter().chain(steps)
}

fn is_permitted(operation: &Operation, allow: &Permissions) -> bool {
    let call = operation.tool_call();
    allow.write || call.is_some_and(|call| allow.write_tools.contains(&call.tool))
}

/// The first operation that needs the permission to write, whether or not it has it.
pub(crate) fn first_writing<'a>(situation: &Situation<'a>) -> Option<WritingOperation<'a>> {
    first_writing_among(situation, known(situation))
}

fn first_writing_among<'a>(
    situation: &Situation,
    operations: impl Iterator<Item = &'a Operation>,
) -> Option<WritingOperation<'a>> {
    for operation in operations {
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
