//! A step of a test may ask for the tools again. The calls after it are held to that list, so they
//! can name a tool that an earlier step has brought about.

use std::ops::Range;

use super::Situation;
use crate::mcp::{self, Operation, OperationKind, RawOperation, ToolCall};

/// The places in the user's list that the latest list of tools holds for. The gates must be asked
/// again before any later one.
pub(crate) fn in_force(situation: &Situation) -> Range<usize> {
    let operations = &situation.options.operations;
    let done = usize::try_from(situation.operation_count()).unwrap_or(usize::MAX);
    let (past, future) = operations.split_at(done.min(operations.len()));
    let start = match past.iter().rposition(relists) {
        // A later round goes by the definitions that the first one has found.
        Some(_) if done > operations.len() => operations.len(),
        Some(place) => place + 1,
        None => 0,
    };
    let next = future.iter().position(relists);
    start..next.map_or(operations.len(), |place| past.len() + place + 1)
}

/// The calls whose tools must be in the latest list.
pub(crate) fn due_calls<'a>(
    situation: &Situation<'a>,
) -> impl Iterator<Item = &'a ToolCall> + use<'a> {
    let options = situation.options;
    let due = &options.operations[in_force(situation)];
    due.iter().filter_map(Operation::tool_call)
}

/// Whether any of `operations` is a call that waits for a new list.
pub(crate) fn precedes_a_call(operations: &[Operation]) -> bool {
    let mut later = operations.iter().skip_while(|it| !relists(it));
    later.any(|operation| operation.tool_call().is_some())
}

fn relists(operation: &Operation) -> bool {
    let OperationKind::Raw(RawOperation::Request { method, .. }) = &operation.kind else {
        return false;
    };
    method == mcp::TOOLS_LIST && operation.step.is_some()
}
