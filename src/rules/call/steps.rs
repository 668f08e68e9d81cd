//! The steps of a test file.

use super::{
    UNSAFE_TOOL,
    arguments::ARGUMENT_MISSING,
    failure::{INPUT_REQUIRED, TASK_REQUIRED},
    load::circumstances,
};
use crate::{
    evidence::{Conversation, Performed},
    mcp::{self, Era, Operation, OperationKind, RawOperation, step::Step},
    rules::{Finding, Findings, View, launch::telling_lines, tools::catalogue::TOOL_MISSING},
};

rules! {
    /// A step of a test file got a reply, but not the one that the file expects. The evidence has
    /// what was expected and what came. A step also fails if the server never asks for one of its
    /// `answers`, if a value to `save` is not there, or if a request ends before it is cancelled.
    ///
    /// Correct the server, or the step. `--ignore` does not make such a test pass.
    EXPECTATION_FAILED = "expectation-failed", Call, "A step of a test did not go as expected",
        spec!("server"),
        owner: Server, rank: CatchAll;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    if view.options.steps().next().is_none() {
        return;
    }
    for conversation in view.ordinary() {
        // Why a step was not sent is for the gate or the arguments' rules to say.
        if let Some((performed, _)) = conversation.missed_step()
            && !conversation.exchanges_of(performed).is_empty()
        {
            found.push(missed(view, conversation, performed));
        }
    }
}

/// What was expected and what came is added to whichever finding turns out to be the root cause.
pub(crate) fn missed(view: &View, conversation: &Conversation, performed: &Performed) -> Finding {
    let subject = subject(&performed.operation);
    if let Some(exit) = conversation.run.death() {
        return EXPECTATION_FAILED
            .error(format!("the server ended with {exit} after {subject}"))
            .evidence_lines(telling_lines(conversation.run))
            .fix("Fix the crash that the server's log shows");
    }
    let last = conversation.exchanges_of(performed).last();
    let under_load = last.and_then(|last| circumstances::advice(view, last, ""));
    EXPECTATION_FAILED
        .error(format!("{subject} did not go as the step expects"))
        .evidence_lines(last.and_then(|last| circumstances::describe(view, last)))
        .fix(under_load.unwrap_or("Correct the server, or the step"))
}

fn subject(operation: &Operation) -> String {
    match &operation.kind {
        OperationKind::CallTool(call) => format!("the call of `{}`", call.tool),
        OperationKind::ReadResource { uri } => format!("the read of `{uri}`"),
        OperationKind::GetPrompt { name, .. } => format!("the prompt `{name}`"),
        OperationKind::Raw(RawOperation::Request { method, .. }) => method.clone(),
        _ => "the wait".to_owned(),
    }
}

/// The fix in a test file, where the rule's own is about the options of `check`.
pub(crate) fn fix_in_file(finding: &Finding, step: &Step) -> Option<&'static str> {
    let fix = match finding.rule {
        rule if rule == &UNSAFE_TOOL => {
            "If its side effects are acceptable, add the tool to the file's `allow-write`"
        }
        rule if rule == &ARGUMENT_MISSING => {
            "Add it under the step's `with`, or expect an error if it is left out on purpose"
        }
        rule if rule == &INPUT_REQUIRED => {
            "Give the step `answers`, one for each request: `elicit: accept` or `sample: TEXT`"
        }
        rule if rule == &TASK_REQUIRED && !step.follows_task => "Add `task: true` to the step",
        rule if rule == &TASK_REQUIRED => {
            "Declare the capability `tasks.requests.tools.call`, and the tool's \
             `execution.taskSupport`. A legacy client asks for a task only if both are there"
        }
        rule if rule == &TOOL_MISSING && finding.fix.as_ref()?.summary.starts_with("Name") => {
            "Name a listed tool, or check that no setting hides this one. If an earlier step makes \
             it appear, put `- request: tools/list` after that step"
        }
        _ => return None,
    };
    Some(fix)
}

/// The fix for a step that got a reply, but that no server could pass in this conversation.
pub(crate) fn fix_for_impossible(
    conversation: &Conversation,
    performed: &Performed,
) -> Option<String> {
    let last = conversation.exchanges_of(performed).last()?;
    let method = last.reply.and(last.request.method())?;
    if last.request.era() == Era::Modern && mcp::LEGACY_ONLY.contains(&method) {
        return Some(format!(
            "Give the test `era: legacy`: the modern era has no {method}"
        ));
    }
    let declared = match conversation.of(mcp::INITIALIZE).last() {
        Some(initialize) => &initialize.request.params()["capabilities"],
        None => &last.request.params()["_meta"][mcp::META_CAPABILITIES],
    };
    let answers = performed.operation.step.iter().flat_map(|it| &it.answers);
    let mut needed = answers.map(|answer| answer.question.capability());
    let lacking = needed.find(|capability| declared[*capability].is_null())?;
    Some(format!(
        "Run this test as another client: this one does not declare `{lacking}`, so the server \
         may not ask"
    ))
}
