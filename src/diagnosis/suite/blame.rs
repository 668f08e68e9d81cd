//! Ties the root cause of a test's run to its step.

use crate::{
    base::Layer,
    diagnosis::{Diagnosis, Status},
    evidence::{Conversation, Event, Performed, step::Miss},
    mcp::step::Step,
    rules::{
        About, Finding, View,
        call::steps::{self, EXPECTATION_FAILED},
        tools::catalogue::TOOL_MISSING,
    },
    testfile::Test,
};

pub(super) fn assign(view: &View, test: &Test, diagnosis: &mut Diagnosis) {
    let conversation = view
        .ordinary()
        .rfind(|conversation| conversation.run.operation_count() > 0);
    let missed = conversation.and_then(Conversation::missed_step);
    if diagnosis.root_cause().is_none() {
        // Whatever was ignored or only warned of, a test passes only if all its steps do.
        let failure = match (conversation, &missed) {
            (Some(conversation), Some((performed, _))) => {
                steps::missed(view, conversation, performed)
            }
            _ if view.operation_count() < view.options.operation_count() => unfinished(view),
            _ => return,
        };
        diagnosis.findings.insert(0, failure);
        diagnosis.layers.0[Layer::Call as usize] = Status::Failed;
    }
    let Some(cause) = diagnosis.findings.first_mut() else {
        return;
    };
    let performed = match &missed {
        Some((performed, _)) => Some(*performed),
        None if cause.rule == &TOOL_MISSING => None,
        None => conversation.and_then(suspect),
    };
    let step = performed.and_then(|performed| performed.operation.step.as_deref());
    let step = step_at(cause, view)
        .or(step)
        .or_else(|| step_about(cause, view));
    if let Some(fix) = step.and_then(|step| steps::fix_in_file(cause, step)) {
        cause.fix.get_or_insert_default().summary = fix.to_owned();
    }
    if let Some((conversation, (performed, _))) = conversation.zip(missed.as_ref())
        && cause.layer == Layer::Call
        && let Some(fix) = steps::fix_for_impossible(conversation, performed)
    {
        cause.fix.get_or_insert_default().summary = fix;
    }
    cause
        .location
        .get_or_insert_with(|| step.map_or(&test.place, |step| &step.place).clone());
    if let Some((_, miss)) = missed {
        show(miss, cause);
    }
}

fn unfinished(view: &View) -> Finding {
    let done = view.operation_count();
    let all = view.options.operation_count();
    EXPECTATION_FAILED
        .error("the test did not come to its end")
        .evidence(format!("{done} of {all} steps were performed"))
        .fix("Run it without `--ignore` to see what ended it")
}

/// The step in which a fault most likely arose, although it met its expectations.
fn suspect<'a>(conversation: &Conversation<'a>) -> Option<&'a Performed> {
    let run = conversation.run;
    let noise = run
        .iter()
        .position(|event| matches!(event, Event::Malformed(_)));
    noise
        .and_then(|index| run.performed_at(index))
        .or_else(|| run.listed_operations().next_back())
}

/// The step that a rule has pointed at itself.
fn step_at<'v>(cause: &Finding, view: &'v View) -> Option<&'v Step> {
    let span = &cause.location.as_ref()?.span;
    let mut steps = view.options.steps().map(|(_, step)| step);
    steps.find(|step| step.place.span == *span)
}

/// The next step that calls a tool which `cause` is about.
fn step_about<'v>(cause: &Finding, view: &'v View) -> Option<&'v Step> {
    let done = usize::try_from(view.operation_count()).unwrap_or(usize::MAX);
    let mut steps = view.options.steps().skip(done).chain(view.options.steps());
    steps.find_map(|(operation, step)| {
        let tool = About::tool(&operation.tool_call()?.tool);
        cause.about.contains(&tool).then_some(step)
    })
}

/// Puts the two first, in place of a line that has the same words.
fn show(miss: Miss, cause: &mut Finding) {
    cause
        .evidence
        .retain(|line| !line.ends_with(miss.came.trim()));
    let lines = [
        format!("expected: {}", miss.expected),
        format!("came: {}", miss.came),
    ];
    cause.evidence.splice(0..0, lines);
}
