//! A call that needs more than a check gives: a task to poll, or input from the client.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    failure::{CALL_TIMEOUT, INPUT_REQUIRED, TASK_REQUIRED},
    is_recorded, rounds, tool_name,
};
use crate::{
    base::wording::{count, list},
    evidence::{Exchange, step},
    mcp::{Era, Sdks},
    rules::{Finding, View, protocol::refusal},
};

pub(super) fn unfinished(view: &View, call: &Exchange, result: &Value) -> Option<Finding> {
    let tool = tool_name(call);
    match result["resultType"].as_str() {
        Some("task") | None => {
            let evidence = "tools/call: a task instead of a result, although none was asked for";
            Some(as_task(tool).evidence(evidence))
        }
        Some("input_required") => Some(still_asking(view, call)),
        Some(_) => None,
    }
}

fn still_asking(view: &View, call: &Exchange) -> Finding {
    let tool = tool_name(call);
    let asked = requests_for_input(view, call);
    // A malformed request for input may not show what it asks for.
    let finding = if asked.is_empty() && call.breaches().refused_by().is_empty() {
        let message = format!("`{tool}` keeps asking for the call to be sent again");
        let fix = "Read `requestState` and `inputResponses` from the repeated call, and go on from \
                   there";
        CALL_TIMEOUT.error(message).fix(fix)
    } else {
        needs_input(tool, &asked)
    };
    let rounds = count(rounds(view, call).len(), "round");
    finding.evidence(format!("tools/call: still `input_required` after {rounds}"))
}

pub(super) fn as_task(tool: &str) -> Finding {
    let finding = TASK_REQUIRED.error(format!(
        "`{tool}` runs only as a task, which a plain call cannot test"
    ));
    finding.fix(
        "Name another tool, or let this one answer a plain call when the client asks for no task",
    )
}

/// The TypeScript SDK 1.x takes a tool at its word, and never sends the plain call that worked here.
pub(super) fn only_as_task(view: &View, call: &Exchange) -> Option<Finding> {
    let tool = view.tool(tool_name(call))?;
    let is_plain = call.request.era() == Era::Legacy && call.request.params()["task"].is_null();
    if is_recorded(view) || !is_plain || !tool.needs_task() {
        return None;
    }
    let refusers = Sdks::TYPESCRIPT_1;
    let severity = refusal::severity(view, refusers, Sdks::panel(Era::Legacy));
    let message = format!(
        "`{}` answers a plain call, but says that it runs only as a task",
        tool.name()
    );
    let finding = TASK_REQUIRED
        .finding(severity, message)
        .evidence("its `execution.taskSupport` is \"required\"")
        .evidence(refusal::describe(view, refusers, severity, |_| refusers));
    Some(finding.fix("Change `taskSupport` to \"optional\""))
}

pub(super) fn needs_input(tool: &str, asked: &[&str]) -> Finding {
    let message = format!("`{tool}` cannot finish without something from the user or the client");
    let finding = INPUT_REQUIRED
        .error(message)
        .fix("Name a tool that needs only its arguments, or test this one in a client");
    if asked.is_empty() {
        return finding;
    }
    finding.evidence(format!(
        "the server asked for {}, which a check declines",
        list(asked)
    ))
}

/// What the server asked of the user or the model during our call, unless a test answered it all.
pub(super) fn requests_for_input(view: &View, call: &Exchange) -> Vec<&'static str> {
    let rounds = rounds(view, call);
    let methods: HashSet<&str> = step::unanswered(rounds)
        .into_iter()
        .filter_map(|request| request["method"].as_str())
        .collect();
    let kinds = [
        ("elicitation/create", "the user's answer (elicitation)"),
        ("sampling/createMessage", "a completion (sampling)"),
    ];
    kinds
        .into_iter()
        .filter(|(method, _)| methods.contains(method))
        .map(|(_, what)| what)
        .collect()
}
