//! Are the arguments accepted, and is the result verifiable?

mod arguments;
mod failure;
mod gate;
mod result;
mod summary;

pub use arguments::arguments;
pub use failure::CALL_TIMEOUT;
pub use gate::{UNSAFE_TOOL, describe_suspicion, why_call_may_write};
pub use result::verification;
pub use summary::{CHECKED, Checked, shape};

use std::ptr;

use serde_json::Value;

use super::{Finding, Group, View};
use crate::{
    evidence::{Exchange, Opening},
    mcp::{self, Call, Revision, Tool},
    policy::Mode,
};

pub static GROUPS: &[Group] = groups![gate, arguments, failure, result];

/// The final result of the last call, if it came to one.
pub fn outcome<'a>(view: &View<'a>) -> Option<&'a Value> {
    view.calls().next_back()?.result().filter(|result| is_final(result))
}

pub fn needs_task(tool: &Tool) -> bool {
    tool.json()["execution"]["taskSupport"] == "required"
}

/// The call that the user named, and its tool, once the whole list is there.
fn planned<'a>(view: &View<'a>) -> Option<(&'a Call, &'a Tool)> {
    let call = view.options.call.as_ref().filter(|_| view.listing().is_some_and(|it| it.is_complete()))?;
    Some((call, view.tool(&call.tool)?))
}

/// The calls to judge, latest first: all those of a client, or the last round of each of our own.
fn judged<'a, 'v>(view: &'v View<'a>) -> impl Iterator<Item = &'v Exchange<'a>> {
    let most_in_a_run = if is_recorded(view) { usize::MAX } else { 1 };
    view.ordinary().rev().flat_map(move |talk| {
        let calls = talk.exchanges.iter().filter(|exchange| exchange.method() == mcp::TOOLS_CALL);
        calls.rev().take(most_in_a_run)
    })
}

/// The rounds of one of our own calls. A run has at most one call.
fn rounds<'a, 'v>(view: &'v View<'a>, call: &'v Exchange) -> impl Iterator<Item = &'v Exchange<'a>> {
    view.calls().filter(|round| ptr::eq(round.run, call.run))
}

/// With several `--protocol`s, says in which one the call had this finding.
fn with_revision(view: &View, call: &Exchange, finding: Finding) -> Finding {
    match revision_of(view, call) {
        Some(revision) => finding.evidence(format!("this was the call in {revision}")),
        None => finding,
    }
}

/// The revision that one of our own calls was made in, if the user required several.
fn revision_of(view: &View, call: &Exchange) -> Option<Revision> {
    if is_recorded(view) || view.options.protocols.len() < 2 {
        return None;
    }
    view.openings.iter().filter(|opening| ptr::eq(opening.exchange.run, call.run)).find_map(Opening::agreed)
}

/// Whether the calls are a client's, with their payloads reduced to shapes.
fn is_recorded(view: &View) -> bool {
    view.options.mode == Mode::Analyze
}

fn tool_name<'a>(call: &Exchange<'a>) -> &'a str {
    call.request.params()["name"].as_str().unwrap_or_default()
}

/// Whether this is the tool's answer, and not a request for input or the handle of a task.
fn is_final(result: &Value) -> bool {
    let is_legacy_task = result["task"].is_object() && result.get("content").is_none();
    result.get("resultType").is_none_or(|kind| kind == "complete") && !is_legacy_task
}

/// The text that a model would be shown.
fn texts(result: &Value) -> impl Iterator<Item = &str> {
    let blocks = result["content"].as_array().into_iter().flatten();
    blocks.filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str()))
}
