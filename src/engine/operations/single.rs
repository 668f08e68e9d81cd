//! Carries out one operation. Every command's operations reach the session through here.

use crate::{
    evidence::{Occasion, Run},
    mcp::{Message, Operation, Tool},
    session::Session,
};

/// Performs an operation that calls no listed tool, keeps it in `run`, and returns its last reply.
pub(crate) async fn perform(
    operation: Operation,
    occasion: Occasion,
    session: &mut Session<'_>,
    run: &mut Run,
) -> Option<Message> {
    let (reply, mut record) = record(&operation, None, session, run).await;
    run.move_stderr_from(&mut record);
    run.append(operation, occasion, record);
    reply
}

/// Performs an operation, and returns its last reply and its record, which continues `run`. The
/// caller may keep or drop the record, once it has moved the server's log to `run`, which bounds
/// it.
pub(crate) async fn record(
    operation: &Operation,
    tool: Option<&Tool>,
    session: &mut Session<'_>,
    run: &Run,
) -> (Option<Message>, Run) {
    let mut record = run.continuation();
    let reply = session.perform(operation, tool, &mut record).await;
    (reply, record)
}
