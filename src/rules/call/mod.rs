//! Are the arguments accepted, and is the result verifiable?

pub(crate) mod arguments;
mod error_reply;
pub(crate) mod failure;
pub(crate) mod fetch;
pub(crate) mod gate;
pub(crate) mod load;
pub(crate) mod progress;
pub(crate) mod result;
pub(crate) mod steps;
mod unfinished;

pub(crate) use failure::CALL_TIMEOUT;
pub(crate) use gate::{UNSAFE_TOOL, describe_suspicion};
pub(crate) use result::verification;
pub(crate) use unfinished::{declined, has_tested_a_tool, leaves_untested, untested};

use std::ptr;

use fetch::{content, outcome, prompts, resources};
use load::{crossed, idle, latency, memory};
use serde_json::Value;

use super::{About, Finding, RuleGroup, View};
use crate::{
    evidence::{Exchange, Handshake},
    mcp::{
        self, ECHO_MARKER, Expectation, Revision, Tool, ToolCall,
        result::{is_final, texts},
    },
    policy::Mode,
};

pub(crate) static GROUPS: &[RuleGroup] = groups![
    gate, arguments, failure, result, outcome, resources, prompts, content, progress, crossed,
    idle, latency, memory, steps
];

/// The final result of the last call, if it came to one.
pub(crate) fn outcome<'a>(view: &View<'a>) -> Option<&'a Value> {
    view.calls()
        .next_back()?
        .result()
        .filter(|result| is_final(result))
}

/// The tool of a call that the user named, once the whole list is there.
fn listed_tool<'a>(view: &View<'a>, call: &ToolCall) -> Option<&'a Tool> {
    if !view.listing()?.is_complete() {
        return None;
    }
    view.tool(&call.tool)
}

/// The calls to judge, latest first: all those of a client, and the last round of each of our own.
fn judged<'a, 'v>(view: &'v View<'a>) -> impl Iterator<Item = &'v Exchange<'a>> {
    view.calls().rev().filter(|call| is_judged(view, call))
}

fn is_judged(view: &View, call: &Exchange) -> bool {
    let Some(operation) = call.operation() else {
        return true;
    };
    if operation.tool_call().is_none() {
        return false;
    }
    let last = rounds(view, call).last();
    last.is_some_and(|last| ptr::eq(last, call))
}

/// The rounds of one of our own calls. Those of a client's cannot be told.
fn rounds<'a, 'v>(view: &'v View<'a>, call: &Exchange) -> &'v [Exchange<'a>] {
    let conversation = view
        .ordinary()
        .find(|conversation| ptr::eq(conversation.run, call.run));
    match (conversation, call.performed()) {
        (Some(conversation), Some(performed)) => conversation.exchanges_of(performed),
        _ => &[],
    }
}

/// What was expected of a call. A client that sends the echo marker expects it back.
fn expectation<'a>(call: &Exchange<'a>) -> &'a Expectation {
    if let Some(operation) = call.operation() {
        return &operation.expect;
    }
    let arguments = call.request.params()["arguments"]
        .as_object()
        .into_iter()
        .flatten();
    let mut strings = arguments.filter_map(|(_, argument)| argument.as_str());
    if strings.any(|text| text.contains(ECHO_MARKER)) {
        &Expectation::Echo
    } else {
        &Expectation::Success
    }
}

/// Ties a finding to the tool of `call`. With several `--protocol`s, says in which one that was.
fn with_revision(view: &View, call: &Exchange, finding: Finding) -> Finding {
    let finding = finding.about([About::exchange(call)]);
    match revision_of(view, call) {
        Some(revision) => finding.evidence(format!("this was the {} in {revision}", noun(call))),
        None => finding,
    }
}

fn noun(exchange: &Exchange) -> &'static str {
    match exchange.method() {
        mcp::TOOLS_CALL => "call",
        _ => "request",
    }
}

/// The revision that one of our own calls was made in, if the user required several.
fn revision_of(view: &View, call: &Exchange) -> Option<Revision> {
    if is_recorded(view) || view.options.protocols.len() < 2 {
        return None;
    }
    view.handshakes
        .iter()
        .filter(|handshake| ptr::eq(handshake.exchange.run, call.run))
        .find_map(Handshake::agreed)
}

/// Whether the calls are a client's, with their payloads reduced to shapes.
fn is_recorded(view: &View) -> bool {
    view.options.mode == Mode::Analyze
}

fn tool_name<'a>(call: &Exchange<'a>) -> &'a str {
    call.request.params()["name"].as_str().unwrap_or_default()
}
