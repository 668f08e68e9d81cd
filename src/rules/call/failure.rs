//! A call that did not come to a successful result.

use std::{collections::HashSet, time::Duration};

use super::{
    error_reply::failed, expectation, is_final, is_recorded, judged, load::circumstances, texts,
    tool_name, unfinished::unfinished, with_revision,
};
use crate::{
    base::wording::{duration, list},
    evidence::{Event, Exchange, Note, Transport, Wait, oauth::Refusal},
    rules::{Finding, Findings, Rank, View, launch::telling_lines},
};

rules! {
    /// The server's process ended while it was handling a call, a read or a prompt. The client
    /// loses all of its tools, and usually says only that the connection closed.
    ///
    /// Fix the crash that stderr shows. Catch errors in the handler, and return them with
    /// `isError: true`.
    CRASHED_ON_CALL = "crashed-on-call", Call, "The server died during the call",
        spec!("server/tools#error-handling"),
        owner: Server, rank: Symptom;

    /// A call, a read or a prompt got no result in time, or went on asking to be retried. Many
    /// clients give up after 60 seconds.
    ///
    /// If the tool is only slow, raise `--timeout` and the client's limit, or return a job id to
    /// poll. If it hangs, look for a request with no timeout, or a child process that has inherited
    /// the server's stdin.
    CALL_TIMEOUT = "call-timeout", Call, "The call never finished",
        spec!("basic/patterns/cancellation"),
        owner: Server, rank: Symptom;

    /// The server refused arguments that fit the schema that it lists. A model knows only that
    /// schema, so its calls fail in the same way.
    ///
    /// Generate `inputSchema` from the definition that the handler validates with, so that the two
    /// cannot differ.
    ARGUMENTS_REJECTED = "arguments-rejected", Call,
        "The server refuses arguments that fit its schema", spec!("server/tools#error-handling"),
        owner: Server, rank: Symptom;

    /// The call reached the server, which answered with an error. Everything up to the tool works:
    /// the fault is in the tool's own code, its settings, or the service behind it.
    ///
    /// The evidence has the server's own words.
    TOOL_ERROR = "tool-error", Call, "The tool reported an error",
        spec!("server/tools#error-handling"),
        owner: Server, rank: Symptom;

    /// The tool needs something from the client that a check does not give: an answer from the
    /// user, a completion from the model, or a capability that was not declared. So it is untested,
    /// which is a warning. It is an error in a test file or a load test, and where the server
    /// demands a capability that your client lacks.
    ///
    /// Test it with `mcptriage test`, whose steps can give `answers`. In your own server, fall back
    /// to plain arguments when the client declines.
    INPUT_REQUIRED = "input-required", Call, "The tool needs input from the client",
        spec!("basic/patterns/mrtr"),
        owner: Server, rank: Symptom;

    /// The tool runs only as a task, which the client starts and then polls. A check makes a plain
    /// call, as most clients do, so the tool is untested, which is a warning. It is an error where
    /// `input-required` would be one, and if a task comes although none was asked for.
    ///
    /// Test it with `mcptriage test`, in a step with `task: true`. In your own server, return a
    /// task only to a client that asked for one.
    TASK_REQUIRED = "task-required", Call, "The tool runs only as a task",
        spec!("2025-11-25", "basic/utilities/tasks"),
        owner: Server, rank: Symptom;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    // A refused credential is for the auth rules.
    let is_about_credentials = Refusal::find(view).is_some();
    let mut codes = HashSet::new();
    for call in judged(view) {
        if is_clients_fault(view, call) || call.meets(expectation(call)) {
            continue;
        }
        let finding = match (call.reply, call.result()) {
            (None, _) => unanswered(view, call),
            (Some(reply), None) => reply.error_text().map(|text| failed(view, call, &text)),
            // The tool's own word stands, whatever else is wrong.
            (_, Some(result)) if result["isError"] == true && !is_about_credentials => {
                let text = texts(result).collect::<Vec<_>>().join("\n");
                Some(failed(view, call, &text).ranked(Rank::Cause))
            }
            (_, Some(result)) if !is_final(result) && !is_recorded(view) => {
                unfinished(view, call, result)
            }
            _ => None,
        };
        if let Some(finding) = finding
            && codes.insert(finding.rule.code)
        {
            let finding = finding.evidence_lines(circumstances::describe(view, call));
            found.push(with_revision(view, call, finding));
        }
    }
}

/// A recorded call to an unlisted tool, or with arguments that break the schema, is for the
/// client's rules.
fn is_clients_fault(view: &View, call: &Exchange) -> bool {
    if !is_recorded(view) || call.reply.is_none() {
        return false;
    }
    let breaks_schema = call
        .iter()
        .any(|event| matches!(event, Event::Noted(Note::InvalidArguments(_))));
    if breaks_schema {
        return true;
    }
    let is_list_complete = view.listing().is_some_and(|listing| listing.is_complete());
    is_list_complete && view.tool(tool_name(call)).is_none()
}

fn unanswered(view: &View, call: &Exchange) -> Option<Finding> {
    let tool = tool_name(call);
    let finding = match (call.death(), call.gave_up()) {
        (Some(exit), _) => CRASHED_ON_CALL
            .error(format!(
                "the server ended with {exit} while it ran `{tool}`"
            ))
            .fix(
                "Fix the crash in the tool's handler, and return failures as a result with \
                 `isError: true`",
            ),
        _ if is_recorded(view) => return None,
        (_, Some((Wait::Full, waited))) => {
            let finding = timed_out(call, waited);
            return Some(match circumstances::advice(view, call, "") {
                Some(fix) if circumstances::works_at_times(view, call) => finding.fix(fix),
                _ => finding,
            });
        }
        _ => TOOL_ERROR
            .error(format!(
                "the server broke off the call to `{tool}` without a result"
            ))
            .fix(
                "Look in the server's log for an uncaught error in the tool's handler, and in any \
                 proxy's for a timeout",
            ),
    };
    Some(
        finding
            .evidence(call.describe())
            .evidence_lines(telling_lines(call.run)),
    )
}

fn timed_out(call: &Exchange, waited: Duration) -> Finding {
    let tool = tool_name(call);
    let fix = match call.run.transport {
        Transport::Stdio => {
            "give any child process its own stdin (`subprocess.DEVNULL`, `stdio: \"ignore\"`), and \
             any request a timeout"
        }
        _ => {
            "send requests to the client on the call's own stream, and give any other request a \
             timeout"
        }
    };
    let mut finding = CALL_TIMEOUT
        .error(format!("`{tool}` gave no result in {}", duration(waited)))
        .evidence(call.describe());
    if let Some(state) = call.run.observed()
        && !state.children.is_empty()
    {
        let children = list(&state.children);
        finding = finding.evidence(format!("still running under the server: {children}"));
    }
    // The older lines of the log are from before the call.
    let logged = telling_lines(call.run).pop();
    finding.evidence_lines(logged).fix(format!(
        "If the tool is only slow, raise `--timeout`. If it hangs, {fix}"
    ))
}
